"""A value over the run so far, as a figure."""

from typing import NamedTuple

from deltastep.engine.facade import Band, Sampler

from .figures import Request
from .view import View


class Course(NamedTuple):
    sampler: Sampler  # kept for the next request, which can reuse nearly all its samples
    band: Band


def _latest(view: View, role: str, name: str) -> Course | None:
    course: Course | None = view.figures.latest(role)
    if course and course.sampler.timeline is view.timeline and course.sampler.value.name == name:
        return course
    return None


def course_request(view: View, role: str, name: str) -> Request[Course]:
    """A new one for the same `role` replaces the old."""
    earlier = _latest(view, role, name)
    sampler = earlier.sampler if earlier else Sampler(view.timeline, name)
    last = view.last_whole
    key = (view.timeline, name, Sampler.marks(last))
    return Request(role, key, sampler.seconds(last), lambda: Course(sampler, sampler.band(last)))


def course_so_far(view: View, role: str, name: str) -> Band | None:
    course = _latest(view, role, name)
    if course is None:
        return None
    band = course.band
    is_past = band.updates <= view.last_whole
    return Band(band.updates[is_past], band.low[is_past], band.high[is_past])
