import json
import random

import numpy as np
import pytest
from buggy_logs import on_mazur, verdict_on
from helpers import TESTS, command, random_scenario
from textbook import Textbook
from vectorised import problem, train

from deltastep.engine import InputError
from deltastep.engine.checking import report
from deltastep.engine.checking.rounding import Allowance


@pytest.mark.parametrize(
    "text",
    [
        "W5: 0,3589\n# a comment\nΔw6 = −0.0413",
        "w5 = 0.358, w6 = 0.40867; w7=0.511300000",
        "My log\n\nUpdate;W5\n1;0,358916\n\n2;0,317358\n",
        "step\tw5\tloss\n1\t3.589e-01\t\n",
        "w5 = 0.4 - 0.041084 = 0.358916",
        "epoch,row,w5\n0,0,0.358916\n1,0,0.317358",
        "w5,w6\n0.358916,0.408666\n0.317358,0.366853\n",
        '{"update": 1, "w5": 0.35891648, "unchanged": {}}\n{"update": 1, "w6": 0.4087, "w7": null}',
    ],
)
def test_right_values_as_people_write_them(text):
    assert on_mazur(text).agrees


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nothing to compare"),
        ("# only a comment\nupdate 2", "nothing to compare"),
        ("update,epoch\n1,1", "nothing to compare"),
        ("w1 = 0.1\nlos_after = 1", "line 2: .* Did you mean 'loss_after'"),
        ("w1 = abc", "line 1: w1: 'abc' is not a number"),
        ("update 10001\nw1 = 1", "past the run's last"),
        ("1,2\n3,4", "first line of names"),
        ('{"w1": 1}\n{oops', "line 2: This line is not a JSON object"),
    ],
)
def test_bad_input(text, cause):
    with pytest.raises(InputError, match=cause):
        on_mazur(text)


def test_the_table_of_a_trace_can_be_checked():
    assert verdict_on(
        "linear-neuron", command("trace", "linear-neuron", "--to", "9").out.splitlines(True)
    ).agrees


@pytest.mark.parametrize("seed", range(20))
def test_any_settings_agree_with_their_own_trace_and_with_the_textbook(folder, seed):
    spec = random_scenario(seed)
    (folder / "s.json").write_text(json.dumps(spec))
    (folder / "log").write_text(
        command("trace", "s.json", "--format", ["csv", "jsonl"][seed % 2]).out, "utf-16"
    )
    assert command("check", "s.json", "log").out.startswith("Agrees: all")
    assert verdict_on(spec, [json.dumps(values) for values in Textbook(spec).run(5)]).agrees


@pytest.mark.parametrize("seed", range(4))
def test_damaged_input_is_judged_or_refused(seed):
    rng, outcomes = random.Random(seed), set()
    texts = [
        "update 2\nw1 = 0.1495\nloss: 0.29",
        "update,row,w5,mse\n1,1,0.3589,0.29\n2,1,0.3,0.2",
        '{"update": 1, "w1": 0.15}',
    ]
    for _ in range(60):
        text = list(rng.choice(texts))
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice([*',;:="\n -0{}[e−²', "", "nan", "1e308", "1e-400"])
        try:
            outcomes.add(bool(list(report.lines(on_mazur("".join(text), "train.epochs=50")))))
        except InputError:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.mark.parametrize("style", ["text", "markdown"])
@pytest.mark.parametrize("seed", range(25))
def test_everything_that_explain_prints_is_read(folder, seed, style):
    (folder / "s.json").write_text(json.dumps(random_scenario(seed)))
    page = command("explain", "s.json", "--at", seed % 3 + 1, "--format", style).out
    verdict = verdict_on("s.json", page.splitlines())
    assert verdict.verdict != "differs" and verdict.tally.counts[Allowance.NONE] == verdict.tally.compared
    plain = command("explain", "s.json", "--at", seed % 3 + 1).out.splitlines()
    assert verdict.tally.compared >= sum(line[2:3] != " " and " = " in line for line in plain)


def test_each_number_of_a_worked_solution_is_judged():
    lines = command("explain", "linear-neuron", "--at", 2, "--set", "train.batch=2").out.splitlines()
    results = [
        place
        for place, line in enumerate(lines)
        if line.startswith("  ") and line[-1].isdecimal() and "=" in line
    ]
    assert len(results) > 30
    for place in results[::2]:
        changed = [*lines[:place], lines[place].rpartition("=")[0] + "= 7.654321", *lines[place + 1 :]]
        assert verdict_on("linear-neuron", changed, ["train.batch=2"]).first.yours == 7.654321


@pytest.mark.parametrize(
    ("names", "value"),
    [  # Mazur's published figures
        ("dE/dw5; ∂E/∂w5; ∂E_total/∂w_5; dL/dW5; grad w5; dw5; ∂E/∂w₅", 0.082167041),
        ("Δw5; ∆w5; delta_w5; Δw_5", -0.041083520),
        ("w5'; w5+; new w5; w5_new; W_5; w_{5}^+; w5 (new)", 0.358916480),
        ("h1; out h1; outh1; out(h1); a_h1; ∂net_o1/∂w5", 0.593269992),
        ("net h1; z_h1; net_{h1}", 0.3775),
        ("E; E_total; Etotal; total error; L; cost", 0.298371109),
        ("E_o1; Eo1", 0.274811083),
        ("e_o1; err o1", -0.741365070),
        ("∂E_o1/∂out_h1", 0.055399425),
        ("∂E_o2/∂out_h1", -0.019049119),
        ("∂E_o1/∂net_o1", 0.138498562),
        ("δ_o1; δo1; delta_o1; signal o1", -0.138498562),
        ("∂E/∂net_o1", 0.138498562),
        ("dE/dout_o1; ∂E/∂o1", 0.741365070),
        ("∂out_o1/∂net_o1", 0.186815602),
        ("new E; E'", 0.291027774),
    ],
)
def test_names_as_people_write_them(names, value):
    for name in names.split("; "):
        (found,) = on_mazur(f"{name} = {value}").values
        assert (found.status, found.correct) == ("right", pytest.approx(value, abs=1e-9)), name


def test_a_derivative_has_only_one_sign():
    assert not on_mazur("∂E/∂net_o1 = -0.138498562").agrees


def test_the_value_to_start_from_may_stand_before_the_new_one():
    assert on_mazur("rate = 0.5\nw5 = 0.4\nnew w5 = 0.4 − 0.5 × 0.0822 = 0.3589").agrees


@pytest.mark.parametrize(
    "name", ["w9", "dE/dw9", "out_h3", "nett_h3", "b3", "y", "prediction", "delta", "w5x", "signal_w5"]
)
def test_a_suggestion_never_points_to_another_quantity(name):
    with pytest.raises(InputError) as refusal:
        on_mazur(f"{name} = 0.5")
    assert "Did you mean" not in str(refusal.value)


def test_a_mistyped_word_is_offered():
    with pytest.raises(InputError, match="Did you mean 'signal_h2'"):
        on_mazur("singal_h2 = 0.5")


@pytest.mark.parametrize(
    "text", ["w5 0.3589", "w5 is 0.3589", "w5 = abc, w6 = 0.4087", "w5 =", "w5 = 0.4 - 0.04"]
)
def test_no_value_is_passed_over_in_silence(text):
    with pytest.raises(InputError, match="line 2"):
        on_mazur(f"w7 = 0.5113\n{text}\nw8 = 0.5614")


@pytest.mark.parametrize(
    "text",
    [
        "update,time,w5\n1,12:30:05,0.358916\n2,12:30:06,0.317354",
        '{"w5": 0.358916, "time": [12, 30]}\n{"w5": 0.317354, "time": [12, 31]}',
    ],
)
def test_an_extra_column_is_mentioned_once_and_ignored(text):
    verdict = on_mazur(text)
    assert verdict.agrees and report.summary(verdict).count("'time'") == 1


@pytest.mark.parametrize("units_as_rows", [False, True])
@pytest.mark.parametrize("hidden", [3, 4], ids=["square", "oblong"])
def test_arrays_lie_either_way_and_are_named_the_users_way(hidden, units_as_rows):
    spec = problem("", 0, hidden=hidden)
    lines = [json.loads(line) for line in train(spec, None, 2)]
    if units_as_rows:
        lines = [line | {name: np.transpose(line[name]).tolist() for name in ("W1", "W2")} for line in lines]
    assert verdict_on(spec, map(json.dumps, lines)).agrees
    lines[1]["W1"][0][2] += 0.01
    assert verdict_on(spec, map(json.dumps, lines)).first.name == "W1[0, 2]"


def test_an_array_of_another_shape_is_refused():
    with pytest.raises(InputError, match="line 1: W1 is 2×3, and the scenario's is 2×2"):
        on_mazur('{"W1": [[1, 2, 3], [4, 5, 6]]}')


@pytest.mark.parametrize(
    "text",
    [  # By hand: the first two rows, and then the end of the first epoch
        "epoch,w1,b\n1,0,0.025\n1,0.12375,0.14875",
        "epoch,w1,b\n0,0,0.025\n0,0.12375,0.14875",
        "epoch,w1,w2,b\n0,0,0,0\n1,0.18836875,0.03218125,0.18093125",
        "epoch,w1,e\n0,0.18836875,1.292375",
        "| update | w1 |\n|---|---|\n| 2 | 0.12375 |",
        "update,w1\n-,kg\n2,0.12375",
        "update 2\nw1 = 0.12375 (the delta rule)",
    ],
)
def test_tables_as_people_keep_them(text):
    assert verdict_on("linear-neuron", text.splitlines()).agrees


def test_units_may_be_named_by_numbers():
    settings = ["layers.1.units=[4, 5]", "layers.2.units=[6]", "expect=[]"]
    page = ["I4 = -0.7", "O4 = 0.332", "Err4 = -0.0087", "b_6 = 0.218"]
    assert verdict_on(TESTS / "cases/han-kamber.yaml", page, settings).agrees


def test_restating_the_start_is_neither_wrong_nor_enough():
    page = "w5 = 0.4\nw6 = 0.45\ngrad_w5 = 0.0822\n"
    assert on_mazur(page).verdict == "inconclusive"
    assert on_mazur(page + "w5 = 0.3589").agrees


def test_a_log_whose_weights_could_not_be_read_does_not_agree():
    assert on_mazur('{"loss": 0.298371109, "fc1.weight": [[0, 0], [0, 0]]}').verdict == "inconclusive"
