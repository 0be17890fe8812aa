"""Real PyTorch models for `from_torch`, and the usual loop over them. It imports nothing of deltastep."""

import random
from itertools import pairwise

import torch
from torch import nn, optim
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

HIDDEN = [nn.Sigmoid, nn.Tanh, nn.ReLU, nn.LeakyReLU, nn.Softplus, nn.ELU, nn.GELU, nn.Identity]


def drawn(seed, dtype=torch.float64):
    """The keywords of a call of `from_torch`."""
    draw = random.Random(seed)
    torch.manual_seed(seed)
    sizes = [draw.randint(1, 4) for _ in range(draw.randint(2, 4))]
    rows = draw.randint(1, 7)
    ending, loss_fn, y = _objective(draw, rows, sizes)
    modules = []
    for inputs, units in pairwise(sizes):
        modules += [nn.Linear(inputs, units, bias=draw.random() < 0.8), draw.choice(HIDDEN)()]
    modules[-1:] = ending
    x = torch.randn(rows, sizes[0], dtype=dtype)
    if draw.random() < 0.3:
        modules[:2] = [nn.Sequential(nn.Flatten(), nn.Sequential(*modules[:2]), nn.Dropout(0))]
        x = x[:, None]
    model = nn.Sequential(*modules).to(dtype)
    optimizer = _optimizer(draw, model)
    call = {"model": model, "optimizer": optimizer, "loss_fn": loss_fn, "epochs": draw.randint(1, 8)}
    if draw.random() < 0.2:
        call["scheduler"] = optim.lr_scheduler.StepLR(optimizer, draw.randint(1, 3), 0.5)
    elif draw.random() < 0.1:
        call["scheduler"] = optim.lr_scheduler.ExponentialLR(optimizer, 0.9)
    y = y.to(dtype) if y.is_floating_point() else y
    batch = draw.randint(1, rows + 1)
    if draw.random() < 0.3:
        return call | {"X": DataLoader(TensorDataset(x, y), batch_size=batch)}
    return call | {"X": x, "y": y, "batch": batch}


def _objective(draw, rows, sizes):
    """The modules after the last Linear, the loss, and y. It may change the number of outputs."""
    reduction = draw.choice(["mean", "sum"])
    kind = draw.choice(["squares", "classes", "labels"])
    if kind == "squares":
        loss_fn = draw.choice([nn.MSELoss(reduction=reduction), functional.mse_loss])
        return [draw.choice(HIDDEN)()], loss_fn, torch.randn(rows, sizes[-1])
    if kind == "labels":
        sizes[-1] = 1 if reduction == "mean" else sizes[-1]
        y = torch.rand(rows, sizes[-1]).round()
        logits = ([], nn.BCEWithLogitsLoss(reduction=reduction), y)
        return draw.choice([logits, ([nn.Sigmoid()], nn.BCELoss(reduction=reduction), y)])
    sizes[-1] = max(sizes[-1], 2)
    indices = torch.randint(sizes[-1], (rows,))
    shares = torch.rand(rows, sizes[-1])
    return draw.choice(
        [
            ([], nn.CrossEntropyLoss(reduction=reduction), indices),
            ([], nn.CrossEntropyLoss(reduction=reduction, label_smoothing=0.1), indices),
            ([], functional.cross_entropy, shares / shares.sum(1, keepdim=True)),
            ([nn.LogSoftmax(1)], nn.NLLLoss(reduction=reduction), indices),
            ([nn.LogSoftmax(-1)], nn.CrossEntropyLoss(reduction=reduction), indices),
            ([nn.Softmax(1)], nn.MSELoss(reduction=reduction), shares),
        ]
    )


def _optimizer(draw, model):
    parameters = list(model.parameters())
    for tensor in parameters[:-1]:
        tensor.requires_grad = draw.random() < 0.85
    parameters = [tensor for tensor in parameters[:-1] if draw.random() < 0.9] + parameters[-1:]
    if draw.random() < 0.3:
        biases = {"params": [tensor for tensor in parameters if tensor.ndim == 1], "weight_decay": 0}
        parameters = [{"params": [tensor for tensor in parameters if tensor.ndim == 2]}, biases]
    kind, options = draw.choice(
        [
            (optim.SGD, {}),
            (optim.SGD, {"dampening": 0.3}),
            (optim.SGD, {"momentum": 0.8, "dampening": draw.choice([0, 0.2])}),
            (optim.SGD, {"momentum": 0.9, "nesterov": True}),
            (optim.Adagrad, {}),
            (optim.RMSprop, {"alpha": 0.9, "momentum": draw.choice([0, 0.5])}),
            (optim.Adam, {"betas": (0.8, 0.99), "eps": 1e-6}),
            (optim.Adam, {"decoupled_weight_decay": draw.random() < 0.5}),
            (optim.AdamW, {}),
        ]
    )
    if draw.random() < 0.5:
        options["weight_decay"] = draw.choice([0, 0.05])
    return kind(parameters, lr=draw.choice([0.003, 0.02]), **options)


def trained(model, optimizer, loss_fn, X, epochs, y=None, batch=None, scheduler=None):
    """Each update's loss, and each Linear's weights and biases at the end."""
    losses = []
    for _ in range(epochs):
        for inputs, targets in X if y is None else zip(X.split(batch), y.split(batch), strict=True):
            model.zero_grad()
            loss = loss_fn(model(inputs), targets)
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        if scheduler:
            scheduler.step()
    layers = [module for module in model.modules() if isinstance(module, nn.Linear)]
    return {
        "losses": losses,
        "weights": [layer.weight.tolist() for layer in layers],
        "biases": [
            [0] * layer.out_features if layer.bias is None else layer.bias.tolist() for layer in layers
        ],
    }


class Custom(nn.Sequential):
    def forward(self, x):
        return 2 * super().forward(x)


def _call(*after, optimizer=optim.SGD, options=None, outputs=1, container=nn.Sequential, **changes):
    torch.manual_seed(0)
    model = container(nn.Linear(1, outputs), *after)
    return {
        "model": model,
        "optimizer": optimizer(model.parameters(), lr=0.1, **(options or {})),
        "loss_fn": nn.MSELoss(),
        "X": torch.ones(3, 1),
        "y": torch.zeros(3, outputs),
        "epochs": 1,
    } | changes


def _after(change, **keywords):
    call = _call(**keywords)
    change(call)
    return call


def _in_groups(**second):
    call = _call(nn.Linear(1, 1))
    groups = [{"params": call["model"][0].parameters()}, {"params": call["model"][1].parameters(), **second}]
    return call | {"optimizer": optim.SGD(groups, lr=0.1)}


def _step(call):
    trained(**call, batch=3)


def _scheduled(kind, *settings):
    return _after(lambda call: call.update(scheduler=kind(call["optimizer"], *settings)))


def _loaded(**options):
    return _call(X=DataLoader(TensorDataset(torch.ones(3, 1), torch.ones(3, 1)), 2, **options), y=None)


def refused():
    """Calls that have no match, by words that the refusal must hold."""
    twice = nn.Linear(1, 1)
    classes = {"outputs": 2, "loss_fn": nn.CrossEntropyLoss()}
    return {
        "model[1], Dropout": _call(nn.Dropout()),
        "model[1][0], BatchNorm1d": _call(nn.Sequential(nn.BatchNorm1d(1)), nn.ReLU()),
        "ReLU6": _call(nn.ReLU6()),
        "negative_slope=0.2": _call(nn.LeakyReLU(0.2)),
        "approximate='tanh'": _call(nn.GELU("tanh")),
        "dim=0": _call(nn.Softmax(0), outputs=2),
        "straight after a Linear": _call(nn.ReLU(), nn.Tanh()),
        "follows a softmax": _call(nn.Softmax(1), nn.Linear(2, 2), outputs=2),
        "Custom: its forward": _call(container=Custom),
        "shares its parameters": _call(twice, twice),
        "LazyLinear: it has a hook": _call(nn.LazyLinear(1)),
        "parametrization": _call(nn.utils.parametrizations.weight_norm(nn.Linear(1, 1))),
        "hook on its parameters": _after(lambda call: call["model"][0].bias.register_hook(abs)),
        "torch.bfloat16": _after(lambda call: call["model"].bfloat16()),
        "amsgrad": _call(optimizer=optim.Adam, options={"amsgrad": True}),
        "maximize": _call(options={"maximize": True}),
        "centered": _call(optimizer=optim.RMSprop, options={"centered": True}),
        "lr_decay": _call(optimizer=optim.Adagrad, options={"lr_decay": 0.1}),
        "NAdam": _call(optimizer=optim.NAdam),
        "different lr: 0.1 and 0.5": _in_groups(lr=0.5),
        "different weight_decay": _in_groups(weight_decay=0.5),
        "Adam: it already has state": _after(_step, optimizer=optim.Adam),
        "SGD: it already has state": _after(_step, options={"momentum": 0.9}),
        "not this model's": _call() | {"optimizer": _call()["optimizer"]},
        "trains nothing": _after(lambda call: call["model"].requires_grad_(False)),
        "CosineAnnealingLR": _scheduled(optim.lr_scheduler.CosineAnnealingLR, 5),
        "scheduler=": _scheduled(optim.lr_scheduler.StepLR, 5) | {"scheduler": None},
        "L1Loss": _call(loss_fn=nn.L1Loss()),
        "reduction='none'": _call(loss_fn=nn.MSELoss(reduction="none")),
        "class weights (weight)": _call(outputs=2, loss_fn=nn.CrossEntropyLoss(torch.ones(2))),
        "(pos_weight)": _call(loss_fn=nn.BCEWithLogitsLoss(pos_weight=torch.ones(1))),
        "applies softmax itself": _call(nn.Softmax(1), **classes),
        "applies the sigmoid itself": _call(nn.Sigmoid(), loss_fn=nn.BCEWithLogitsLoss()),
        "only after LogSoftmax": _call(nn.Softmax(1), outputs=2, loss_fn=nn.NLLLoss()),
        "averages over the 2 outputs": _call(outputs=2, loss_fn=nn.BCEWithLogitsLoss()),
        "every output with every target": _call(y=torch.zeros(3)),
        "ignore_index": _call(**classes, y=torch.tensor([0, 1, -100])),
        "y holds 2": _call(**classes, y=torch.tensor([1, 2, 1])),
        "X has the shape (3, 2)": _call(X=torch.ones(3, 2)),
        "shuffle=True": _loaded(shuffle=True),
        "drop_last": _loaded(drop_last=True),
        "collate_fn": _loaded(collate_fn=list),
    }
