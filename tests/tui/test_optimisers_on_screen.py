"""The optimisers, gains, forward-only networks and cross-entropy, as the app shows them."""

import asyncio
import math
import re

import pytest
from helpers import AND, XOR, Driver, command, neuron

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.common.numbers import show
from deltastep.tui.app.app import DeltastepApp
from deltastep.tui.panes.loss_curves import course_of, course_of_test_rows
from deltastep.tui.state.painting import view_of
from deltastep.tui.state.selecting import select
from deltastep.tui.state.suggestions import editable_settings, ready_breakpoints, ready_edits

# By hand, from w1 = 0: the first gradient is −2, so m = −0.2, v = 0.004 and the step is the rate.
# On the second row x1 is 0, so m = −0.18, v = 0.003996, and the step is this:
SECOND_STEP = 0.1 * (0.18 / 0.19) / (math.sqrt(0.003996 / 0.001999) + 1e-8)
ROWS = [{"x": [1, 0], "target": 2}, {"x": [0, 1], "target": -1}]
ADAM = neuron(ROWS, epochs=200, optimizer="adam")
BY_HAND = {
    "layers": [
        {"units": 2, "activation": "step", "weights": [[1, 1], [1, 1]], "threshold": [0.5, 1.5]},
        {"units": 1, "activation": "step", "weights": [[1, -1]], "threshold": [0.5]},
    ],
    "train": {"rate": 0, "epochs": 1},
    "data": XOR,
}
LOGISTIC = neuron(AND, rate=0.5, epochs=100, layer={"activation": "sigmoid"}, loss="cross_entropy")
RULES = [
    ["train.momentum=0.9"],
    ["train.momentum=0.9", "train.momentum_form=velocity", "train.decay=0.1", "train.l1=0.01"],
    ["train.optimizer=nesterov", "train.momentum=0.9"],
    *([f"train.optimizer={name}"] for name in ("adagrad", "rmsprop", "adam", "adamw")),
]


def pane_text(driver, name, size=(80, 24)):
    columns, rows = driver.page(*size).places[name]
    lines = driver.screen(*size).splitlines()
    return " ".join(" ".join(lines[row][columns.start : columns.stop] for row in rows).split())


def test_s_goes_through_m_v_and_the_bias_correction():
    driver = Driver(ADAM).at(2)
    seen = []
    for _ in range(11):
        driver.session.move_inside(1)
        seen.append(pane_text(driver, "why"))
    results = ["−0.18", "0.003996", show(-0.18 / 0.19), show(0.003996 / 0.001999), show(SECOND_STEP)]
    for text, name, result in zip(
        seen[6:], ["m_w1", "v_w1", "m_hat_w1", "v_hat_w1", "Δw1"], results, strict=True
    ):
        assert re.search(f"─ {name} = .*= {result}", text)
    assert show(SECOND_STEP) not in "".join(seen[:-1])


def test_both_panes_say_why_a_zero_input_moves_its_weight():
    driver = Driver(ADAM).at(2)
    assert f"+{show(SECOND_STEP)}" in pane_text(driver, "weights")
    assert "x1 is 0; m moves it" in pane_text(driver, "weights")
    assert "x1 is 0, but m" in pane_text(driver, "why")
    assert "more" not in pane_text(driver, "why", (160, 48))


@pytest.mark.parametrize("settings", RULES, ids=" ".join)
@pytest.mark.parametrize("lesson", ["linear-neuron", "xor-hidden", "nine-by-eight"])
def test_the_step_and_the_reason_stay_in_sight_at_80_by_24(lesson, settings):
    driver = Driver(lesson, ["train.momentum=", *settings]).at(7)
    session = driver.session
    for parameter in list(session.layout.parameters())[:9]:
        select(session, parameter)
        driver.page()
        step = view_of(driver.changes).figures.latest("why")[-1]
        wanted = [f"Δ{parameter.name} =", show(session.update[f"delta_{parameter.name}"]), step.remark]
        whole = pane_text(driver, "why")
        session.go(
            7,
            next(
                n
                for n, each in enumerate(session.cursor.steps)
                if each[:3] == ("delta", parameter.layer, parameter.number)
            ),
        )
        inside = pane_text(driver, "why")
        assert [part for part in wanted if part not in whole or part not in inside] == []
        driver.at(7)


def test_a_breakpoint_an_edit_going_back_and_saving_with_adam(folder):
    run = Timeline(load(ADAM))
    first = next(update.number for update in run if update["m_w1"] > 0)

    async def follow():
        app = DeltastepApp(load(ADAM))
        async with app.run_test() as pilot:

            async def press(*keys):
                for key in keys:
                    await pilot.press(key)
                    while app.session.jobs.current or app.session.wanted:
                        await pilot.pause(0.01)
                return dict(app.session.update)

            before = await press("b", *"m_w1>0", "enter", "c")
            assert before["update"] == first
            after = await press("e", *"w1=5", "enter", "right")
            # The edit keeps m. The next row's gradient for w1 is (5 + b − 2) × 1, or 0 where x1 is 0.
            gradient = (5 + before["b"] - 2) * after["x1"]
            assert after["m_w1"] == pytest.approx(0.9 * before["m_w1"] + 0.1 * gradient, abs=1e-12)
            assert after["w1"] == 5 + after["delta_w1"]
            end = await press("end")
            assert await press("backspace") == after
            assert await press("left") == before
            await press("ctrl+s", "enter")
            assert dict(Timeline(load("my-scenario.yaml"))[-1]) == end
            assert await press("u", "end") == dict(run[-1]) != end

    asyncio.run(follow())


@pytest.mark.parametrize(
    ("settings", "offered"),
    [
        ([], []),
        (["train.momentum=0.9"], ["momentum"]),
        (["train.optimizer=adam"], []),
        (["train.optimizer=adamw"], ["decay"]),
    ],
)
def test_ready_edits_are_those_that_the_optimiser_uses(settings, offered):
    texts = [text for text, _ in ready_edits(Driver(neuron(ROWS), settings).at(1).session)]
    assert re.findall(r"train\.(\w+)", " ".join(texts)) == ["rate", *offered]


@pytest.mark.parametrize("source", [ADAM, BY_HAND, LOGISTIC], ids=["adam", "by hand", "logistic"])
def test_all_that_is_offered_can_be_taken(source):
    driver = Driver(source).at(1)
    for text, _ in ready_breakpoints(driver.session):
        driver.changes.toggle_breakpoint(text)
    edits = ready_edits(driver.session)
    for text, _ in edits:
        driver.changes.edit(text)
    assert len(driver.wait().scenario.edits) == len(edits)


def test_adam_has_no_momentum_to_complete_or_to_edit():
    driver = Driver(ADAM)
    assert "train.momentum" not in editable_settings(driver.session.scenario)
    with pytest.raises(InputError, match="no momentum"):
        driver.changes.edit("train.momentum = 0.5")


@pytest.mark.parametrize(("activation", "out"), [("linear", -1.5), ("sigmoid", 1 / (1 + math.exp(1.5)))])
def test_the_error_pane_shows_the_gain(activation, out):
    driver = Driver(neuron(ROWS, layer={"activation": activation, "gain": 3, "weights": [[-0.5, 0]]})).at(1)
    assert f"= −0.5 output {activation}(3×(−0.5)) = {show(out)} error" in pane_text(driver, "error")


@pytest.mark.parametrize("batch", [1, 2])
def test_a_forward_only_network_promises_no_step(batch):
    driver = Driver(BY_HAND, [f"train.batch={batch}"]).at(1)
    assert "out_h1 = step(net_h1)" in pane_text(driver, "why")
    for _ in range(len(driver.session.cursor.steps)):
        driver.session.move_inside(1)
        assert "→" not in pane_text(driver, "error")
        assert "?" not in pane_text(driver, "weights") and "the rate is 0" in pane_text(driver, "weights")
    assert pane_text(driver, "error").endswith("loss 0")


def cross_entropy(update):
    nets = [update["w1"] * row["x"][0] + update["w2"] * row["x"][1] + update["b"] for row in AND]
    return (
        sum(math.log1p(math.exp(net)) - row["target"] * net for net, row in zip(nets, AND, strict=True)) / 4
    )


def test_cross_entropy_is_plotted_beside_the_running_mse():
    driver = Driver(LOGISTIC).at(40)
    update = driver.session.update
    text = pane_text(driver, "mse")
    assert text.startswith("Cross-entropy") and f"all rows {show(cross_entropy(update))}" in text
    assert f"running MSE {show(update['running_mse'])}" in text
    view = view_of(driver.changes)
    curve = course_of(view, view.runs[0]).so_far(view.figures)
    assert curve.low.tolist() == pytest.approx([cross_entropy(view.timeline[n]) for n in range(41)])


def test_the_test_rows_are_plotted_in_the_same_loss():
    rows = [*AND, *AND]  # the same rows twice have the same mean
    driver = Driver(LOGISTIC | {"test": rows}).at(40)
    assert f"test {show(cross_entropy(driver.session.update))}" in pane_text(driver, "mse")
    view = view_of(driver.changes)
    curve = course_of_test_rows(view).so_far(view.figures)
    assert curve.low.tolist() == pytest.approx([cross_entropy(view.timeline[n]) for n in range(41)])


def test_an_edited_run_may_outlast_the_unedited_curve():
    driver = Driver(LOGISTIC, ["train.until=mse < 0.1"]).at(1)
    driver.changes.edit("train.rate = 0.001")
    assert "unedited" in pane_text(driver.at(400), "mse", (160, 48))
    assert driver.session.cursor.unedited.last < driver.session.number


def test_run_reports_the_loss_that_it_minimised():
    settings = ["train.loss=cross_entropy", "layers.1.activation=sigmoid", "expect="]
    report = command("run", "xor-failure", *(f"--set={each}" for each in settings)).out
    # One sigmoid unit can do no better on XOR than to answer ½.
    assert math.log(2) <= float(re.search(r"mean_loss +(\S+)", report)[1]) < 0.75
    assert "mean_loss" not in command("run", "xor-failure").out


@pytest.mark.parametrize(
    ("settings", "blames_the_rate"),
    [
        (["train.rate=50"], True),
        (["train.rate=0", "layers.1.weights=1e200"], False),
        (["train.optimizer=adam", "layers.1.weights=1e200"], False),
    ],
)
def test_the_hint_after_divergence_fits_the_optimiser(settings, blames_the_rate):
    told = command("run", "linear-neuron", "--set=expect=", *(f"--set={each}" for each in settings)).err
    assert "diverged" in told and ("lower train.rate" in told) == blames_the_rate
