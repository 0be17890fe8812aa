title: A dead ReLU
about: A unit that no row can wake never learns.
inputs: [x]
layers:
  - {units: 2, activation: relu, weights: [[0.5], [-0.2]], bias: [0, -1]}
  - {units: 1, activation: linear, weights: [[0.5, 0.5]], bias: 0}
train: {rate: 0.05, epochs: 400}
data:
  - {x: -2, target: 2}
  - {x: -1, target: 1}
  - {x: 0, target: 0}
  - {x: 1, target: 1}
  - {x: 2, target: 2}
notes:
  0: The target is |x|, which takes one ReLU for each side. h2 starts with a bias of −1. Press →.
  1: h1 sleeps on this row, but wakes for row 4. This is h2's best row, and its slope is still 0, so w2 stays. Press End.
  2000: w2, b_h2 and w4 never moved. Press m for the fitted curve, or set b_h2 to 0 with e at the start.
expect:
  - {at: 1, values: {net_h2: -0.6, out_h2: 0, delta_w2: 0}}
  - {at: end, values: {w2: -0.2, b_h2: -1, w4: 0.5}, that: [mse > 0.3]}
