"""All that `tui/` uses of the engine, apart from `common`, `checking` and `diagnose`. It is not public.

Each name is imported on first use, so that a command or the first frame waits only for what it needs.
"""

# The imports give the type checker the names in HOMES, and a test holds the two lists equal.
# ruff: noqa: F401
# mypy: implicit-reexport

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .analysis.expectations import Outcome, check_expectations
    from .analysis.gradient_sizes import MOST_STRETCHES, SizesSoFar, gradient_sizes
    from .analysis.landscape import (
        Landscape,
        Window,
        bottom_of_bowl,
        has_penalty,
        landscape,
        mean_loss,
        seconds_for_landscape,
    )
    from .analysis.predictions import PredictedRow, read_input, test_rows, write_input
    from .analysis.readings import (
        largest_delta,
        movers,
        parameters_set_after,
        reports_its_loss,
        scenario_after,
        seconds_for_rows,
        why_unchanged,
        worst_output,
    )
    from .analysis.slices import has_same_shape, held_values, holds_the_same, lies_on, partner_of
    from .analysis.surface import MOST_ROWS, Surface, surface
    from .analysis.tracks import (
        Outlook,
        Track,
        has_run_away,
        moves_others,
        outlook,
        seconds_for_outlook,
        seconds_for_track,
        track,
    )
    from .course.answers import judge
    from .course.class_list import read_names, refuse_too_many
    from .course.conventions import conventions_of, decimals_asked, given
    from .course.drill import Drill, drill_of
    from .course.givens import Fact, GivenLayer, Givens, givens_of, matrix_name, start_of
    from .course.ladder import RUNGS, fresh_drill
    from .course.marks import MarkedClass, Result, mark_class
    from .course.questions import Question, questions_of
    from .course.remarks import cause_of, feedback_for, summary
    from .course.roster import (
        CLASS_FILE,
        STUDENTS,
        TEACHER,
        Student,
        as_cell,
        class_file,
        read_class,
        students_of,
        usual_form,
    )
    from .course.variants import DIGITS_BY_HAND, Plan, plan_of, problem_of, variant_keys
    from .course.workings import Operand, WorkedLine, Working, Workings
    from .explain import worked_solution
    from .explain.by_layer import LayerCalculation, LayerExplainer
    from .explain.calculation import Calculation, Explainer
    from .explain.document import equation_lines, markdown_text
    from .explain.equation import Equation
    from .explain.layers import MatrixEquation
    from .explain.matrix_writing import MOST_SHOWN, Detail, MatrixWriter, fitted
    from .explain.names import name_of, step_named
    from .explain.parameters import follows_delta_rule, noise_of, remark, shares
    from .explain.redoing import relation
    from .explain.steps import PARAMETER_KINDS, UNIT_KINDS, Step, Steps
    from .explain.terms import Known, Piece, Style, Term, call, known, minus, product, shown_of, total
    from .explain.units import Row
    from .files.bundled import chapters, course, describe
    from .files.compared import compare_setting, compared_runs, own_label, with_another
    from .files.loading import from_text, load, with_settings
    from .files.reading.schema import json_schema
    from .files.reading.table import Hints
    from .files.reading.text import printable
    from .files.saving import WouldOverwrite, as_bytes, save
    from .files.starter import STARTER, Draft, Wishes, for_data
    from .files.writing.files import bytes_at, replacing
    from .files.writing.splicing import spliced
    from .kernel.compiler import load_in_background
    from .model.calculations import calculation_named
    from .model.edits import SETTINGS, DataCell, checked_edit, key_of, last_common_update, target_of
    from .model.layout import Block, Layout, Parameter, Unit
    from .model.lesson import USUAL_DIGITS, Stop, changes_the_run
    from .model.own_units import class_of, fields_of, in_own_units
    from .model.parts import Edit, Layer, Rows, Source
    from .model.scenario import Scenario
    from .run.machine import Snapshot
    from .run.sampling import Band, Sampler, is_cheap_to_watch
    from .run.search import search
    from .run.timeline import Timeline
    from .run.trace import TracePart, Unchanged, trace
    from .run.update import Update

HOMES = {
    "analysis.expectations": ("Outcome", "check_expectations"),
    "analysis.gradient_sizes": ("MOST_STRETCHES", "SizesSoFar", "gradient_sizes"),
    "analysis.landscape": (
        "Landscape",
        "Window",
        "bottom_of_bowl",
        "has_penalty",
        "landscape",
        "mean_loss",
        "seconds_for_landscape",
    ),
    "analysis.predictions": ("PredictedRow", "read_input", "test_rows", "write_input"),
    "analysis.readings": (
        "largest_delta",
        "movers",
        "parameters_set_after",
        "reports_its_loss",
        "scenario_after",
        "seconds_for_rows",
        "why_unchanged",
        "worst_output",
    ),
    "analysis.slices": ("has_same_shape", "held_values", "holds_the_same", "lies_on", "partner_of"),
    "analysis.surface": ("MOST_ROWS", "Surface", "surface"),
    "analysis.tracks": (
        "Outlook",
        "Track",
        "has_run_away",
        "moves_others",
        "outlook",
        "seconds_for_outlook",
        "seconds_for_track",
        "track",
    ),
    "course.answers": ("judge",),
    "course.class_list": ("read_names", "refuse_too_many"),
    "course.conventions": ("conventions_of", "decimals_asked", "given"),
    "course.drill": ("Drill", "drill_of"),
    "course.givens": ("Fact", "GivenLayer", "Givens", "givens_of", "matrix_name", "start_of"),
    "course.ladder": ("RUNGS", "fresh_drill"),
    "course.marks": ("MarkedClass", "Result", "mark_class"),
    "course.questions": ("Question", "questions_of"),
    "course.remarks": ("cause_of", "feedback_for", "summary"),
    "course.roster": (
        "CLASS_FILE",
        "STUDENTS",
        "Student",
        "TEACHER",
        "as_cell",
        "class_file",
        "read_class",
        "students_of",
        "usual_form",
    ),
    "course.variants": ("DIGITS_BY_HAND", "Plan", "plan_of", "problem_of", "variant_keys"),
    "course.workings": ("Operand", "WorkedLine", "Working", "Workings"),
    "explain": ("worked_solution",),
    "explain.by_layer": ("LayerCalculation", "LayerExplainer"),
    "explain.calculation": ("Calculation", "Explainer"),
    "explain.document": ("equation_lines", "markdown_text"),
    "explain.equation": ("Equation",),
    "explain.layers": ("MatrixEquation",),
    "explain.matrix_writing": ("Detail", "MOST_SHOWN", "MatrixWriter", "fitted"),
    "explain.names": ("name_of", "step_named"),
    "explain.parameters": ("follows_delta_rule", "noise_of", "remark", "shares"),
    "explain.redoing": ("relation",),
    "explain.steps": ("PARAMETER_KINDS", "Step", "Steps", "UNIT_KINDS"),
    "explain.terms": (
        "Known",
        "Piece",
        "Style",
        "Term",
        "call",
        "known",
        "minus",
        "product",
        "shown_of",
        "total",
    ),
    "explain.units": ("Row",),
    "files.bundled": ("chapters", "course", "describe"),
    "files.compared": ("compare_setting", "compared_runs", "own_label", "with_another"),
    "files.loading": ("from_text", "load", "with_settings"),
    "files.reading.schema": ("json_schema",),
    "files.reading.table": ("Hints",),
    "files.reading.text": ("printable",),
    "files.saving": ("WouldOverwrite", "as_bytes", "save"),
    "files.starter": ("Draft", "STARTER", "Wishes", "for_data"),
    "files.writing.files": ("bytes_at", "replacing"),
    "files.writing.splicing": ("spliced",),
    "kernel.compiler": ("load_in_background",),
    "model.calculations": ("calculation_named",),
    "model.edits": ("DataCell", "SETTINGS", "checked_edit", "key_of", "last_common_update", "target_of"),
    "model.layout": ("Block", "Layout", "Parameter", "Unit"),
    "model.lesson": ("Stop", "USUAL_DIGITS", "changes_the_run"),
    "model.own_units": ("class_of", "fields_of", "in_own_units"),
    "model.parts": ("Edit", "Layer", "Rows", "Source"),
    "model.scenario": ("Scenario",),
    "run.machine": ("Snapshot",),
    "run.sampling": ("Band", "Sampler", "is_cheap_to_watch"),
    "run.search": ("search",),
    "run.timeline": ("Timeline",),
    "run.trace": ("TracePart", "Unchanged", "trace"),
    "run.update": ("Update",),
}

if not TYPE_CHECKING:  # or the type checker would accept any name

    def __getattr__(name: str) -> object:
        for home, names in HOMES.items():
            if name in names:
                return getattr(import_module(f".{home}", __package__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
