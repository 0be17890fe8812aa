"""The bundled lessons, in the order of a short course."""

COURSE = (
    "linear-neuron",
    "zero-input",
    "rate-too-high",
    "rate-too-low",
    "feature-scales",
    "noisy-data",
    "changed-target",
    "perceptron-and",
    "xor-failure",
    "xor-perceptron",
    "xor-linear-stack",
    "xor-feature",
    "mazur",
    "xor-hidden",
    "xor-unlucky",
    "zero-init",
    "dead-relu",
    "overfitting",
    "nine-by-eight",
)
