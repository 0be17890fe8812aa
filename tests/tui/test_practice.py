"""Practice: the questions, the hints and the score, and that no screen gives an answer away."""

import asyncio
import math
import random
import re
from itertools import pairwise

import pytest
from terminal import Terminal

from deltastep.engine import load
from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import show
from deltastep.engine.course.ladder import RUNGS
from deltastep.engine.facade import course
from deltastep.engine.kernel.optimizers import OPTIMIZERS
from deltastep.tui.app.app import DeltastepApp
from deltastep.tui.app.dialogs.help import keys_text
from deltastep.tui.state.actions import ACTIONS
from deltastep.tui.state.changes import Changes
from deltastep.tui.state.painting import paint
from deltastep.tui.state.practice import Practice
from deltastep.tui.state.practice_painting import paint_practice
from deltastep.tui.state.session import Session

NUMBER = re.compile(r"(?<![\w.])\d+\.\d+(?:e-?\d+)?|(?<![\w.])\de-\d+")
HINT = "question_mark"


def text_of(page):
    return "\n".join("".join(span.text for span in line) for line in page.lines)


def screen(practice, size=(80, 24)):
    return text_of(paint_practice(practice, *size))


def answer(practice, text):
    practice.press("ctrl+u")
    for character in text:
        practice.press(character, character)
    practice.press("enter")


def answer_rightly(practice):
    record = practice.record
    answer(practice, repr(record.question.value))
    assert record.outcome, (record.question, practice.message)


def names(practice):
    return [record.question.name for record in practice.attempt.records]


def session_at(name, number, step=None, settings=()):
    session = Session(load(name, settings), post=lambda work: work())
    session.timeline.reach(number)
    session.go(number, step)
    session.settle()
    return session


def drawn_scenario(seed):
    """A small network with untidy numbers, so that no two values agree by chance."""
    draw = random.Random(seed)

    def numbers(count):
        return [round(draw.uniform(0.2, 1.2) * draw.choice([-1, 1]), 5) for _ in range(count)]

    sizes = [draw.randint(1, 3) for _ in range(draw.randint(2, 3))]
    layers = [
        {
            "units": units,
            "activation": draw.choice(["linear", "sigmoid", "tanh", "relu"]),
            "weights": [numbers(sources) for _ in range(units)],
            "bias": numbers(units),
        }
        for sources, units in pairwise(sizes)
    ]
    optimizer = draw.choice(OPTIMIZERS)
    train = {"optimizer": optimizer.name, "rate": 0.37, "epochs": 2, "batch": draw.choice([1, 1, 2])}
    if "momentum" in optimizer.settings:
        train["momentum"] = 0.83
    if optimizer.only_with:
        train.update([optimizer.only_with])
    data = [{"x": numbers(sizes[0]), "target": numbers(sizes[-1])} for _ in range(2)]
    scenario = {"layers": layers, "train": train, "data": data, "notation": draw.choice(["units", "matrix"])}
    if draw.random() < 0.5:
        askable = [
            "out_o1",
            "net_o1",
            "error_o1",
            "signal_o1",
            "loss",
            "grad_w1",
            "delta_w1",
            "w1",
            "loss_after",
        ]
        scenario["ask"] = draw.sample(askable, 3)
    return load(scenario)


def leaks(practice, text):
    """The answers to come that a number on the screen matches, with either sign and however it is rounded."""
    attempt = practice.attempt
    update = attempt.drill.update
    data = update.scenario.data
    on_show = [question.value for question in attempt.drill.seen]
    on_show += [record.question.value for record in attempt.done]
    on_show += [*update.weights_before, *data.x[update.rows].flat, *data.targets[update.rows].flat]
    on_show += [value for kept in update.previous.values() for value in kept]
    on_show += [update.rate, update.scenario.train.momentum, *update.scenario.train.tuning, 0.5]
    found = []
    for printed in set(NUMBER.findall(text)):
        digits, _, power = printed.partition("e")
        last_digit = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
        is_short = len(digits.replace(".", "").lstrip("0")) < 3

        def is_it(value):
            return abs(abs(value) - float(printed)) <= (1e-12 if is_short else 0.51 * last_digit)  # noqa: B023

        if not any(map(is_it, on_show)):
            pending = [record.question for record in attempt.records if not record.outcome]
            found += [question.name for question in pending if is_it(question.value)]
    return found


def walk(practice, draw):
    """Each screen of a problem that is worked with hints and a wrong answer."""
    while record := practice.record:
        yield screen(practice, draw.choice([(80, 24), (80, 24), (160, 48)]))
        practice.press(HINT)
        practice.press(HINT)
        answer(practice, repr(record.question.value * draw.choice([-1, 2, 0.5]) + draw.choice([0, 1])))
        practice.press("ctrl+u")
        if not record.outcome:
            yield screen(practice, draw.choice([(80, 24), (160, 48)]))
            answer_rightly(practice) if draw.random() < 0.5 else practice.press(HINT)


@pytest.mark.parametrize("seed", range(16))
def test_no_screen_holds_an_answer_that_is_still_to_come(seed):
    draw = random.Random(seed)
    scenario = drawn_scenario(seed)
    session = Session(scenario, post=lambda work: work())
    session.go(draw.randint(0, 1), draw.choice([None, 0, 3]))
    session.settle()
    practice = Practice.in_lesson(session)
    for text in walk(practice, draw):
        assert leaks(practice, text) == [], text


def test_the_search_finds_the_answers_on_the_lessons_own_screen():
    practice = Practice.of_scenario(load("mazur"))
    lesson = text_of(paint(Changes(session_at("mazur", 1)), 160, 48))
    assert {"out_o1", "loss", "w5"} <= set(leaks(practice, lesson))


@pytest.mark.parametrize("name", course())
def test_each_lesson_keeps_the_needed_numbers_in_view_or_is_refused_kindly(name):
    scenario = load(name)
    if scenario.layout.parameter_count > 40 or scenario.batch > 8:
        with pytest.raises(InputError, match="too much to work by hand"):
            Practice.of_scenario(scenario)
        return
    practice = Practice.of_scenario(scenario)
    attempt = practice.attempt
    update = attempt.drill.update
    assert 0 < len(attempt.records) <= 32
    while record := practice.record:
        practice.press(HINT)
        practice.press(HINT)
        above_the_hints = screen(practice).partition(attempt.working(record).title)[0]
        known = [*update.weights_before, *scenario.data.x[update.rows].flat]
        known += [each.question.value for each in attempt.done]
        for size in {operand.size for operand in attempt.working(record).uses} & set(map(abs, known)):
            assert show(size, attempt.decimals) in above_the_hints, screen(practice)
        answer_rightly(practice)


@pytest.mark.parametrize(
    ("scenario", "is_defined"),
    [
        (RUNGS[0].scenario(), False),
        (load("linear-neuron"), False),
        (load("perceptron-and"), False),
        (load("linear-neuron", ["ask=[signal_o1]"]), True),
        (load("linear-neuron", ["ask=[grad_w1]"]), True),
        (load("momentum"), True),
        (load("mazur"), True),
    ],
)
def test_the_signal_is_defined_only_where_it_is_used(scenario, is_defined):
    practice = Practice.of_scenario(scenario)
    assert ("signal = −∂E/∂net" in screen(practice, (160, 48))) == is_defined
    while practice.record and not is_defined:
        practice.press(HINT)
        assert not re.search("signal|∂", screen(practice, (160, 48)))
        answer_rightly(practice)


def test_mazur_by_hand():
    practice = Practice.of_scenario(load("mazur"))
    assert "net_h1 = ?" in screen(practice)
    answer(practice, "0.15*0.05 + 0.2*0.1 + 0.35")
    answer(practice, "0.5933")
    assert "net_h2 = ?" in screen(practice)
    answer(practice, "0.25*0.05 + 0.3*0.1")
    assert "bias" in practice.message.text
    assert "0.3925" not in screen(practice)
    practice.press(HINT)
    assert "net_h2 = w3 × i1 + w4 × i2 + b1" in screen(practice)
    assert "0.25 × 0.05" not in screen(practice)
    practice.press(HINT)
    assert "0.25 × 0.05 + 0.3 × 0.1 + 0.35" in screen(practice)
    practice.press(HINT)
    assert "net_h2 = 0.3925" in screen(practice)
    answer(practice, "0.59 +")  # a typing error costs nothing
    while practice.record:
        answer_rightly(practice)
    text = screen(practice)
    assert "30 of 31 unaided" in text
    assert "Revise the weighted sum: net_h2." in text
    practice.press("n")
    assert "update 2 · question 1 of 31" in screen(practice)


def test_a_hint_leaves_out_a_skipped_value_that_equals_the_answer():
    practice = Practice.of_scenario(load("mazur", ["ask=[out_h1]", "layers.1.activation=linear"]))
    practice.press(HINT)
    practice.press(HINT)
    assert "0.15 × 0.05 + 0.2 × 0.1 + 0.35" in screen(practice)
    assert "0.3775" not in screen(practice)


def test_the_ladder_is_climbed_with_fresh_numbers_that_a_seed_repeats():
    practice = Practice(seed=3)
    practice.press("enter")
    for rung in RUNGS:
        assert rung.title in screen(practice)
        first = screen(practice)
        for text in walk(practice, random.Random(0)):
            assert leaks(practice, text) == [], text
        practice.press("f")
        assert screen(practice) != first
        if rung.title == "Momentum":
            assert all(step != 0 for step in practice.attempt.drill.update.previous["delta"])
        while practice.record:
            answer_rightly(practice)
        practice.press("n")
    practice.press("escape")
    assert len(re.findall(r"(\d+) of \1 ", screen(practice))) == len(RUNGS)
    twins = [Practice(seed=3), Practice(seed=3)]
    for twin in twins:
        twin.press("3")
    assert screen(twins[0]) == screen(twins[1])


def test_a_wrong_answer_stays_and_the_footer_says_how_to_clear_it():
    practice = Practice.of_scenario(load("mazur"))
    practice.paste("7")
    assert "Ctrl+U" not in screen(practice)
    practice.press("enter")
    assert practice.line.text == "7" and "Ctrl+U clear" in screen(practice)
    practice.press("ctrl+u")
    assert practice.line.text == ""


def test_the_questions_are_those_a_student_expects():
    def asked(name, *settings):
        return names(Practice.of_scenario(load(name, settings)))

    assert asked("perceptron-and") == ["net_o1", "out_o1", "error_o1", "w1", "w2", "b"]
    assert asked("adam")[:7] == ["out_o1", "error_o1", "loss", "grad_w1", "m_w1", "v_w1", "w1"]
    assert asked("mazur", "ask=[w1, loss]") == ["loss", "w1"]


def test_digits_and_notation():
    practice = Practice.of_scenario(load("mazur", ["digits=3", "notation=matrix"]))
    answer(practice, "0.378")
    text = screen(practice)
    assert "out_h1 (a1[1]) = ?" in text
    assert "to 3 decimals" in text
    assert "W1, b1: sigmoid" in text


def test_in_a_lesson_it_takes_the_rest_of_the_update_or_the_next():
    rest = Practice.in_lesson(session_at("mazur", 1, "out_h1"))
    assert names(rest)[0] == "net_h2"
    assert "out_h1 = 0.593269992" in screen(rest)
    assert Practice.in_lesson(session_at("mazur", 1, "loss_after")).attempt.drill.update.number == 2
    assert "fresh numbers" in screen(Practice.in_lesson(session_at("perceptron-and", 40)))


@pytest.mark.parametrize("size", [(1, 1), (40, 16), (61, 19), (100, 36), (250, 70)])
def test_every_size_is_filled_exactly(size):
    practice = Practice.of_scenario(load("mazur"))
    practice.paste("1+" * 400)
    for state in (practice, Practice()):
        lines = screen(state, size).split("\n")
        assert [len(line) for line in lines] == [size[0]] * size[1]


def test_the_lessons_keys_are_off_and_leaving_loses_nothing():
    async def use():
        app = DeltastepApp(load("mazur"), at=1, step="out_h1")
        async with app.run_test() as pilot:
            await pilot.pause()
            before = text_of(app.board.page)
            await pilot.press("P", "s", "q", "right", "ctrl+p", "ctrl+u", *"0.3925", "enter")
            assert math.isclose(app.screen.practice.attempt.done[0].question.value, 0.3925)
            await pilot.press("escape")
            await pilot.pause()
            assert len(app.screen_stack) == 1
            assert text_of(app.board.page) == before

    asyncio.run(use())


def test_the_command_in_a_terminal():
    terminal = Terminal("practice", "mazur")
    terminal.wait_for("net_h1 = ?")
    terminal.child.send("0.3775\r")
    terminal.wait_for("out_h1 = ?")
    assert terminal.finish() == 0


def test_the_help_lists_every_key():
    text = keys_text(80).plain
    assert [action.name for action in ACTIONS.values() if action.help not in text] == []


@pytest.mark.parametrize("name", ["mazur", "batches", "softmax"])
def test_the_header_counts_layer_steps_in_matrix_notation(name):
    session = session_at(name, 1, settings=["notation=matrix"])
    stops = list(session.cursor.steps.layer_stops())
    for number, place in enumerate(stops, 1):
        session.go(1, place)
        assert f"step {number} of {len(stops)} " in text_of(paint(Changes(session), 120, 24))


def test_numbers_that_do_not_fit_can_be_scrolled_to_while_typing():
    row = {"x": [place / 7 for place in range(1, 31)], "target": 1}
    scenario = load({"layers": [{"units": 1}], "train": {"rate": 0.01, "epochs": 1}, "data": [row]})
    practice = Practice.of_scenario(scenario)
    practice.paste("1 + 2")
    seen = ""
    for _ in range(30):
        text = screen(practice, (60, 20))
        assert " = 1 + 2" in text
        seen += text
        practice.press("down")
    assert all(f"{kind}{place} = " in seen for kind in "xw" for place in range(1, 31))
