title: "XOR: the perceptron fails"
about: No straight boundary separates XOR either.
layers:
  - {units: 1, activation: step, weights: [[0, 0]], bias: 0}
train: {rate: 0.5, epochs: 100}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}
notes:
  0: The unit that learned AND, now on XOR. Press m for the map of its answers, then space to play and + for speed.
  400: It is still wrong, and still moving. The two 1s lie across a diagonal from the two 0s. Press w for the proof.
expect:
  - {at: end, that: [accuracy <= 0.75, running_mse > 0, abs(delta_b) > 0]}
