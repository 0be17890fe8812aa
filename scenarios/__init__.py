"""The bundled lessons, in the chapters and the order of a short course."""

CHAPTERS: dict[str, tuple[str, ...]] = {
    "One neuron": (
        "linear-neuron",
        "zero-input",
        "rate-too-high",
        "rate-too-low",
        "feature-scales",
        "noisy-data",
        "changed-target",
    ),
    "Perceptrons and XOR": (
        "perceptron-and",
        "xor-failure",
        "xor-perceptron",
        "xor-linear-stack",
        "xor-feature",
        "xor-by-hand",
    ),
    "Backpropagation": (
        "mazur",
        "xor-hidden",
        "xor-unlucky",
        "zero-init",
        "dead-relu",
        "vanishing-gradients",
    ),
    "Better steps": (
        "three-rates",
        "batches",
        "momentum",
        "decay",
        "adam",
        "optimiser-race",
    ),
    "Classes and probabilities": (
        "cross-entropy",
        "softmax",
    ),
    "Larger networks": (
        "overfitting",
        "nine-by-eight",
    ),
}

COURSE = tuple(lesson for lessons in CHAPTERS.values() for lesson in lessons)
