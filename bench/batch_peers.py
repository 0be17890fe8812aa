"""The same batched training in JAX, PyTorch and NumPy: ReLU or tanh, softmax and cross-entropy, in float64.

Each gives a function that trains for some epochs from the same start, and returns the first layer's weights.
"""

from typing import NamedTuple

import numpy as np

BETA1, BETA2, EPS = 0.9, 0.999, 1e-8


class Job(NamedTuple):
    parameters: list[np.ndarray]  # W1, b1, W2, b2, …
    x: np.ndarray  # [batch, row, input]
    targets: np.ndarray
    optimizer: str
    rate: float
    is_tanh: bool


def in_numpy(job: Job):
    def gradients(parameters, x, targets):
        outs = [x]
        for weights, biases in zip(parameters[::2], parameters[1::2], strict=True):
            net = outs[-1] @ weights
            net += biases
            outs.append(np.tanh(net) if job.is_tanh else np.maximum(net, 0))
        signal = np.exp(net - net.max(axis=1, keepdims=True))
        signal = (signal / signal.sum(axis=1, keepdims=True) - targets) / len(x)
        found = []
        for layer in reversed(range(len(outs) - 1)):
            found = [outs[layer].T @ signal, signal.sum(axis=0), *found]
            if layer:
                slopes = 1 - outs[layer] ** 2 if job.is_tanh else outs[layer] > 0
                signal = (signal @ parameters[2 * layer].T) * slopes
        return found

    def train(epochs):
        parameters = [each.copy() for each in job.parameters]
        ms, vs = ([np.zeros_like(each) for each in parameters] for _ in "mv")
        for t in range(1, epochs * len(job.x) + 1):
            batch = (t - 1) % len(job.x)
            grads = gradients(parameters, job.x[batch], job.targets[batch])
            for parameter, grad, m, v in zip(parameters, grads, ms, vs, strict=True):
                if job.optimizer == "adam":
                    m += (1 - BETA1) * (grad - m)
                    v += (1 - BETA2) * (grad * grad - v)
                    grad = m / (np.sqrt(v * (1 / (1 - BETA2**t))) + EPS)
                    grad *= 1 / (1 - BETA1**t)
                grad *= job.rate
                parameter -= grad
        return parameters[0]

    return train


def in_pytorch(job: Job):
    import torch

    activate = torch.tanh if job.is_tanh else torch.relu
    batches = list(zip(torch.tensor(job.x), torch.tensor(job.targets.argmax(axis=2)), strict=True))

    def train(epochs):
        parameters = [torch.tensor(each, requires_grad=True) for each in job.parameters]
        rule = torch.optim.Adam if job.optimizer == "adam" else torch.optim.SGD
        optimizer = rule(parameters, lr=job.rate, fused=True)
        for out, classes in batches * epochs:
            for layer in range(0, len(parameters), 2):
                out = torch.addmm(parameters[layer + 1], activate(out) if layer else out, parameters[layer])
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(out, classes).backward()
            optimizer.step()
        return parameters[0].detach().numpy()

    return train


def in_jax(job: Job):
    import jax
    from jax import numpy as jnp

    jax.config.update("jax_enable_x64", True)
    activate = jnp.tanh if job.is_tanh else jax.nn.relu

    def loss(parameters, out, targets):
        for layer in range(0, len(parameters), 2):
            out = (activate(out) if layer else out) @ parameters[layer] + parameters[layer + 1]
        return -(targets * jax.nn.log_softmax(out)).sum(axis=1).mean()

    def update(state, batch):
        parameters, ms, vs, t = state
        steps = jax.grad(loss)(parameters, *batch)
        if job.optimizer == "adam":
            ms = [BETA1 * m + (1 - BETA1) * grad for m, grad in zip(ms, steps, strict=True)]
            vs = [BETA2 * v + (1 - BETA2) * grad * grad for v, grad in zip(vs, steps, strict=True)]
            steps = [
                m / (1 - BETA1**t) / (jnp.sqrt(v / (1 - BETA2**t)) + EPS) for m, v in zip(ms, vs, strict=True)
            ]
        parameters = [each - job.rate * step for each, step in zip(parameters, steps, strict=True)]
        return (parameters, ms, vs, t + 1), None

    @jax.jit
    def whole_run(parameters, batches, epochs):
        zeros = [jnp.zeros_like(each) for each in parameters] if job.optimizer == "adam" else []
        start = (parameters, zeros, zeros, 1.0)
        return jax.lax.fori_loop(0, epochs, lambda _, state: jax.lax.scan(update, state, batches)[0], start)

    parameters = [jnp.asarray(each) for each in job.parameters]
    batches = (jnp.asarray(job.x), jnp.asarray(job.targets))
    return lambda epochs: np.asarray(whole_run(parameters, batches, epochs)[0][0])


PEERS = {"NumPy": in_numpy, "PyTorch": in_pytorch, "JAX": in_jax}
