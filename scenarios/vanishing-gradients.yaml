title: Vanishing gradients
about: Each sigmoid passes back a quarter of the signal at most.
inputs: [x]
layers:  # a bias of −0.5 keeps a net near 0, where the sigmoid is steepest
  - {units: 1, activation: sigmoid, weights: [[1]], bias: 0}
  - {units: 1, activation: sigmoid, weights: [[1]], bias: -0.5}
  - {units: 1, activation: sigmoid, weights: [[1]], bias: -0.5}
  - {units: 1, activation: sigmoid, weights: [[1]], bias: -0.5}
  - {units: 1, activation: sigmoid, weights: [[1]], bias: -0.5}
  - {units: 1, activation: sigmoid, weights: [[1]], bias: -0.5}
  - {units: 1, activation: linear, weights: [[1]], bias: 0}
train: {rate: 0.1, epochs: 500}
data:
  - {x: 1, target: 1}
  - {x: -1, target: 0}
notes:
  0: Two easy rows, and a chain of six sigmoids with weights of 1. A sigmoid's slope is never above 0.25. Press →.
  1: w1 moves by 0.00001, and w7 by 0.025. The signal is 0.5 at the output, and each sigmoid cuts it to a quarter or less. Press End.
  1000: w1 has moved by less than 0.01, and both rows still get about the same answer. Press w for a cure.
expect:
  - {at: 1, values: {signal_o1: 0.5, signal_h6: 0.125, signal_h5: 0.031, delta_w7: 0.025}, within: 0.0005}
  - {at: 1, values: {delta_w1: 0.00001}, within: 1e-6}
  - {at: end, that: [abs(w1 - 1) < 0.01, mse > 0.249]}
