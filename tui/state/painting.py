"""One paint: freeze the session into a view, fetch the figures that the panes need, and draw."""

from dataclasses import replace

import numpy as np

from ..panes.page import Page, Plan, compose, figures_needed
from ..view.status import Progress, Status
from ..view.view import View
from .background import JobKind
from .changes import Changes
from .footer import footer_hints
from .session import Session
from .tours import stop_on_show


def view_of(changes: Changes) -> View:
    session = changes.session
    cursor = session.cursor
    playback = session.playback
    status = Status(
        message=session.message,
        file_error=changes.file_error,
        has_unsaved_work=changes.has_unsaved_work,
        is_as_written=changes.is_as_written,
        breakpoints=len(session.breakpoints),
        speed=playback.speed if playback.is_playing else None,
        progress=_progress(session),
        has_a_tour=bool(session.tour),
        stop=stop_on_show(session),
        hints=footer_hints(session),
    )
    return View(
        timeline=cursor.timeline,
        runs=session.comparison.runs(cursor),
        update=cursor.update,
        steps=cursor.steps,
        inside=cursor.inside,
        selection=session.selection,
        checked=session.checked,
        status=status,
        figures=session.figures.arrived(),
    )


def _progress(session: Session) -> Progress | None:
    job = session.jobs.current
    if job and job.is_noticeable and not session.playback.is_playing:
        return Progress(job.label, job.share, any_key_cancels=job.kind is JobKind.SEARCH)
    return None


@np.errstate(all="ignore")  # a run that overflows is drawn like any other
def paint(changes: Changes, width: int, height: int) -> Page:
    session = changes.session
    session.settle()
    view = view_of(changes)
    plan = Plan(view, width, height)
    session.figures.request(figures_needed(view, plan))
    page = compose(replace(view, figures=session.figures.arrived()), plan)
    session.choose(scrolls={**session.selection.scrolls, **page.scrolls})
    return page
