"""Trains the scenarios of cases.py with PyTorch, and writes its figures. It imports nothing of deltastep.

Run it by hand where PyTorch is installed; the tests only read what it wrote:

    python tests/pytorch/make_figures.py > tests/pytorch/figures.jsonl
    python tests/pytorch/make_figures.py 100 600 > more.jsonl      # random cases, by seed
"""

import json
import sys

import torch
from cases import chosen, drawn
from torch.nn import functional

torch.set_default_dtype(torch.float64)

FUNCTIONS = {
    "linear": lambda net: net,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": functional.relu,
    "leaky_relu": functional.leaky_relu,
    "softplus": functional.softplus,
    "elu": functional.elu,
    "gelu": functional.gelu,
    "softmax": lambda net: functional.softmax(net, dim=1),
}
STATE_NAMES = {"momentum_buffer": "m", "exp_avg": "m", "sum": "v", "square_avg": "v", "exp_avg_sq": "v"}
MOST_LOSSES_STORED = 15


class Network:
    """Each parameter is a tensor of its own, under deltastep's name, so that one alone can be frozen."""

    def __init__(self, spec):
        self.layers = spec["layers"]
        self.loss_name = spec["train"].get("loss", "half_squared")
        self.weights = {}
        self.biases = {}
        self.matrices = [
            [[self.add_weight(start) for start in row] for row in layer["weights"]] for layer in self.layers
        ]
        self.offsets = [self.add_biases(place) for place in range(len(self.layers))]
        if len(self.biases) == 1:
            ((name, bias),) = self.biases.items()
            self.biases = {"theta" if name.startswith("theta") else "b": bias}
        self.parameters = self.weights | self.biases
        frozen = spec["train"].get("freeze", [])
        for name, parameter in self.parameters.items():
            parameter.requires_grad = not (name in frozen or ("biases" in frozen and name in self.biases))

    def add_weight(self, start):
        return self.weights.setdefault(f"w{len(self.weights) + 1}", torch.tensor(float(start)))

    def add_biases(self, place):
        layer = self.layers[place]
        starts = layer.get("threshold", layer.get("bias"))
        if starts == "none":
            return []
        if not isinstance(starts, list):
            starts = [starts] * layer["units"]
        letter = "theta" if "threshold" in layer else "b"
        units_before = sum(each["units"] for each in self.layers[:place])
        biases = []
        for unit, start in enumerate(starts, 1):
            if layer.get("shared_bias"):
                name = f"{letter}{place + 1}"
            elif place == len(self.layers) - 1:
                name = f"{letter}_o{unit}"
            else:
                name = f"{letter}_h{units_before + unit}"
            biases.append(self.biases.setdefault(name, torch.tensor(float(start))))
        return biases

    def row_losses(self, x, targets):
        out = x
        for layer, matrix, offsets in zip(self.layers, self.matrices, self.offsets, strict=True):
            net = functional.linear(out, torch.stack([torch.stack(row) for row in matrix]))
            if offsets:
                net = net - torch.stack(offsets) if "threshold" in layer else net + torch.stack(offsets)
            scaled = layer.get("gain", 1) * net
            out = FUNCTIONS[layer.get("activation", "linear")](scaled)
        if self.loss_name == "cross_entropy":
            if self.layers[-1]["activation"] == "softmax":
                return functional.cross_entropy(scaled, targets, reduction="none")
            return functional.binary_cross_entropy_with_logits(scaled, targets, reduction="none").sum(dim=1)
        squares = functional.mse_loss(out, targets, reduction="none")
        if self.loss_name == "mean_squared":
            return squares.mean(dim=1)
        return squares.sum(dim=1) / (2 if self.loss_name == "half_squared" else 1)


def optimizer_for(network, train):
    """A setting that the scenario leaves out is left to PyTorch's default."""
    groups = [{"params": list(network.weights.values())}, {"params": list(network.biases.values())}]
    if not train.get("decay_biases"):
        groups[1]["weight_decay"] = 0
    settings = {key: train[key] for key in ["momentum", "dampening", "alpha", "eps"] if key in train}
    if "betas" in train:
        settings["betas"] = tuple(train["betas"])
    if "decay" in train:
        settings["weight_decay"] = train["decay"]
    name = train.get("optimizer", "sgd")
    if name == "nesterov":
        settings["nesterov"] = True
    kinds = {"adagrad": "Adagrad", "rmsprop": "RMSprop", "adam": "Adam", "adamw": "AdamW"}
    return getattr(torch.optim, kinds.get(name, "SGD"))(groups, lr=train["rate"], **settings)


def apply_edit(network, optimizer, changes):
    for key, value in changes.items():
        if key == "train.decay":
            optimizer.param_groups[0]["weight_decay"] = value
        elif key in network.parameters:
            network.parameters[key].data.fill_(value)
        else:
            for group in optimizer.param_groups:
                group[{"train.rate": "lr", "train.momentum": "momentum"}[key]] = value


def state_of(network, optimizer, train):
    if train.get("optimizer", "sgd") == "sgd" and train.get("momentum_form") != "velocity":
        return {}  # the delta form keeps the previous delta, and no buffer
    return {
        f"{STATE_NAMES[key]}_{name}": value.item()
        for name, parameter in network.parameters.items()
        for key, value in optimizer.state[parameter].items()
        if key in STATE_NAMES and parameter.requires_grad
    }


def figures_for(spec):
    train = spec["train"]
    network = Network(spec)
    optimizer = optimizer_for(network, train)
    schedule = train.get("schedule", {"every": 1, "times": 1})
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, schedule["every"], schedule["times"])
    x = torch.tensor([row["x"] for row in spec["data"]], dtype=torch.float64)
    targets = torch.tensor([row["target"] for row in spec["data"]], dtype=torch.float64)
    size = len(x) if train.get("batch") == "all" else train.get("batch", 1)
    edits = {edit["after"]: edit["set"] for edit in spec.get("edits", [])}
    losses = []
    for _ in range(train["epochs"]):
        for batch in zip(x.split(size), targets.split(size), strict=True):
            apply_edit(network, optimizer, edits.get(len(losses), {}))
            row_losses = network.row_losses(*batch)
            loss = row_losses.sum() if train.get("reduce") == "sum" else row_losses.mean()
            penalty = train.get("l1", 0) * sum(weight.abs() for weight in network.weights.values())
            optimizer.zero_grad()
            if loss.requires_grad:
                (loss + penalty).backward()
            optimizer.step()
            losses.append(loss.item())
            rate = optimizer.param_groups[0]["lr"]
        scheduler.step()
    end = {name: parameter.item() for name, parameter in network.parameters.items()}
    end |= state_of(network, optimizer, train)
    end |= {"update": len(losses), "rate": rate, "mean_loss": network.row_losses(x, targets).mean().item()}
    stride = -(-len(losses) // MOST_LOSSES_STORED)
    return {"losses": dict(list(enumerate(losses, 1))[::stride]), "end": end}


def main(seeds):
    cases = {f"random-{seed}": drawn(seed) for seed in range(*seeds)} if seeds else chosen()
    for name, spec in cases.items():
        line = {"name": name, "torch": torch.__version__, "scenario": spec} | figures_for(spec)
        print(json.dumps(line, separators=(",", ":")))


if __name__ == "__main__":
    main([int(argument) for argument in sys.argv[1:]])
