"""A flat trainer: a row for each sample, W[input, unit], and every layer written out.

A `site:` comment marks a statement that may be mutated; mutator.py explains it.
"""

from itertools import cycle

import numpy as np

ROW_FOR_EACH_UNIT = False


def activate(kind, z):
    if kind == "sigmoid":
        return 1 / (1 + np.exp(-z))  # site: all forward
    if kind == "tanh":
        return np.tanh(z)  # site: all forward
    return np.maximum(z, 0)  # site: all forward


def slope(kind, a):
    if kind == "sigmoid":
        return a * (1 - a)  # site: all signal
    if kind == "tanh":
        return 1 - a**2  # site: all signal
    return a > 0  # site: all signal


def predict(kind, z):
    if kind == "sigmoid":
        return 1 / (1 + np.exp(-z))  # site: last forward
    if kind == "softmax":
        e = np.exp(z - np.max(z, axis=1, keepdims=True))  # site: last forward
        return e / np.sum(e, axis=1, keepdims=True)  # site: last forward
    return z


def total_loss(problem, out, y):
    if problem.loss == "half_squared":
        return 0.5 * np.sum((out - y) ** 2)  # site: all loss
    if problem.loss == "squared":
        return np.sum((out - y) ** 2)  # site: all loss
    if problem.loss == "mean_squared":
        return np.sum(np.mean((out - y) ** 2, axis=1))  # site: all loss
    if problem.output == "softmax":
        return -np.sum(y * np.log(out))  # site: all loss
    return -np.sum(y * np.log(out) + (1 - y) * np.log(1 - out))  # site: all loss


def output_delta(problem, out, y):
    delta = out - y  # site: last signal
    if problem.loss == "squared":
        delta = 2 * delta  # site: last signal
    if problem.loss == "mean_squared":
        delta = 2 * delta / y.shape[1]  # site: last signal
    if problem.output == "sigmoid" and problem.loss != "cross_entropy":
        delta = delta * out * (1 - out)  # site: last signal
    return delta


def batches(problem, dtype):
    X = np.array(problem.inputs, dtype)
    Y = np.array(problem.targets, dtype)
    for start in cycle(range(0, len(X), problem.batch)):
        yield X[start : start + problem.batch], Y[start : start + problem.batch]


def train_two_layers(problem, dtype):
    W1, W2 = (np.array(weights, dtype).T.copy() for weights in problem.weights)
    b1, b2 = (np.array(biases, dtype) for biases in problem.biases)
    vW1, vb1, vW2, vb2 = (np.zeros_like(array) for array in (W1, b1, W2, b2))
    lr = problem.rate
    mu = problem.momentum
    decay = problem.decay
    for x, y in batches(problem, dtype):
        n = len(x) if problem.reduce == "mean" else 1
        z1 = x @ W1 + b1  # site: 1 forward
        a1 = activate(problem.hidden, z1)  # site: 1 forward
        z2 = a1 @ W2 + b2  # site: 2 forward
        a2 = predict(problem.output, z2)  # site: 2 forward
        loss = total_loss(problem, a2, y) / n  # site: all loss

        d2 = output_delta(problem, a2, y)  # site: 2 signal
        d1 = (d2 @ W2.T) * slope(problem.hidden, a1)  # site: 1 signal
        dW2 = a1.T @ d2 / n  # site: 2 weights
        db2 = np.sum(d2, axis=0) / n  # site: 2 biases
        dW1 = x.T @ d1 / n  # site: 1 weights
        db1 = np.sum(d1, axis=0) / n  # site: 1 biases
        if decay:
            dW1 += decay * W1  # site: 1 weights
            dW2 += decay * W2  # site: 2 weights

        if mu:
            vW1 = mu * vW1 - lr * dW1  # site: 1 weights
            vb1 = mu * vb1 - lr * db1  # site: 1 biases
            vW2 = mu * vW2 - lr * dW2  # site: 2 weights
            vb2 = mu * vb2 - lr * db2  # site: 2 biases
            W1 += vW1  # site: 1 weights
            b1 += vb1  # site: 1 biases
            W2 += vW2  # site: 2 weights
            b2 += vb2  # site: 2 biases
        else:
            W1 -= lr * dW1  # site: 1 weights
            b1 -= lr * db1  # site: 1 biases
            W2 -= lr * dW2  # site: 2 weights
            b2 -= lr * db2  # site: 2 biases
        yield loss, [(W1, b1, dW1, db1, z1, a1), (W2, b2, dW2, db2, z2, a2)]


def train_three_layers(problem, dtype):
    W1, W2, W3 = (np.array(weights, dtype).T.copy() for weights in problem.weights)
    b1, b2, b3 = (np.array(biases, dtype) for biases in problem.biases)
    vW1, vb1, vW2, vb2, vW3, vb3 = (np.zeros_like(array) for array in (W1, b1, W2, b2, W3, b3))
    lr = problem.rate
    mu = problem.momentum
    decay = problem.decay
    for x, y in batches(problem, dtype):
        n = len(x) if problem.reduce == "mean" else 1
        z1 = x @ W1 + b1  # site: 1 forward
        a1 = activate(problem.hidden, z1)  # site: 1 forward
        z2 = a1 @ W2 + b2  # site: 2 forward
        a2 = activate(problem.hidden, z2)  # site: 2 forward
        z3 = a2 @ W3 + b3  # site: 3 forward
        a3 = predict(problem.output, z3)  # site: 3 forward
        loss = total_loss(problem, a3, y) / n  # site: all loss

        d3 = output_delta(problem, a3, y)  # site: 3 signal
        d2 = (d3 @ W3.T) * slope(problem.hidden, a2)  # site: 2 signal
        d1 = (d2 @ W2.T) * slope(problem.hidden, a1)  # site: 1 signal
        dW3 = a2.T @ d3 / n  # site: 3 weights
        db3 = np.sum(d3, axis=0) / n  # site: 3 biases
        dW2 = a1.T @ d2 / n  # site: 2 weights
        db2 = np.sum(d2, axis=0) / n  # site: 2 biases
        dW1 = x.T @ d1 / n  # site: 1 weights
        db1 = np.sum(d1, axis=0) / n  # site: 1 biases
        if decay:
            dW1 += decay * W1  # site: 1 weights
            dW2 += decay * W2  # site: 2 weights
            dW3 += decay * W3  # site: 3 weights

        if mu:
            vW1 = mu * vW1 - lr * dW1  # site: 1 weights
            vb1 = mu * vb1 - lr * db1  # site: 1 biases
            vW2 = mu * vW2 - lr * dW2  # site: 2 weights
            vb2 = mu * vb2 - lr * db2  # site: 2 biases
            vW3 = mu * vW3 - lr * dW3  # site: 3 weights
            vb3 = mu * vb3 - lr * db3  # site: 3 biases
            W1 += vW1  # site: 1 weights
            b1 += vb1  # site: 1 biases
            W2 += vW2  # site: 2 weights
            b2 += vb2  # site: 2 biases
            W3 += vW3  # site: 3 weights
            b3 += vb3  # site: 3 biases
        else:
            W1 -= lr * dW1  # site: 1 weights
            b1 -= lr * db1  # site: 1 biases
            W2 -= lr * dW2  # site: 2 weights
            b2 -= lr * db2  # site: 2 biases
            W3 -= lr * dW3  # site: 3 weights
            b3 -= lr * db3  # site: 3 biases
        yield loss, [(W1, b1, dW1, db1, z1, a1), (W2, b2, dW2, db2, z2, a2), (W3, b3, dW3, db3, z3, a3)]


def train(problem, dtype):
    if problem.depth == 2:
        return train_two_layers(problem, dtype)
    return train_three_layers(problem, dtype)
