import json

import numpy as np
import pytest
from buggy_logs import BUGS, buggy_verdict, causes, on_mazur, verdict_on
from helpers import TESTS, command
from ruamel.yaml import YAML
from textbook import Textbook
from vectorised import BUGS as ARRAY_BUGS
from vectorised import problem, train

from deltastep.engine.checking import report, wording
from deltastep.engine.files.bundled import bundled_path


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
    found = json.loads(result.out)
    assert (result.code, found["agrees"]) == ((1, False) if first else (0, True))
    assert (found["first_difference"] or {}).get("name") == first
    assert [(each["id"], words in each["says"]) for each in found["causes"]] == [(cause, True)] * bool(cause)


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
        (
            "w5 = 0.317832959\nw7 = 0.522602540",
            ["rate_left_out", "other_convention", "other_rate"],
            "the rate",
        ),
        (
            "grad_w5 = -0.082167041\ngrad_w7 = 0.022602540\nw5 = 0.35891648",
            ["other_convention"],
            "flip the sign",
        ),
        ("w2 = 0.249751144\nw3 = 0.199561432", ["other_convention"], "input by input"),
        ("update,w5,loss\n0,0.358916480,0.298371109", ["other_convention"], "from 0"),
        ("w5 = 0.358916480\nw6 = 0.408666186\nw7 = 0.513101270", ["slip"], "two digits swapped"),
        ("w7 = 0.500000000", ["never_updated"], "never changed"),
        ("w5 = 0.331\nw6 = 0.381\nw7 = 0.519\nw8 = 0.569", ["no_input_factor"], ""),
        ("out_o1 = 0.7514\ndelta_w5 = -0.0411\nw5 = 0.3598\nw6 = 0.4087", ["slip"], "w5"),
        ("error_o1 = 0.274811083\nerror_o2 = 0.023560026", ["other_convention"], "share of the loss"),
        ("delta_w5 = 0.082167041\nw5 = 0.35891648", ["other_convention"], "gradients down as deltas"),
        ("out_o1 = 0.742088111\nout_o2 = 0.775284968", ["other_convention"], "after the update"),
    ],
)
def test_conventions_and_slips(text, wanted, words):
    verdict = on_mazur(text)
    assert causes(verdict)[: len(wanted)] == wanted and words in wording.causes(verdict)[0].says


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("bug", BUGS)
def test_an_independent_buggy_trainer_is_diagnosed(bug, seed):
    assert bug in causes(buggy_verdict(bug, seed))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("bug", "cause"), ARRAY_BUGS.items())
def test_the_mistakes_of_vectorised_code(bug, cause, seed):
    spec = problem(bug, seed)
    assert verdict_on(spec, train(spec, None, 4)).agrees
    assert cause in causes(verdict_on(spec, train(spec, bug, 4)))


def patterns(verdict):
    return {each["name"]: (each["ratio"], each["says"]) for each in report.as_json(verdict)["patterns"]}


def test_a_constant_multiple_is_named():
    spec = problem("not_divided", 0, rows=40)
    found = patterns(verdict_on(spec, train(spec, "not_divided", 1)))
    assert found == dict.fromkeys(
        ["W1", "b1", "W2", "b2"], (40, "40 times the right step, and 40 is the batch size")
    )


def test_outside_the_catalogue_the_layer_and_the_array_are_named():
    spec = problem("odd_factor", 0)
    verdict = verdict_on(spec, train(spec, "odd_factor", 3))
    assert causes(verdict) == []
    assert {name: ratio for name, (ratio, _) in patterns(verdict).items()} == {
        "W2": 1,
        "b2": 1,
        "W1": 1.37,
        "b1": 1,
    }
    assert (
        "Layer 2 is right. Look at the gradient and the update of the weights of layer 1"
        in report.summary(verdict)
    )


def test_a_transposed_step():
    log = Textbook(YAML(typ="safe").load(bundled_path("mazur")), ["gradient_transposed"]).run(1)[0]
    verdict = verdict_on("mazur", [json.dumps({f"w{n}": log[f"w{n}"] for n in range(1, 9)})])
    assert patterns(verdict)["W2"] == (None, "the right step, transposed")


@pytest.mark.parametrize("factor", [2, 1.37])
def test_if_only_the_loss_differs_the_weights_are_said_to_agree(factor):
    spec = problem("", 0)
    lines = [
        json.dumps(line | {"loss": line["loss"] * factor}) for line in map(json.loads, train(spec, None, 12))
    ]
    verdict = verdict_on(spec, lines)
    assert verdict.verdict == "differs" and "slip" not in causes(verdict)
    assert "Your weights agree" in " ".join(" ".join(report.lines(verdict)).split())


def test_a_setting_comes_with_the_bug_that_looks_like_it():
    says = {cause.id: cause.says for cause in wording.causes(on_mazur("w5 = 0.317832959\nw7 = 0.522602540"))}
    assert "train.loss: squared" in says["other_convention"] and "the bug is" in says["other_convention"]
    assert "factor of 2" in says["other_rate"]


def test_a_repeated_error_is_no_slip():
    log = Textbook(YAML(typ="safe").load(bundled_path("mazur"))).run(3)
    once, thrice = ["update,w5,w6,w7,w8"], ["update,w5,w6,w7,w8"]
    for number, values in enumerate(log, 1):
        rest = ",".join(f"{values[name]:.6f}" for name in ("w6", "w7", "w8"))
        once.append(f"{number},{values['w5'] + 0.003 * (number == 3):.6f},{rest}")
        thrice.append(f"{number},{values['w5'] + 0.003 * number**2:.6f},{rest}")
    assert causes(verdict_on("mazur", once)) == ["slip"]
    assert "slip" not in causes(verdict_on("mazur", thrice))


@pytest.mark.parametrize("real", [float, lambda x: float(np.float32(x))], ids=["float64", "float32"])
def test_a_mistake_that_begins_late_is_named_from_the_line_before(real):
    spec = YAML(typ="safe").load(bundled_path("xor-hidden"))
    spec["layers"][0]["weights"], spec["layers"][1]["weights"] = [[0.5, 0.4], [0.9, 1]], [[-1.2, 1.1]]
    trainer, lines = Textbook(spec, real=real), []
    for done in range(3010):
        trainer.bugs = {"no_hidden_slope"} if done >= 3001 else set()
        trainer.update(trainer.batches()[done % 4])
        lines.append(json.dumps(trainer.values))
    verdict = verdict_on(spec, lines)
    assert (verdict.first.update, causes(verdict)[0]) == (3002, "no_hidden_slope")


def test_another_start_is_told_from_a_mistake_and_a_line_for_update_0_mends_it():
    spec = problem("", 0)
    other = spec | {"layers": problem("", 1)["layers"]}
    assert causes(verdict_on(spec, train(other, None, 5))) == ["other_start"]
    verdict = verdict_on(spec, train(other, None, 5, with_start=True))
    assert verdict.agrees and "update 0" in report.summary(verdict)
