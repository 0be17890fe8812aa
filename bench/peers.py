"""speed as a multiple of other tools', one row an update (`make peers` installs them)"""

import itertools
import warnings

import numpy as np

from deltastep.engine import Timeline, load

from .tools import ROWS, name_of, report, scenario_like_c, seconds


def numpy_loop(shape, x, targets):
    weights = [np.random.rand(a, b) - 0.5 for a, b in itertools.pairwise(shape)]
    biases = [np.zeros(units) for units in shape[1:]]

    def epoch():
        for row, target in zip(x, targets, strict=True):
            outs = [row]
            for w, b in zip(weights, biases, strict=True):
                outs.append(1 / (1 + np.exp(-(outs[-1] @ w + b))))
            back = target - outs[-1]
            for k in reversed(range(len(weights))):
                signal = back * outs[k + 1] * (1 - outs[k + 1])
                back = weights[k] @ signal
                weights[k] += 0.05 * np.outer(outs[k], signal)
                biases[k] += 0.05 * signal

    return epoch


def pytorch(shape, x, targets):
    import torch

    torch.set_num_threads(1)
    pairs = itertools.pairwise(shape)
    model = torch.nn.Sequential(
        *(part for a, b in pairs for part in (torch.nn.Linear(a, b), torch.nn.Sigmoid()))
    ).double()
    optimiser, rows = (
        torch.optim.SGD(model.parameters(), lr=0.05),
        list(zip(torch.tensor(x), torch.tensor(targets), strict=True)),
    )

    def epoch():
        for row, target in rows:
            optimiser.zero_grad()
            (0.5 * ((target - model(row)) ** 2).sum()).backward()
            optimiser.step()

    return epoch


def micrograd(shape, x, targets):
    from micrograd.nn import MLP  # ReLU, as it has no sigmoid

    model = MLP(shape[0], list(shape[1:]))

    def epoch():
        for row, (target,) in zip(x.tolist(), targets.tolist(), strict=True):
            model.zero_grad()
            (0.5 * (model(row) - target) ** 2).backward()
            for parameter in model.parameters():
                parameter.data -= 0.05 * parameter.grad

    return epoch


def scikit_learn(shape, x, targets):
    from sklearn.neural_network import MLPRegressor

    warnings.simplefilter("ignore")
    model = MLPRegressor(
        hidden_layer_sizes=shape[1:-1], activation="logistic", solver="sgd", batch_size=1, momentum=0
    )
    return lambda: model.partial_fit(x, targets.ravel())


def run(_) -> None:
    for shape in [(2, 2, 1), (2, 8, 8, 1)]:
        scenario = load(scenario_like_c(shape, 64 * 50_000))
        ours = seconds(lambda scenario=scenario: Timeline(scenario)[-1], 2) / scenario.planned_updates
        for peer, goal in ((numpy_loop, ""), (pytorch, "500x"), (micrograd, "200x"), (scikit_learn, "")):
            try:
                epoch = peer(shape, np.array(scenario.data.x), np.array(scenario.data.targets))
                figure = f"{seconds(epoch, 10) / ROWS / ours:,.0f}x"
            except ImportError:
                figure = "not installed"
            report(f"{name_of(shape)} against {peer.__name__.replace('_', ' ')}", figure, goal)
