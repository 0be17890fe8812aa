"""An independent trainer: nested lists and plain loops, written from the formulas in the docs.

It shares no code with deltastep. With `bugs` it makes the mistakes that students make, each coded the way a
student would code it; with `real` it computes in another precision, or rounds as a person does.
"""

import math

SOFTPLUS_IS_LINEAR_ABOVE = 20  # as in PyTorch


def normal_share(z):
    return 0.5 * math.erfc(-z / math.sqrt(2))


def activation(name, nets):
    if name == "softmax":
        powers = [math.exp(net - max(nets)) for net in nets]
        return [power / sum(powers) for power in powers]
    function = {
        "linear": lambda z: z,
        "sigmoid": lambda z: 0.5 * (1 + math.tanh(z / 2)),
        "tanh": math.tanh,
        "relu": lambda z: max(z, 0.0),
        "leaky_relu": lambda z: max(z, 0.01 * z),
        "softplus": lambda z: z if z > SOFTPLUS_IS_LINEAR_ABOVE else math.log1p(math.exp(z)),
        "elu": lambda z: z if z > 0 else math.expm1(z),
        "gelu": lambda z: z * normal_share(z),
        "step": lambda z: float(z >= -1e-12),
        "sign": lambda z: 1.0 if z >= -1e-12 else -1.0,
    }[name]
    return [function(net) for net in nets]


def shortcut(name, out):
    slopes = {"sigmoid": out * (1 - out), "tanh": 1 - out * out, "relu": float(out > 0)}
    return (slopes | {"leaky_relu": 1.0 if out > 0 else 0.01}).get(name, 1.0)


SLOPES_FROM_NET = {
    "softplus": lambda z: 1.0 if z > SOFTPLUS_IS_LINEAR_ABOVE else math.exp(z) / (1 + math.exp(z)),
    "elu": lambda z: 1.0 if z > 0 else math.exp(z),
    "gelu": lambda z: normal_share(z) + z * math.exp(-z * z / 2) / math.sqrt(2 * math.pi),
}


class Textbook:
    def __init__(self, spec, bugs=(), real=float):
        self.spec, self.train, self.bugs, self.real = spec["layers"], spec["train"], set(bugs), real
        self.rows = [
            (row["x"], row["target"] if isinstance(row["target"], list) else [row["target"]])
            for row in spec["data"]
        ]
        self.kinds = [layer.get("activation", "linear") for layer in self.spec]
        self.gains = [layer.get("gain", 1) for layer in self.spec]
        self.optimizer = self.train.get("optimizer", "sgd")
        self.decay = self.train.get("decay", 0.01 if self.optimizer == "adamw" else 0)
        self.updates_done = 0
        self.state = {}  # m_P and v_P
        self.values, self.w, self.b, self.units = {}, [], [], []
        for layer in self.spec:
            first = sum(map(len, self.units))
            is_last = layer is self.spec[-1]
            self.units.append(
                [f"o{j + 1}" if is_last else f"h{first + j + 1}" for j in range(layer["units"])]
            )
            self.w.append(
                [[self.add(f"w{len(self.values) + 1}", w) for w in row] for row in layer["weights"]]
            )
        self.weight_names = list(self.values)
        starts = [layer.get("threshold", layer.get("bias", 0)) for layer in self.spec]
        counts = [
            0 if start == "none" else 1 if layer.get("shared_bias") else layer["units"]
            for start, layer in zip(starts, self.spec, strict=True)
        ]
        for k, (layer, start) in enumerate(zip(self.spec, starts, strict=True)):
            letter, names = "theta" if "threshold" in layer else "b", []
            for j, unit in enumerate(self.units[k] if start != "none" else []):
                name = (
                    letter
                    if sum(counts) == 1
                    else f"{letter}{k + 1}"
                    if layer.get("shared_bias")
                    else f"{letter}_{unit}"
                )
                names.append(self.add(name, start[j] if isinstance(start, list) else start))
            self.b.append(names)
        self.deltas, self.grads = dict.fromkeys(self.values, 0.0), dict.fromkeys(self.values, 0.0)

    def add(self, name, value):
        self.values[name] = self.real(value)
        return name

    def forward(self, x):
        r, nets, outs = self.real, [], [[self.real(value) for value in x]]
        for k, kind in enumerate(self.kinds):
            nets.append([])
            for j, names in enumerate(self.w[k]):
                net = 0.0
                for name, value in zip(names, outs[-1], strict=True):
                    net = r(net + r(self.values[name] * value))
                if self.b[k] and "no_bias" not in self.bugs:
                    net = r(net + self.values[self.b[k][j]] * (-1 if "threshold" in self.spec[k] else 1))
                nets[-1].append(net)
            outs.append([r(out) for out in activation(kind, [self.gains[k] * net for net in nets[-1]])])
        return nets, outs

    def loss(self, rows):
        total, name = 0.0, self.train.get("loss", "half_squared")
        for x, targets in rows:
            for t, out in zip(targets, self.forward(x)[1][-1], strict=True):
                if name != "cross_entropy":
                    total += self.real(
                        (t - out) ** 2 * {"half_squared": 0.5, "squared": 1}.get(name, 1 / len(targets))
                    )
                else:
                    total -= t * math.log(out) + (
                        (1 - t) * math.log(1 - out) if self.kinds[-1] == "sigmoid" else 0
                    )
        return self.real(total / (len(rows) if self.train.get("reduce", "mean") == "mean" else 1))

    def slope(self, k, net, out):
        kind, is_last = self.kinds[k], k == len(self.kinds) - 1
        if ("no_output_slope" if is_last else "no_hidden_slope") in self.bugs:
            return 1.0
        if kind in SLOPES_FROM_NET:
            return self.real(SLOPES_FROM_NET[kind](self.gains[k] * net))
        if "activation_twice" in self.bugs:
            out = activation(kind, [out])[0]
        if "wrong_slope" in self.bugs:
            kind = "sigmoid" if self.kinds[-1] == "tanh" else "tanh"
        return self.real(shortcut(kind, net if "slope_from_net" in self.bugs else out))

    def gradients(self, x, targets, log):
        r, (nets, outs), loss = self.real, self.forward(x), self.train.get("loss", "half_squared")
        scale = (
            {"squared": 2, "mean_squared": 2 / len(targets)}.get(loss, 1)
            if self.kinds[-1] not in ("step", "sign")
            else 1
        )
        errors = [r(t - out) for t, out in zip(targets, outs[-1], strict=True)]
        log |= {f"error_{unit}": error for unit, error in zip(self.units[-1], errors, strict=True)}
        back, grads = [scale * error for error in errors], dict.fromkeys(self.values, 0.0)
        for k in reversed(range(len(self.kinds))):
            out, below, is_last = outs[k + 1], outs[k], k == len(self.kinds) - 1
            units = range(len(out))
            if self.kinds[k] == "softmax":  # through the whole Jacobian
                pull = [t / o for t, o in zip(targets, out, strict=True)] if loss == "cross_entropy" else back
                signal = [r(sum(pull[i] * out[i] * ((i == j) - out[j]) for i in units)) for j in units]
            elif is_last and loss == "cross_entropy":
                signal = back
            else:
                signal = [r(back[j] * self.slope(k, nets[k][j], out[j])) for j in units]
            if self.kinds[k] not in ("step", "sign"):
                signal = [self.gains[k] * each for each in signal]
            for j, unit in enumerate(self.units[k]):
                log |= {f"net_{unit}": nets[k][j], f"out_{unit}": out[j], f"signal_{unit}": signal[j]}
                for i, name in enumerate(self.w[k][j]):
                    is_swapped = "gradient_transposed" in self.bugs and len(below) == len(out)
                    factor = 1 if "no_input_factor" in self.bugs else below[j if is_swapped else i]
                    grads[name] = r(-signal[i if is_swapped else j] * factor)
                if self.b[k]:
                    grads[self.b[k][j]] += signal[j] * (1 if "threshold" in self.spec[k] else -1)
            sent, back = back if "raw_error" in self.bugs else signal, [0.0] * len(below)
            for i in range(len(below) if k else 0):
                for j in units:
                    name = (
                        self.w[k][i][j]
                        if "weights_not_transposed" in self.bugs and len(below) == len(out)
                        else self.w[k][j][i]
                    )
                    weight = self.values[name] + (
                        self.delta(name, grads[name]) if "updated_weights" in self.bugs else 0
                    )
                    back[i] = r(sent[j] * weight) + (0 if "one_path" in self.bugs else back[i])
        return grads

    def rate(self):
        schedule = self.train.get("schedule", {"every": 1, "times": 1})
        epochs_done = self.updates_done // len(self.batches())
        return self.real(self.train["rate"] * schedule["times"] ** (epochs_done // schedule["every"]))

    def decay_of(self, name):
        is_decayed = name in self.weight_names or self.train.get("decay_biases")
        return self.decay * self.values[name] if is_decayed else 0.0

    def penalty_gradient(self, name):
        """AdamW keeps its decay out of the gradient."""
        gradient = 0.0 if self.optimizer == "adamw" else self.decay_of(name)
        if name in self.weight_names and self.values[name] != 0:
            gradient += math.copysign(self.train.get("l1", 0), self.values[name])
        return gradient

    def accumulate(self, key, kept, added):
        self.state[key] = self.real(kept * self.state.get(key, 0.0) + added)
        return self.state[key]

    def direction(self, name, grad):
        """What PyTorch's optimisers multiply by −rate. It advances their state."""
        train = self.train
        momentum = train.get("momentum", 0)
        if self.optimizer == "sgd":
            if momentum == 0:
                return grad
            dampening = train.get("dampening", 0) if self.updates_done else 0
            return self.accumulate(f"m_{name}", momentum, (1 - dampening) * grad)
        if self.optimizer == "nesterov":
            return grad + momentum * self.accumulate(f"m_{name}", momentum, grad)
        if self.optimizer == "adagrad":
            return grad / (math.sqrt(self.accumulate(f"v_{name}", 1, grad * grad)) + train.get("eps", 1e-10))
        eps = train.get("eps", 1e-8)
        if self.optimizer == "rmsprop":
            alpha = train.get("alpha", 0.99)
            scaled = grad / (math.sqrt(self.accumulate(f"v_{name}", alpha, (1 - alpha) * grad * grad)) + eps)
            return self.accumulate(f"m_{name}", momentum, scaled) if momentum else scaled
        beta1, beta2 = train.get("betas", (0.9, 0.999))
        mean = self.accumulate(f"m_{name}", beta1, (1 - beta1) * grad)
        square = self.accumulate(f"v_{name}", beta2, (1 - beta2) * grad * grad)
        if "no_bias_correction" not in self.bugs:
            mean /= 1 - beta1 ** (self.updates_done + 1)
            square /= 1 - beta2 ** (self.updates_done + 1)
        shrinking = {"adam": 0.0, "adamw": self.decay_of(name)}[self.optimizer]
        return mean / (math.sqrt(square) + eps) + shrinking

    def delta(self, name, grad):
        train, freeze = self.train, self.train.get("freeze", [])
        if name in freeze or ("biases" in freeze and name not in self.weight_names):
            return 0.0
        if self.optimizer != "sgd" or train.get("momentum_form") == "velocity":
            return self.real(-self.rate() * self.direction(name, grad))
        step = self.rate() * (1 - train.get("dampening", 0)) * grad
        return self.real(
            train.get("momentum", 0) * self.deltas[name] + (step if "sign_reversed" in self.bugs else -step)
        )

    def update(self, rows):
        log = {"loss": self.loss(rows)}
        each = [self.gradients(x, targets, log) for x, targets in rows]
        for name in self.values:
            if "error_recomputed" in self.bugs:
                each = [self.gradients(x, targets, {}) for x, targets in rows]
            grad = sum(grads[name] for grads in each) / (
                len(rows) if self.train.get("reduce", "mean") == "mean" else 1
            )
            grad += self.penalty_gradient(name)
            self.grads[name] = grad + self.grads[name] * ("gradient_not_reset" in self.bugs)
            layer = next((k for k, names in enumerate(self.b) if name in names), None)
            times = len(self.w[layer][0]) if "bias_in_loop" in self.bugs and layer is not None else 1
            self.deltas[name] = self.delta(name, self.grads[name]) * times
            self.values[name] = self.real(self.values[name] + self.deltas[name])
        log |= {f"grad_{name}": grad for name, grad in self.grads.items()}
        log |= {f"delta_{name}": delta for name, delta in self.deltas.items()}
        self.updates_done += 1
        return log | self.state | self.values | {"loss_after": self.loss(rows)}

    def batches(self):
        size = len(self.rows) if self.train.get("batch") == "all" else self.train.get("batch", 1)
        return [self.rows[first : first + size] for first in range(0, len(self.rows), size)]

    def run(self, updates):
        batches = self.batches()
        return [self.update(batches[done % len(batches)]) for done in range(updates)]
