"""Runs `why` in the background, and shows what it has measured once it takes long."""

from collections.abc import Callable

from deltastep.engine.diagnose import EARLY_AFTER_SECONDS, Finding, diagnose

from ...state.background import Job, JobKind, Tell
from ...view.status import Message
from ..host import Host
from .screens import Dialog
from .why import WhyDialog
from .why_so_far import REFRESH_SECONDS, SoFarDialog


class WhyFlow:
    def __init__(self, app: Host, show: Callable[[Dialog], object]) -> None:
        self.app = app
        self.session = app.session
        self.show = show
        self.timeline = app.session.timeline
        self.found: list[Finding] = []  # the job's thread adds to it
        self.job: Job | None = None
        self.so_far: SoFarDialog | None = None

    def start(self) -> None:
        self.session.halt()
        self.session.jobs.start(JobKind.WHY, "Examining the run", self._diagnose, self._report)
        self.job = self.session.jobs.current
        self.app.set_timer(EARLY_AFTER_SECONDS, self._show_so_far)

    def _diagnose(self, tell: Tell) -> list[Finding]:
        return diagnose(self.timeline, tell, self.found.append)

    def _show_so_far(self) -> None:
        if self.job is None or self.session.jobs.current is not self.job:
            return
        # It waits for any other dialog, whose typed digits would otherwise apply a change.
        if not self.found or len(self.app.screen_stack) > 1:
            self.app.set_timer(REFRESH_SECONDS, self._show_so_far)
            return
        self.so_far = SoFarDialog(self.job, self.found, self._apply)
        self.app.push_screen(self.so_far, lambda _: self.app.redraw())

    def _report(self, findings: list[Finding]) -> None:
        if self.so_far:
            self.so_far.action_close()
        self.show(WhyDialog(findings, self._apply))

    def _apply(self, finding: Finding) -> None:
        if self.session.timeline is self.timeline:
            self.app.changes.apply(finding.settings)
        else:
            self.session.message = Message("The scenario has changed since. Press w to ask again.", True)
