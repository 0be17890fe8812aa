title: Adam
about: Each weight gets a step size of its own.
layers:
  - {units: 1, activation: linear, weights: [[0, 0]], bias: none}
train: {optimizer: adam, rate: 0.1, epochs: 500}
data:
  - {x: [1, 100], target: 52}
  - {x: [1, 0], target: 2}
notes:
  0: x2 is 100 times x1, which would ruin plain steps at this rate. Adam divides each step by the size of its own gradients. Press →.
  1: The gradient of w2 is 100 times that of w1, yet both move by the rate, 0.1. Press s to step through m and v, or → for row 2.
  2: x2 is 0, so the gradient of w2 is 0, and still it moves. Adam steps along m, a running mean that remembers row 1. Press End.
  1000: Both weights have arrived, at 2 and 0.5. To see plain steps explode, run deltastep adam --set train.optimizer=sgd
expect:
  - {at: 1, values: {grad_w1: -52, grad_w2: -5200, delta_w1: 0.1, delta_w2: 0.1}}
  - {at: 2, values: {grad_w2: 0, delta_w2: 0.067005825}}
  - {at: end, values: {w1: 2, w2: 0.5}, within: 1e-4}
