import math
import random

import pytest
from buggy_logs import causes, verdict_on
from helpers import command, random_scenario
from textbook import Textbook

from deltastep.engine.checking import wording

SETTINGS = {
    "sgd": {},
    "nesterov": {"momentum": 0.9},
    "adagrad": {},
    "rmsprop": {},
    "adam": {},
    "adamw": {},
}


def network(optimizer, seed=0):
    rng = random.Random(seed)

    def numbers(count):
        return [round(rng.uniform(-1, 1), 2) for _ in range(count)]

    return {
        "layers": [
            {"units": 3, "activation": "tanh", "weights": [numbers(2) for _ in range(3)], "bias": numbers(3)},
            {"units": 1, "activation": "sigmoid", "weights": [numbers(3)], "bias": numbers(1)},
        ],
        "train": {"rate": 0.01, "epochs": 3, "optimizer": optimizer, **SETTINGS[optimizer]},
        "data": [{"x": numbers(2), "target": rng.randint(0, 1)} for _ in range(4)],
    }


def as_lines(log, kinds=("w", "b", "theta")):
    names = [name for name in log[0] if name.startswith(kinds)]
    rows = ([str(number), *(f"{line[name]:.10g}" for name in names)] for number, line in enumerate(log, 1))
    return [",".join(cells) + "\n" for cells in (["update", *names], *rows)]


@pytest.mark.parametrize("seed", range(20))
def test_a_correct_log_never_differs(seed):
    spec = random_scenario(seed)
    verdict = verdict_on(spec, as_lines(Textbook(spec).run(5), ("w", "b", "theta", "m_", "v_")))
    assert verdict.verdict != "differs"


@pytest.mark.parametrize(
    ("declared", "used"),
    [
        ("sgd", "adam"),
        ("adam", "sgd"),
        ("adam", "rmsprop"),
        ("rmsprop", "adagrad"),
        ("adam", "adamw"),
        ("adamw", "sgd"),
    ],
)
def test_another_optimizer_is_named(declared, used):
    verdict = verdict_on(network(declared), as_lines(Textbook(network(used)).run(5)))
    first = wording.causes(verdict)[0]
    assert (first.id, used in first.says.lower()) == ("other_optimizer", True)


class UncorrectedAdam(Textbook):
    def direction(self, name, grad):
        m = self.accumulate(f"m_{name}", 0.9, 0.1 * grad)
        v = self.accumulate(f"v_{name}", 0.999, 0.001 * grad * grad)
        return m / (math.sqrt(v) + 1e-8)


@pytest.mark.parametrize("updates", [1, 5])
def test_adam_without_bias_correction(updates):
    spec = network("adam")
    verdict = verdict_on(spec, as_lines(UncorrectedAdam(spec).run(updates)))
    assert causes(verdict)[0] == "no_bias_correction"


@pytest.mark.parametrize("form", ["text", "markdown"])
@pytest.mark.parametrize("optimizer", ["adamw", "rmsprop", "nesterov"])
def test_our_own_worked_solution_agrees(optimizer, form, tmp_path):
    settings = [f"--set=train.{key}={value}" for key, value in SETTINGS[optimizer].items()]
    settings += [f"--set=train.optimizer={optimizer}", "--set=train.epochs=5"]
    page = tmp_path / "page.txt"
    page.write_text(command("explain", "mazur", "--at", "2", "--format", form, *settings).out, "utf-8")
    result = command("check", "mazur", page, *settings)
    assert result.code == 0, result.out + result.err


@pytest.mark.parametrize(
    ("activation", "outs"),
    [
        ("gelu", [-10 * 0.5 * math.erfc(10 / math.sqrt(2)), 0.0]),
        ("softplus", [math.log1p(math.exp(-10 * 4)), 0.0]),
    ],
)
def test_a_tiny_output_is_right_with_or_without_its_digits(activation, outs):
    layer = {"units": 1, "activation": activation, "weights": [[-10 if activation == "gelu" else -40]]}
    spec = {"layers": [layer], "train": {"rate": 0.1, "epochs": 1}, "data": [{"x": [1], "target": 1}]}
    for out in outs:
        assert verdict_on(spec, ["update,out_o1\n", f"1,{out:.9e}\n"]).verdict != "differs"
    assert verdict_on(spec, ["update,out_o1\n", "1,1.234567890e-03\n"]).verdict == "differs"
