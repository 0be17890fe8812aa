"""The scenarios on which deltastep is held to PyTorch: chosen ones, then any number of random ones."""

import itertools
import random

ACTIVATIONS = ["linear", "sigmoid", "tanh", "relu", "leaky_relu", "softplus", "elu", "gelu"]
SQUARED_LOSSES = ["half_squared", "squared", "mean_squared"]
VELOCITY = {"momentum_form": "velocity"}
HALVING = {"schedule": {"every": 2, "times": 0.5}}
PLAIN = {"activation": "tanh"}

OPTIMIZERS = {
    "sgd": {},
    "sgd-delta-momentum": {"momentum": 0.8},
    "velocity": VELOCITY | {"momentum": 0.9},
    "velocity-dampened": VELOCITY | {"momentum": 0.9, "dampening": 0.3},
    "velocity-dampened-without-momentum": VELOCITY | {"dampening": 0.3},
    "nesterov": {"optimizer": "nesterov", "momentum": 0.9},
    "adagrad": {"optimizer": "adagrad"},
    "adagrad-eps": {"optimizer": "adagrad", "eps": 0.01},
    "rmsprop": {"optimizer": "rmsprop"},
    "rmsprop-momentum": {"optimizer": "rmsprop", "momentum": 0.7, "alpha": 0.9, "eps": 0.001},
    "adam": {"optimizer": "adam"},
    "adam-betas": {"optimizer": "adam", "betas": [0.5, 0.9], "eps": 0.001},
    "adamw": {"optimizer": "adamw"},
    "adamw-no-decay": {"optimizer": "adamw", "decay": 0},
}
MAIN_OPTIMIZERS = ["velocity-dampened", "nesterov", "adagrad", "rmsprop-momentum", "adam", "adamw"]


def network(rng, sizes, layers, train, rows=5):
    """A scenario with random starting values and rows. A layer's own keys win."""

    def numbers(count, low=-1.0):
        return [round(rng.uniform(low, 1), 2) for _ in range(count)]

    written = []
    for (inputs, units), layer in zip(itertools.pairwise(sizes), layers, strict=True):
        start = {"units": units, "weights": [numbers(inputs) for _ in range(units)]}
        if "threshold" not in layer:
            start["bias"] = numbers(units)
        written.append(start | layer)
    data = [{"x": numbers(sizes[0]), "target": numbers(sizes[-1], low=0)} for _ in range(rows)]
    data[-1]["x"][0] = 0  # a zero input, whose weight only the optimiser's state can move
    return {"layers": written, "train": {"rate": 0.05, "epochs": 3} | train, "data": data}


def chosen():
    rng = random.Random(0)

    def small(train, hidden=PLAIN, output=(), outputs=1):
        return network(rng, [2, 2, outputs], [hidden, dict(output)], train, rows=3)

    cases = {name: small(train) for name, train in OPTIMIZERS.items()}
    for name in MAIN_OPTIMIZERS:
        train = OPTIMIZERS[name]
        cases[f"{name}-decay-l1"] = small(train | {"decay": 0.1, "l1": 0.02, "batch": 2})
        cases[f"{name}-decay-biases-schedule"] = small(
            train | HALVING | {"decay": 0.1, "decay_biases": True, "epochs": 5, "batch": 2, "reduce": "sum"}
        )
    cases["sgd-schedule"] = small(HALVING | {"epochs": 5})
    cases["sgd-decay-biases-l1"] = small({"decay": 0.1, "decay_biases": True, "l1": 0.05})
    cases["l1-from-zero"] = small({"l1": 0.05}, output={"weights": [[0, 0]]})
    for name in ["softplus", "elu", "gelu", "relu"]:
        layer = {"activation": name}
        cases[name] = small({"loss": "squared"}, layer, layer)
        cases[f"{name}-gain"] = small({"loss": "mean_squared"}, layer | {"gain": 1.7}, outputs=2)
    cases["softplus-far"] = small({"rate": 1e-4}, {"activation": "softplus", "bias": [20.1, -30]})
    cases["elu-far"] = small({"rate": 1e-4}, {"activation": "elu", "bias": [25, -30]})
    cases["gelu-far"] = small({"rate": 1e-4}, {"activation": "gelu", "bias": [9, -7]})
    cases["linear-gain"] = small({}, {"activation": "leaky_relu", "gain": 0.5}, {"gain": 2})
    for name, loss in itertools.product(["sigmoid", "softmax"], ["cross_entropy", "half_squared"]):
        output = {"activation": name, "gain": 2.5}
        cases[f"{name}-gain-{loss}"] = small({"loss": loss, "batch": 2}, output=output, outputs=2)
    cases["adamw-frozen"] = small({"optimizer": "adamw", "freeze": ["w2", "biases"], "decay_biases": True})
    cases["adam-shared-bias"] = small({"optimizer": "adam"}, PLAIN | {"bias": 0.3, "shared_bias": True})
    cases["adamw-thresholds"] = small(
        {"optimizer": "adamw", "decay_biases": True}, PLAIN | {"threshold": [0.3, -0.2]}, {"bias": "none"}
    )
    edits = [{"after": 2, "set": {"w1": 0.5, "train.rate": 0.02}}, {"after": 5, "set": {"train.decay": 0.2}}]
    cases["adam-edited"] = small({"optimizer": "adam"}) | {"edits": edits}
    cases["velocity-edited"] = small(OPTIMIZERS["velocity"]) | {
        "edits": [*edits, {"after": 6, "set": {"train.momentum": 0.5}}]
    }
    # Long enough to pass checkpoints. One linear unit on noisy rows does not amplify rounding.
    for name in ["nesterov", "rmsprop", "adam"]:
        train = OPTIMIZERS[name] | {"rate": 0.002, "epochs": 700, "schedule": {"every": 150, "times": 0.7}}
        cases[f"{name}-long"] = network(rng, [2, 1], [{}], train, rows=7)
    return cases


def drawn(seed):
    """Any combination of the settings that PyTorch has too."""
    rng = random.Random(seed)
    sizes = [rng.randint(1, 12 if seed % 5 == 0 else 4) for _ in range(rng.randint(2, 4))]
    layers = [{"activation": rng.choice(ACTIVATIONS)} for _ in sizes[1:]]
    losses = SQUARED_LOSSES
    if rng.random() < 0.4:
        layers[-1]["activation"] = rng.choice(["sigmoid", "softmax"]) if sizes[-1] > 1 else "sigmoid"
        losses = ["cross_entropy", "cross_entropy", "squared"]
    for layer in layers:
        forms = [{}, {}, {"bias": "none"}, {"threshold": 0.2}]
        if layer["activation"] != "softmax":  # where a shared bias has a gradient of pure rounding noise
            forms.append({"bias": 0.1, "shared_bias": True})
        layer |= rng.choice(forms) | rng.choice([{}, {"gain": 0.6}, {"gain": 1.5}])
    train = rng.choice(list(OPTIMIZERS.values())) | {"loss": rng.choice(losses), "rate": 0.01, "epochs": 5}
    extras = [HALVING, {"decay": 0.1}, {"decay_biases": True}, {"l1": 0.02}, {"reduce": "sum"}]
    extras += [{"batch": rng.choice([2, 3, "all"])}, {"freeze": ["w1"]}]
    for extra in extras:
        if rng.random() < 0.4:
            train |= extra
    if "momentum" in train and "optimizer" not in train and "momentum_form" not in train:
        train.pop("schedule", None)  # PyTorch has the delta form only while the rate is constant
    return network(rng, sizes, layers, train)
