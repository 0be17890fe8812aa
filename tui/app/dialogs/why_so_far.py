"""What a long `why` has measured so far. A numbered key applies a change without waiting for the rest."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from deltastep.engine.common.errors import listed
from deltastep.engine.diagnose import Finding

from ...state.background import Job
from .screens import Dialog
from .why import advice_lines

MOST_KEYS = 9
REFRESH_SECONDS = 0.2


class SoFarDialog(Dialog):
    """`found` grows while it is open."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,question_mark", "close", priority=True)]

    def __init__(self, job: Job, found: list[Finding], apply: Callable[[Finding], object]) -> None:
        super().__init__()
        self.job = job
        self.found = found
        self.apply = apply
        self.by_key: dict[str, Finding] = {}
        self.text = Static()
        self.status = Static(id="status")
        self.box = VerticalScroll(self.text, self.status)

    def compose(self) -> ComposeResult:
        yield self.titled(self.box, "Why, so far", "")

    def on_mount(self) -> None:
        self._draw()
        self.box.anchor()  # the newest lines stay in view, until the user scrolls
        self.set_interval(REFRESH_SECONDS, self._draw)

    @property
    def _is_searching(self) -> bool:
        return self.host.session.jobs.current is self.job

    def _draw(self) -> None:
        # A better change for the same symptom takes over the place and the key.
        best = {finding.id: finding for finding in self.found if finding.settings}
        self.by_key = dict(zip(map(str, range(1, MOST_KEYS + 1)), best.values(), strict=False))
        self.text.update(Content("\n\n").join(self._paragraphs()))
        self.status.update(
            Content(f"{self.job.label} …" if self._is_searching else "The search has stopped.")
        )
        keys = "↑ ↓ scroll · Esc stop"
        if self.by_key:
            keys = f"{listed(self.by_key, 'or')} apply · {keys}"
        self.box.border_subtitle = Content(keys)

    def _paragraphs(self) -> Iterator[Content]:
        yield Content("\n").join(Content(finding.evidence) for finding in self.found if finding.evidence)
        for key, finding in self.by_key.items():
            yield Content("\n").join(advice_lines(finding, key))

    def action_close(self) -> None:
        if self._is_searching:
            self.host.session.jobs.cancel()
        super().action_close()

    def on_key(self, event: events.Key) -> None:
        if self.is_active and event.key in self.by_key:
            event.stop()
            self.action_close()
            with self.host.session.surviving():
                self.apply(self.by_key[event.key])
