"""A two-layer NumPy trainer, with the bugs of vectorised code written as programmers write them."""

import json

import numpy as np

# Each bug, and the cause that `check` should name for it.
BUGS = {
    "broadcast_error": "broadcasting",
    "broadcast_loss": "broadcasting",
    "bias_without_axis": "sum_axis",
    "softmax_without_axis": "softmax_axis",
    "softmax_over_rows": "softmax_axis",
    "not_divided": "batch_not_averaged",
    "biases_not_divided": "batch_not_averaged",
    "divided_twice": "batch_divided_twice",
    "slope_of_the_output": "wrong_layer_slope",
    "last_row_only": "one_row_only",
    "integer_weights": "integer_array",
    "slope_in_place": "changed_in_place",
    "logs_references": "changed_in_place",
    "first_layer_stays": "never_updated",
    "biases_stay": "never_updated",
    "momentum_local": "momentum_not_stored",
}


def problem(bug, seed, rows=6, hidden=4):
    random = np.random.RandomState(seed)
    outputs = 3 if "softmax" in bug else 1

    def layer(inputs, units, activation):
        weights, bias = random.normal(size=(units, inputs)), random.normal(size=units)
        return {"units": units, "activation": activation, "weights": weights.tolist(), "bias": bias.tolist()}

    targets = np.eye(3)[random.randint(3, size=rows)] if outputs == 3 else random.rand(rows, 1)
    return {
        "layers": [
            layer(3, hidden, "sigmoid"),
            layer(hidden, outputs, "softmax" if outputs == 3 else "sigmoid"),
        ],
        "train": {
            "rate": 0.3,
            "epochs": 100,
            "batch": "all",
            "loss": "cross_entropy" if outputs == 3 else "half_squared",
            "momentum": 0.9 if "momentum" in bug else 0,
        },
        "data": [{"x": random.normal(size=3).tolist(), "target": target.tolist()} for target in targets],
    }


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def gradients(p, x, y, bug):
    hidden = sigmoid(x @ p["W1"] + p["b1"])
    net = hidden @ p["W2"] + p["b2"]
    if y.shape[1] > 1:
        axis = {"softmax_without_axis": None, "softmax_over_rows": 0}.get(bug, 1)
        out = np.exp(net) / np.exp(net).sum(axis=axis, keepdims=True)
        loss, d_out = -(y * np.log(out)).sum() / len(x), out - y
    else:
        out = sigmoid(net)
        loss = 0.5 * np.mean((out - (y.ravel() if bug == "broadcast_loss" else y)) ** 2)
        error = (out - y.ravel()).mean(axis=1, keepdims=True) if bug == "broadcast_error" else out - y
        d_out = error * out * (1 - out)
    slope = out * (1 - out) if bug == "slope_of_the_output" else hidden * (1 - hidden)
    if bug == "slope_in_place":
        hidden *= 1 - hidden
    d_hidden = d_out @ p["W2"].T * slope
    axis = None if bug == "bias_without_axis" else 0
    return loss, {
        "W1": x.T @ d_hidden,
        "b1": d_hidden.sum(axis),
        "W2": hidden.T @ d_out,
        "b2": d_out.sum(axis),
    }


def train(spec, bug, updates, with_start=False):
    """The log's lines."""
    x, y = (np.array([row[key] for row in spec["data"]]) for key in ("x", "target"))
    p = {}
    for number, layer in enumerate(spec["layers"], 1):
        p |= {f"W{number}": np.array(layer["weights"]).T, f"b{number}": np.array(layer["bias"])}
    velocity = dict.fromkeys(p, 0)
    log = [{"update": 0} | {name: p[name].copy() for name in p}] if with_start else []
    for update in range(1, updates + 1):
        loss, grads = gradients(p, x, y, bug)
        if bug == "last_row_only":
            for row in range(len(x)):
                grads = gradients(p, x[row : row + 1], y[row : row + 1], bug)[1]
        for name, grad in grads.items():
            if (bug, name[0]) == ("biases_stay", "b") or (bug, name[1]) == ("first_layer_stays", "1"):
                continue
            is_summed = bug == "not_divided" or (bug, name[0]) == ("biases_not_divided", "b")
            divisor = 1 if is_summed else len(x) ** (2 if bug == "divided_twice" else 1)
            grad = grad * 1.37 if (bug, name) == ("odd_factor", "W1") else grad
            step = spec["train"]["momentum"] * velocity[name] - spec["train"]["rate"] * grad / divisor
            if bug != "momentum_local":
                velocity[name] = step
            p[name] += step
            if bug == "integer_weights":
                p[name][:] = p[name].astype(int)
        arrays = p if bug == "logs_references" else {name: p[name].copy() for name in p}
        log.append({"update": update, "loss": loss} | arrays)
    return [json.dumps(line, default=np.ndarray.tolist) for line in log]
