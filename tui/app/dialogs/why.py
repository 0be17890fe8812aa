"""The findings of `why`. A numbered key applies each one's change."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from deltastep.engine.common.errors import listed
from deltastep.engine.diagnose import Finding

from .screens import Dialog


def advice_lines(finding: Finding, key: str) -> Iterator[Content]:
    yield Content.styled(f"→ {finding.advice}", "$success")
    yield Content.assemble(
        "Press ", (key, "bold $primary"), " to apply: ", (shlex.join(finding.options), "$foreground 70%")
    )


class WhyDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,question_mark", "close", priority=True)]

    def __init__(self, findings: Sequence[Finding], apply: Callable[[Finding], object]) -> None:
        super().__init__()
        self.findings = findings
        self.apply = apply
        with_changes = [finding for finding in findings if finding.settings]
        self.by_key = {str(number): finding for number, finding in enumerate(with_changes, 1)}

    def compose(self) -> ComposeResult:
        text = Content("\n\n").join(Content("\n").join(self._lines(finding)) for finding in self.findings)
        keys = "↑ ↓ scroll · Esc close"
        if self.by_key:
            keys = f"{listed(self.by_key, 'or')} apply · {keys}"
        yield self.titled(VerticalScroll(Static(text)), "Why", keys)

    def _lines(self, finding: Finding) -> Iterator[Content]:
        yield Content.styled(finding.id.replace("_", " ").capitalize(), "bold $primary")
        yield Content(finding.evidence)
        for key, offered in self.by_key.items():
            if offered is finding:
                yield from advice_lines(finding, key)

    def on_key(self, event: events.Key) -> None:
        if self.is_active and event.key in self.by_key:
            event.stop()
            with self.host.session.surviving():
                self.apply(self.by_key[event.key])
            self.dismiss()
