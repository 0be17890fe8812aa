"""A value over the run so far, as a figure."""

from typing import NamedTuple

from deltastep.engine.facade import Band, Sampler, Timeline

from .figures import Arrived, Request


class _Sampled(NamedTuple):
    sampler: Sampler  # kept for the next request, which can reuse nearly all its samples
    band: Band


class Course(NamedTuple):
    role: str  # a new course in the same role replaces the old
    timeline: Timeline
    name: str
    last: int  # the run may turn out to end sooner

    def request(self, figures: Arrived) -> Request[_Sampled]:
        earlier = self._latest(figures)
        timeline = self.timeline
        sampler = earlier.sampler if earlier else Sampler(timeline, self.name)
        key = (timeline, self.name, Sampler.marks(self.last))
        request = Request(
            self.role, key, 0.0, lambda: _Sampled(sampler, sampler.band(timeline.reach(self.last)))
        )
        if figures.get(request):  # most paints need no new sample, and the estimate itself takes time
            return request
        seconds = sampler.seconds(self.last)
        if timeline.reached < self.last:
            seconds += timeline.seconds_to(self.last)
        return request._replace(seconds=seconds)

    def so_far(self, figures: Arrived) -> Band | None:
        sampled = self._latest(figures)
        if sampled is None:
            return None
        band = sampled.band
        is_past = band.updates <= self.last
        return Band(band.updates[is_past], band.low[is_past], band.high[is_past])

    def _latest(self, figures: Arrived) -> _Sampled | None:
        sampled: _Sampled | None = figures.latest(self.role)
        if sampled and sampled.sampler.timeline is self.timeline and sampled.sampler.value.name == self.name:
            return sampled
        return None
