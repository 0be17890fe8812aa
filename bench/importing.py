"""how far imported models end from PyTorch's and scikit-learn's own runs (`make peers` installs them)"""

import itertools
import warnings

from deltastep.engine import Timeline, from_sklearn, from_torch

from .tools import report

SEEDS = range(70_000, 71_000)


def run(folder) -> None:
    with warnings.catch_warnings(action="ignore"):
        for part in (small_torch_models, torch_on_digits, small_sklearn_models, sklearn_on_digits):
            try:
                part()
            except ImportError as error:
                report(part.__name__, f"{error.name} is not installed")


def small_torch_models():
    import torch
    from python.test_from_torch import distance
    from pytorch.models import drawn, trained

    for dtype in (torch.float64, torch.float32):
        calls = (drawn(seed, dtype) for seed in SEEDS)
        distances = sorted(distance(from_torch(**call), trained(**call)) for call in calls)
        median = distances[len(distances) // 2]
        report(f"{len(SEEDS):,} random PyTorch models, {dtype}", f"{distances[-1]:.1e}; median {median:.1e}")


def torch_on_digits():
    import torch
    from python.test_from_torch import distance
    from pytorch.models import trained
    from sklearn.datasets import load_digits
    from torch import nn, optim

    pixels, labels = load_digits(return_X_y=True)
    distances = []
    for kind, activation in itertools.product((optim.SGD, optim.Adam, optim.RMSprop), (nn.ReLU, nn.GELU)):
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(64, 32), activation(), nn.Linear(32, 10)).double()
        call = {"model": model, "optimizer": kind(model.parameters()), "loss_fn": nn.CrossEntropyLoss()}
        call |= {"X": torch.tensor(pixels / 16), "y": torch.tensor(labels), "epochs": 10, "batch": 32}
        distances.append(distance(from_torch(**call), trained(**call)))
    report("6 PyTorch 64-32-10 models on digits, 570 updates", f"{max(distances):.1e}")


def small_sklearn_models():
    from python.test_from_sklearn import drawn

    distances = [distance_from_fit(*drawn(seed)) for seed in SEEDS]
    report(f"{len(SEEDS):,} random scikit-learn models", f"{max(distances):.1e}")


def sklearn_on_digits():
    from sklearn.datasets import load_digits
    from sklearn.neural_network import MLPClassifier

    pixels, labels = load_digits(return_X_y=True)
    for solver in ("sgd", "adam"):
        model = MLPClassifier(solver=solver, shuffle=False, random_state=0, max_iter=50)
        found = distance_from_fit(model, pixels[:1600] / 16, labels[:1600], exact=solver == "sgd")
        report(f"scikit-learn's {solver} on digits, 400 updates", f"{found:.1e}")


def distance_from_fit(model, x, y, exact=True):
    from python.test_from_sklearn import distance

    return distance(Timeline(from_sklearn(model, x, y, exact=exact))[-1], model.fit(x, y))
