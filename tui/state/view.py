"""What the panes may show at one paint. Inside an update, values that are still to come are withheld."""

from functools import cached_property

from deltastep.engine.explain.calculation import Explainer
from deltastep.engine.explain.steps import Step
from deltastep.engine.explain.units import Row
from deltastep.engine.kernel import compiler
from deltastep.engine.kernel import memory as c
from deltastep.engine.model.layout import Parameter
from deltastep.engine.run.machine import Snapshot, row_work
from deltastep.engine.run.sampling import Band, Sampler

from .session import Session


class View:
    def __init__(self, session: Session) -> None:
        self.session, self.update, self.layout = session, session.update, session.layout
        self.scenario, self.step = session.scenario, session.step
        self.explainer = Explainer(self.update)
        self.place = self.step.row if self.step else len(self.update.rows) - 1  # in the batch
        # Equal keys mean equal weights on show.
        self.key = (session.timeline, self.update.number, self.is_whole)

    @property
    def is_whole(self) -> bool:
        return self.step is None

    @property
    def row(self) -> Row:
        return self.explainer.row(self.place)

    def knows(self, kind: str, layer: int = 0, place: int = 0) -> bool:
        if self.session.inside is None:
            return self.update.number > 0
        return self.session.steps.index(Step(kind, layer, place, self.place)) <= self.session.inside

    def has_moved(self, parameter: Parameter) -> bool:
        return self.knows("delta", parameter.layer, parameter.number)

    @cached_property
    def network(self) -> Snapshot:
        """The weights to predict with: with any edits, and from before the update while inside it."""
        return self.session.timeline.present(self.update) if self.is_whole else self.update.before

    @property
    def last_whole(self) -> int:
        return self.update.number - (not self.is_whole)

    def seconds(self, rows: int) -> float:
        return compiler.seconds(rows * row_work(self.layout))

    def measure(self, name: str) -> float | None:
        """mse or its like, or None while it is being computed."""
        is_test, update = name.startswith("test_"), self.update
        rows, needs = (
            (len(self.scenario.test), c.TEST_ROWS) if is_test else (len(self.scenario.data), c.ALL_ROWS)
        )
        totals = self.session.figures.get(
            f"totals {needs}", self.key, self.seconds(rows), lambda: update.after.measure(needs)
        )
        return None if totals is None else float(totals[self.layout.value(name).cell])

    def course(self, role: str, name: str) -> Band | None:
        """A value over the run so far. A new one for the same `role` replaces the old."""
        figures, timeline, last = self.session.figures, self.session.timeline, self.last_whole
        sampler = figures.get(f"{role} sampler", (timeline, name), 0, lambda: Sampler(timeline, name))
        assert sampler
        key = (sampler, Sampler.marks(last))
        figures.get(role, key, sampler.seconds(last), lambda: (sampler, sampler.band(last)))
        sampled_by, band = figures.latest(role) or (None, None)
        if band is None or sampled_by is not sampler:
            return None
        is_past = band.updates <= last
        return Band(band.updates[is_past], band.low[is_past], band.high[is_past])
