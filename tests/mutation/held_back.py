"""A trainer made of functions: a column for each sample, and W[unit, input].

It is held back: measure on it, but do not tune `check` to its results.
"""

from types import SimpleNamespace

import numpy as np

ROW_FOR_EACH_UNIT = True


def affine(W, A, b):
    return np.dot(W, A) + b  # site: all forward


def squash(Z, name):
    if name == "relu":
        return np.where(Z > 0, Z, 0)  # site: all forward
    if name == "tanh":
        return np.tanh(Z)  # site: all forward
    if name == "sigmoid":
        return 1.0 / (1.0 + np.exp(-Z))  # site: all forward
    if name == "softmax":
        powers = np.exp(Z - Z.max(axis=0))  # site: last forward
        return powers / powers.sum(axis=0)  # site: last forward
    return Z


def squash_backward(dA, Z, name):
    if name == "relu":
        return np.where(Z > 0, dA, 0)  # site: all signal
    if name == "tanh":
        return dA * (1.0 - np.square(np.tanh(Z)))  # site: all signal
    if name == "sigmoid":
        S = 1.0 / (1.0 + np.exp(-Z))  # site: all signal
        return dA * S * (1.0 - S)  # site: all signal
    return dA


def forward(first, middle, last, X, problem):
    first.X = X
    first.Z = affine(first.W, first.X, first.b)  # site: 1 forward
    first.A = squash(first.Z, problem.hidden)  # site: 1 forward
    last.X = first.A
    if middle:
        middle.X = first.A
        middle.Z = affine(middle.W, middle.X, middle.b)  # site: 2 forward
        middle.A = squash(middle.Z, problem.hidden)  # site: 2 forward
        last.X = middle.A
    last.Z = np.dot(last.W, last.X) + last.b  # site: last forward
    last.A = squash(last.Z, problem.output)  # site: last forward


def cost(A, Y, problem):
    if problem.output == "softmax":
        terms = -Y * np.log(A)  # site: all loss
    elif problem.loss == "cross_entropy":
        terms = -np.log(np.where(Y > 0.5, A, 1.0 - A))  # site: all loss
    else:
        terms = np.square(Y - A)  # site: all loss
    if problem.loss == "half_squared":
        terms = terms / 2  # site: all loss
    if problem.loss == "mean_squared":
        terms = terms / Y.shape[0]  # site: all loss
    if problem.reduce == "mean":
        return terms.sum(axis=0).mean()  # site: all loss
    return terms.sum()  # site: all loss


def cost_backward(A, Z, Y, problem):
    if problem.loss == "cross_entropy":
        return A - Y  # site: last signal
    if problem.loss == "half_squared":
        dA = -(Y - A)  # site: last signal
    elif problem.loss == "squared":
        dA = -2 * (Y - A)  # site: last signal
    else:
        dA = -2 * (Y - A) / Y.shape[0]  # site: last signal
    return squash_backward(dA, Z, problem.output)  # site: last signal


def backward(first, middle, last, Y, problem):
    m = Y.shape[1] if problem.reduce == "mean" else 1
    dZ = cost_backward(last.A, last.Z, Y, problem)  # site: last signal
    last.dW = np.dot(dZ, last.X.T) / m  # site: last weights
    last.db = dZ.sum(axis=1, keepdims=True) / m  # site: last biases
    if middle:
        dA = np.dot(last.W.T, dZ)  # site: 2 signal
        dZ = squash_backward(dA, middle.Z, problem.hidden)  # site: 2 signal
        middle.dW = np.dot(dZ, middle.X.T) / m  # site: 2 weights
        middle.db = dZ.sum(axis=1, keepdims=True) / m  # site: 2 biases
        dA = np.dot(middle.W.T, dZ)  # site: 1 signal
    else:
        dA = np.dot(last.W.T, dZ)  # site: 1 signal
    dZ = squash_backward(dA, first.Z, problem.hidden)  # site: 1 signal
    first.dW = np.dot(dZ, first.X.T) / m  # site: 1 weights
    first.db = dZ.sum(axis=1, keepdims=True) / m  # site: 1 biases


def descend(parameter, gradient, velocity, rate, beta):
    velocity *= beta  # site: all step
    velocity += gradient  # site: all step
    parameter -= rate * velocity  # site: all step


def update(layer, rate, beta, penalty):
    if penalty:
        layer.dW = layer.dW + penalty * layer.W  # site: all weights
    descend(layer.W, layer.dW, layer.vW, rate, beta)  # site: all weights
    descend(layer.b, layer.db, layer.vb, rate, beta)  # site: all biases


def new_layer(weights, biases, dtype):
    W = np.array(weights, dtype)
    b = np.array(biases, dtype).reshape(-1, 1)
    return SimpleNamespace(W=W, b=b, vW=np.zeros_like(W), vb=np.zeros_like(b))


def train(problem, dtype):
    layers = [new_layer(*start, dtype) for start in zip(problem.weights, problem.biases, strict=True)]
    middle = layers[1] if len(layers) == 3 else None
    inputs = np.array(problem.inputs, dtype).T
    targets = np.array(problem.targets, dtype).T
    cuts = range(problem.batch, inputs.shape[1], problem.batch)
    batches = list(zip(np.hsplit(inputs, cuts), np.hsplit(targets, cuts), strict=True))
    while True:
        for X, Y in batches:
            forward(layers[0], middle, layers[-1], X, problem)
            loss = cost(layers[-1].A, Y, problem)
            backward(layers[0], middle, layers[-1], Y, problem)
            for layer in layers:
                update(layer, problem.rate, problem.momentum, problem.decay)
            yield loss, [(layer.W, layer.b, layer.dW, layer.db, layer.Z, layer.A) for layer in layers]
