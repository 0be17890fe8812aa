"""Each rule that turns a gradient into a step, beside the state that it keeps.

To add one: give it a code, its function, a branch in `descend`, and a declaration.
"""

from dataclasses import dataclass
from math import pow, sqrt
from typing import NamedTuple

from .memory import USUAL_TUNING, Memory, Network, Span, Tuning

SGD, VELOCITY, NESTEROV, ADAGRAD, RMSPROP, RMSPROP_MOMENTUM, ADAM, ADAMW = range(8)


class Formula(NamedTuple):
    """One calculation of a rule, as the screen shows it.

    It may use grad, w, rate, t (the update's number), the settings, the formulas before it, and previous_m,
    previous_v and previous_delta.
    """

    name: str
    title: str
    text: str


@dataclass(frozen=True)
class Optimizer:
    name: str
    code: int
    title: str
    formulas: tuple[Formula, ...]  # the last one gives the delta
    settings: tuple[str, ...] = ()  # its own keys under `train`
    usual_tuning: Tuning = USUAL_TUNING  # both as in PyTorch
    usual_decay: float = 0.0
    needs: tuple[str, ...] = ()  # settings that must not be 0
    only_with: tuple[str, object] | None = None  # a setting and its value, where a name has two rules
    has_own_decay: bool = False  # so that decay stays out of the gradient
    scales_steps: bool = False  # a step is about as large as the rate, whatever the gradient

    @property
    def state(self) -> tuple[str, ...]:
        """What it keeps for each weight, beside the delta."""
        return tuple(formula.name for formula in self.formulas if formula.name in ("m", "v"))


_ADAM = (
    Formula("m", "Mean gradient", "beta1 * previous_m + (1 - beta1) * grad"),
    Formula("v", "Mean squared gradient", "beta2 * previous_v + (1 - beta2) * grad**2"),
    Formula("m_hat", "Bias correction of m", "m / (1 - beta1**t)"),
    Formula("v_hat", "Bias correction of v", "v / (1 - beta2**t)"),
)
_RMS = Formula("v", "Mean squared gradient", "alpha * previous_v + (1 - alpha) * grad**2")
_VELOCITY = "grad if t == 1 or momentum == 0 else momentum * previous_m + (1 - dampening) * grad"


def _delta(text: str) -> Formula:
    return Formula("delta", "Step", text)


OPTIMIZERS = (
    Optimizer(
        "sgd",
        SGD,
        "gradient descent",
        (_delta("momentum * previous_delta - rate * (1 - dampening) * grad"),),
        ("momentum", "dampening", "momentum_form"),
        only_with=("momentum_form", "delta"),
    ),
    Optimizer(
        "sgd",
        VELOCITY,
        "PyTorch's form of momentum",
        (Formula("m", "Velocity", _VELOCITY), _delta("-rate * m")),
        ("momentum", "dampening", "momentum_form"),
    ),
    Optimizer(
        "nesterov",
        NESTEROV,
        "Nesterov's momentum",
        (Formula("m", "Velocity", "momentum * previous_m + grad"), _delta("-rate * (grad + momentum * m)")),
        ("momentum",),
        needs=("momentum",),
    ),
    Optimizer(
        "adagrad",
        ADAGRAD,
        "AdaGrad",
        (
            Formula("v", "Sum of squared gradients", "previous_v + grad**2"),
            _delta("-rate * grad / (sqrt(v) + eps)"),
        ),
        ("eps",),
        Tuning(eps=1e-10),
        scales_steps=True,
    ),
    Optimizer(
        "rmsprop",
        RMSPROP,
        "RMSProp",
        (_RMS, _delta("-rate * grad / (sqrt(v) + eps)")),
        ("alpha", "eps", "momentum"),
        only_with=("momentum", 0),
        scales_steps=True,
    ),
    Optimizer(
        "rmsprop",
        RMSPROP_MOMENTUM,
        "RMSProp with momentum",
        (
            _RMS,
            Formula("m", "Velocity", "momentum * previous_m + grad / (sqrt(v) + eps)"),
            _delta("-rate * m"),
        ),
        ("alpha", "eps", "momentum"),
        scales_steps=True,
    ),
    Optimizer(
        "adam",
        ADAM,
        "Adam",
        (*_ADAM, _delta("-rate * m_hat / (sqrt(v_hat) + eps)")),
        ("betas", "eps"),
        scales_steps=True,
    ),
    Optimizer(
        "adamw",
        ADAMW,
        "AdamW",
        (*_ADAM, _delta("-rate * m_hat / (sqrt(v_hat) + eps) - rate * decay * w")),
        ("betas", "eps"),
        usual_decay=0.01,
        has_own_decay=True,
        scales_steps=True,
    ),
)


def move(network: Network, memory: Memory, at: int, delta: float) -> None:
    """new w = w + Δw, unless the weight is frozen."""
    memory.delta[at] = delta if network.free[at] else 0.0
    memory.weight[at] += memory.delta[at]


def sgd(network: Network, memory: Memory, span: Span, rate: float) -> None:
    """Δw = −rate × grad. Momentum keeps a share of the previous Δw."""
    momentum = network.settings.momentum
    damped_rate = rate * (1.0 - network.settings.dampening)
    for at in range(span.first_weight, span.end_weight):
        move(network, memory, at, momentum * memory.delta[at] - damped_rate * memory.grad[at])


def velocity(network: Network, memory: Memory, span: Span, rate: float, t: int) -> None:
    """The same, but m adds up gradients, so that a new rate acts on all of it at once."""
    momentum = network.settings.momentum
    dampening = 0.0 if t == 1 or momentum == 0.0 else network.settings.dampening
    for at in range(span.first_weight, span.end_weight):
        memory.m[at] = momentum * memory.m[at] + (1.0 - dampening) * memory.grad[at]
        move(network, memory, at, -rate * memory.m[at])


def nesterov(network: Network, memory: Memory, span: Span, rate: float) -> None:
    momentum = network.settings.momentum
    for at in range(span.first_weight, span.end_weight):
        memory.m[at] = momentum * memory.m[at] + memory.grad[at]
        move(network, memory, at, -rate * (memory.grad[at] + momentum * memory.m[at]))


def adagrad(network: Network, memory: Memory, span: Span, rate: float) -> None:
    for at in range(span.first_weight, span.end_weight):
        grad = memory.grad[at]
        memory.v[at] += grad * grad
        move(network, memory, at, -rate * grad / (sqrt(memory.v[at]) + network.settings.tuning.eps))


def rmsprop(network: Network, memory: Memory, span: Span, rate: float, has_momentum: bool) -> None:
    settings = network.settings
    tuning = settings.tuning
    for at in range(span.first_weight, span.end_weight):
        grad = memory.grad[at]
        memory.v[at] = tuning.alpha * memory.v[at] + (1.0 - tuning.alpha) * grad * grad
        scaled = grad / (sqrt(memory.v[at]) + tuning.eps)
        if has_momentum:
            memory.m[at] = settings.momentum * memory.m[at] + scaled
            scaled = memory.m[at]
        move(network, memory, at, -rate * scaled)


def adam(network: Network, memory: Memory, span: Span, rate: float, t: int, decay: float) -> None:
    """m and v start at 0, and so are too small at first. The bias correction makes up for that."""
    settings = network.settings
    tuning = settings.tuning
    m_correction = 1.0 - pow(tuning.beta1, float(t))
    v_correction = 1.0 - pow(tuning.beta2, float(t))
    for at in range(span.first_weight, span.end_weight):
        grad = memory.grad[at]
        memory.m[at] = tuning.beta1 * memory.m[at] + (1.0 - tuning.beta1) * grad
        memory.v[at] = tuning.beta2 * memory.v[at] + (1.0 - tuning.beta2) * grad * grad
        m_hat = memory.m[at] / m_correction
        v_hat = memory.v[at] / v_correction
        delta = -rate * m_hat / (sqrt(v_hat) + tuning.eps)
        if decay != 0.0 and is_decayed(network, at):
            delta -= rate * decay * memory.weight[at]
        move(network, memory, at, delta)


def add_penalties(network: Network, memory: Memory, span: Span) -> None:
    """grad += decay × w + l1 × sign(w). AdamW takes its decay from the weight directly."""
    settings = network.settings
    if settings.decay != 0.0 and settings.optimizer != ADAMW:
        for at in range(span.first_weight, span.end_weight):
            with_decay = memory.grad[at] + settings.decay * memory.weight[at]
            memory.grad[at] = with_decay if is_decayed(network, at) else memory.grad[at]
    if settings.l1 != 0.0:
        for at in range(span.first_weight, span.end_weight):
            if memory.weight[at] != 0.0 and not network.is_bias[at]:
                memory.grad[at] += settings.l1 if memory.weight[at] > 0.0 else -settings.l1


def is_decayed(network: Network, at: int) -> bool:
    is_weight = not network.is_bias[at]
    return is_weight | network.settings.decays_biases  # `or` is a branch, which would not vectorise


def scheduled_rate(network: Network, epoch: int) -> float:
    settings = network.settings
    if settings.schedule_every == 0:
        return settings.rate
    return settings.rate * pow(settings.schedule_times, float((epoch - 1) // settings.schedule_every))


def descend(network: Network, memory: Memory, span: Span, rate: float, t: int) -> None:
    """Update number t, from the gradients."""
    optimizer = network.settings.optimizer
    if optimizer == SGD:
        sgd(network, memory, span, rate)
    elif optimizer == VELOCITY:
        velocity(network, memory, span, rate, t)
    elif optimizer == NESTEROV:
        nesterov(network, memory, span, rate)
    elif optimizer == ADAGRAD:
        adagrad(network, memory, span, rate)
    elif optimizer == RMSPROP:
        rmsprop(network, memory, span, rate, False)
    elif optimizer == RMSPROP_MOMENTUM:
        rmsprop(network, memory, span, rate, True)
    elif optimizer == ADAM:
        adam(network, memory, span, rate, t, 0.0)
    elif optimizer == ADAMW:
        adam(network, memory, span, rate, t, network.settings.decay)
