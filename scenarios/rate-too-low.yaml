title: A rate too low
about: The same neuron heads the right way, and crawls.
layers:
  - {units: 1, activation: linear, weights: [[0, 0]], bias: 0}
train: {rate: 0.00005, epochs: 2000}
data:
  - {x: [0, 0], target: 0.5}
  - {x: [1, 0], target: 2.5}
  - {x: [0, 1], target: -0.5}
  - {x: [1, 1], target: 1.5}
notes:
  0: The first lesson's neuron, with a thousandth of the rate. Press →.
  2: The error is 2.5, yet w1 moves by about 0.0001. It has to reach 2. Press End.
  8000: After 2,000 epochs w1 is still far from 2, and the curve is still falling. Press w for advice.
expect:
  - {at: end, that: [mse > 1, mse < 2.25, w1 > 0, w1 < 0.5, loss_after < loss]}
