title: "XOR: a feature solves it"
about: With x1 * x2 as an input, one unit is enough.
features: {x3: x1 * x2}
layers:
  - {units: 1, activation: linear, weights: [[0, 0, 0]], bias: 0}
train: {rate: 0.2, epochs: 500}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}
notes:
  0: x3 is x1 × x2, which is 1 on row 4 alone. Press → four times.
  4: Row 4 pushes the weights down, and w3 belongs to this row alone. Press End.
  2000: XOR = x1 + x2 − 2·x1·x2, and those are the weights. Press m to see one unit draw two crossing boundaries.
expect:
  - {at: 3, values: {w3: 0}}
  - {at: end, values: {w1: 1, w2: 1, w3: -2, b: 0}, within: 1e-4, that: [mse < 1e-8]}
