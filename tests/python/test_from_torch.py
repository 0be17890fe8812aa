"""`from_torch` on stand-ins for stored PyTorch objects, and on the real ones where PyTorch is installed."""

import json

import numpy as np
import pytest
from helpers import TESTS
from pytorch.stand_ins import revived

from deltastep.engine import InputError, Timeline, check, from_torch

WITHIN = 1e-11
STORED = [json.loads(line) for line in (TESTS / "pytorch" / "calls.jsonl").read_text("utf-8").splitlines()]


def distance(scenario, run):
    """The largest difference in any update's loss, or in a parameter at the end."""
    timeline = Timeline(scenario)
    end = timeline[-1]
    ours = [timeline.arrays("loss")["loss"], *end.weights, *end.biases]
    theirs = [run["losses"], *run["weights"], *run["biases"]]
    assert list(map(np.shape, ours)) == list(map(np.shape, theirs))
    return max(np.abs(one - other).max() for one, other in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("case", [case for case in STORED if "run" in case], ids=lambda case: case["name"])
def test_a_stored_model_gives_pytorchs_run(case):
    assert distance(from_torch(**revived(case["call"], {})), case["run"]) < WITHIN


@pytest.mark.parametrize(
    "case", [case for case in STORED if "run" not in case], ids=lambda case: case["name"]
)
def test_a_stored_model_without_a_match_is_refused_by_name(case):
    with pytest.raises(InputError) as refusal:
        from_torch(**revived(case["call"], {}))
    assert case["name"] in str(refusal.value)


def test_what_is_no_model_is_refused():
    with pytest.raises(InputError, match="model, str"):
        from_torch("model", None, None, [[1]], [[1]], epochs=1)


@pytest.fixture
def models():
    pytest.importorskip("torch")
    from pytorch import models

    return models


def test_real_models_give_pytorchs_run(models):
    for seed in range(100, 200):
        call = models.drawn(seed)
        scenario = from_torch(**call)  # before the training, which must leave it as it is
        assert distance(scenario, models.trained(**call)) < WITHIN, seed


@pytest.mark.filterwarnings("ignore:optimizer contains a parameter group with duplicate")
def test_real_models_without_a_match_are_refused_by_name(models):
    for words, call in models.refused().items():
        with pytest.raises(InputError) as refusal:
            from_torch(**call)
        assert words in str(refusal.value)


def test_a_float32_loop_is_checked_from_its_tensors():
    torch = pytest.importorskip("torch")

    def outcome(zeroes_gradients, keep):
        torch.manual_seed(1)
        model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 2))
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        loss_fn = torch.nn.CrossEntropyLoss()
        x = torch.randn(5, 3)
        y = torch.tensor([0, 1, 1, 0, 1])
        scenario = from_torch(model, optimizer, loss_fn, x, y, epochs=4)
        assert "float32" in scenario.about
        log = []
        for _ in range(4):
            if zeroes_gradients:
                optimizer.zero_grad()
            loss = loss_fn(model(x), y)
            loss.backward()
            optimizer.step()
            arrays = zip(["W1", "b1", "W2", "b2"], map(keep, model.parameters()), strict=True)
            log.append({"loss": loss, **dict(arrays)})
        return check(scenario, log)

    assert outcome(True, torch.clone)
    assert outcome(False, torch.clone).first_difference.update == 2
    with pytest.raises(InputError, match="Log a copy"):
        outcome(True, torch.Tensor.detach)
