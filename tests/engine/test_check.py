import json
import random

import numpy as np
import pytest
from buggy_logs import BUGS, buggy_verdict, correct_verdict, verdict_on
from helpers import TESTS, command, random_scenario
from ruamel.yaml import YAML
from textbook import Textbook

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.bundled import bundled_path
from deltastep.engine.check.claims import source_of
from deltastep.engine.check.replay import Replay


def causes(verdict):
    return [cause.id for cause in verdict.causes]


def on_mazur(text, *settings):
    return verdict_on("mazur", text.splitlines(keepends=True), settings)


@pytest.mark.parametrize(
    ("claim", "scenario", "first", "cause", "words"),
    [
        ("han-kamber", "han-kamber.yaml", None, None, ""),
        ("mazur-as-quoted", None, "loss_after", "updated_weights", "but not your w1"),
        ("negnevitsky-xor", "negnevitsky-xor.yaml", "w5", "slip", "w5, w6, theta_h1 and theta_h2"),
        ("schiendorfer-batch", "schiendorfer-batch.yaml", "w5", "other_rate", "rate 0.65 "),
    ],
)
def test_published_claims(claim, scenario, first, cause, words):
    result = command(
        "check", TESTS / "cases" / scenario if scenario else "mazur", TESTS / f"claims/{claim}.txt", "--json"
    )
    report = json.loads(result.out)
    assert (result.code, report["agrees"]) == ((1, False) if first else (0, True))
    assert (report["first_difference"] or {}).get("name") == first
    assert [(each["id"], words in each["says"]) for each in report["causes"]] == [(cause, True)] * bool(cause)


@pytest.mark.parametrize(
    ("wanted", "w1", "w5", "loss_after"),
    [
        ("updated_weights", "0.149817639", "0.358916480", "0.291027924"),
        ("activation_twice", "0.149764287", "0.352105115", "0.289770938"),
        ("slope_from_net", "0.150028371", "0.425756873", "0.303431631"),
        ("no_output_slope", "0.148865825", "0.180085176", "0.258260102"),
        ("no_hidden_slope", "0.149091242", "0.358916480", "0.291024764"),
        ("wrong_slope", "0.148615861", "0.304237973", "0.281169722"),
        ("raw_error", "0.148865825", "0.358916480", "0.291023786"),
        ("one_path", "0.150114914", "0.358916480", "0.291029220"),
        ("weights_not_transposed", "0.149769225", "0.358916480", "0.291027661"),
        ("gradient_transposed", "0.149780716", "0.358916480", "0.296607159"),
        ("no_input_factor", "0.145614323", "0.330750719", "0.285984323"),
        ("sign_reversed", "0.150219284", "0.441083520", "0.305640633"),
        ("updated_weights raw_error", "0.149064361", "0.358916480", "0.291024593"),
        ("other_convention", "0.149780716", "0.358916480", "0.280471447"),
        ("other_convention", "0.149780716", "0.358916480", "0.285750887"),
        ("", "0.141234567", "0.331234567", "0.271234567"),
    ],
)
def test_known_figures_on_mazur(wanted, w1, w5, loss_after):
    verdict = on_mazur(f"w1 = {w1}\nw5 = {w5}\nloss_after = {loss_after}")
    assert (verdict.agrees, causes(verdict)) == (False, wanted.split())


def test_late_values_alone():
    assert causes(on_mazur("update 10,000\nprediction_o1 = 0.015912196\nprediction_o2 = 0.984065734")) == [
        "updated_weights"
    ]
    assert on_mazur("update 10000\nprediction_o1 = 0.015913620\nprediction_o2 = 0.984064274").agrees


@pytest.mark.parametrize(
    ("text", "wanted", "words"),
    [
        ("w5 = 0.317832959\nw7 = 0.522602540", ["other_convention", "other_rate"], "train.loss: squared"),
        (
            "signal_o1 = 0.138498562\nsignal_o2 = -0.038098237\nw5 = 0.35891648",
            ["other_convention"],
            "flip the sign",
        ),
        ("w2 = 0.249751144\nw3 = 0.199561432", ["other_convention"], "input by input"),
        ("update,w5,loss\n0,0.358916480,0.298371109", ["other_convention"], "from 0"),
        ("w5 = 0.358916480\nw6 = 0.408666186\nw7 = 0.513101270", ["slip"], "two digits swapped"),
        ("w7 = 0.500000000", ["other_rate"], "did not change"),
        ("w5 = 0.33\nw6 = 0.38\nw7 = 0.52\nw8 = 0.57", ["no_input_factor"], ""),
        ("out_o1 = 0.7514\ndelta_w5 = -0.0411\nw5 = 0.3598\nw6 = 0.4087", ["slip"], "w5"),
        ("error_o1 = 0.274811083\nerror_o2 = 0.023560026", ["other_convention"], "share of the loss"),
        ("delta_w5 = 0.082167041\nw5 = 0.35891648", ["other_convention"], "gradients down as deltas"),
        ("update 10000\nout_o1 = 0.015912196\nout_o2 = 0.984065734", ["updated_weights"], "after the update"),
    ],
)
def test_conventions_and_slips(text, wanted, words):
    verdict = on_mazur(text)
    assert causes(verdict)[: len(wanted)] == wanted and words in verdict.causes[0].says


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


@pytest.mark.parametrize(
    ("scenario", "text"),
    [
        (TESTS / "cases/and-ties.yaml", "update 2\nw1 = 0.3\nout_o1 = 1"),
        (TESTS / "cases/and-ties.yaml", "update 3\nw1 = 0.3"),
        (TESTS / "cases/and-ties.yaml", "update 3\nw1 = 0.1"),
        ("linear-neuron", "update 2\nw2 = 0.1"),
    ],
)
def test_exact_arithmetic_has_no_rounding_to_carry(scenario, text):
    assert not verdict_on(scenario, text.splitlines()).agrees


@pytest.mark.parametrize("name", ["linear-neuron", "mazur"])
def test_a_long_float32_run_agrees(name):
    spec = json.loads(json.dumps(YAML(typ="safe").load(bundled_path(name))))
    log = Textbook(spec, real=lambda x: float(np.float32(x))).run(6000)
    assert (
        "float32"
        in verdict_on(name, [json.dumps({"update": n, **log[n - 1]}) for n in range(1, 6000, 37)]).summary
    )


def test_the_table_of_a_trace_can_be_checked():
    assert verdict_on(
        "linear-neuron", command("trace", "linear-neuron", "--to", "9").out.splitlines(True)
    ).agrees


def test_the_allowance_that_was_used_is_named():
    assert "hand calculation" in on_mazur("out_o1 = 0.751\nsignal_o1 = -0.1386").summary
    assert "float32" in on_mazur("w5 = 0.358916491270").summary


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("bug", BUGS)
def test_an_independent_buggy_trainer_is_diagnosed(bug, seed):
    assert bug in causes(buggy_verdict(bug, seed))


@pytest.mark.parametrize("arithmetic", ["float64", "float32", "hand"])
@pytest.mark.parametrize("digits", range(3, 13))
def test_a_correct_calculation_is_never_called_wrong(digits, arithmetic):
    assert correct_verdict(0, digits, arithmetic).agrees


@pytest.mark.parametrize("seed", range(40))
def test_the_replay_without_mistakes_is_the_kernel(seed):
    spec = random_scenario(seed) | {"edits": [{"after": 2, "set": {"w1": 0.5, "train.rate": 0.02}}]}
    scenario = load(spec, ["train.order=shuffled"])
    values, marks = (
        [scenario.layout.value(name) for name in list(scenario.layout.names())[2:]],
        np.array([1, 4, 5]),
    )
    wanted = source_of(Timeline(scenario))(marks, values)
    np.testing.assert_allclose(Replay(scenario, [[]])(marks, values), wanted, rtol=1e-9, atol=1e-11)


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
            timeline = Timeline(load("mazur", ["train.epochs=50"]))
            outcomes.add(bool(list(on_mazur("".join(text), "train.epochs=50").report(timeline))))
        except InputError:
            outcomes.add(False)
    assert outcomes == {True, False}
