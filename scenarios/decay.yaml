title: Weight decay
about: A pull toward 0 removes a weight that no row needs.
layers:
  - {units: 1, activation: linear, weights: [[0, 0.7]], bias: 0}
train: {rate: 0.1, epochs: 200, decay: 0.1}
data:
  - {x: [1, 0], target: 3}
  - {x: [2, 0], target: 5}
  - {x: [-1, 0], target: -1}
test:
  - {x: [1, 1], target: 3}
notes:
  0: In the lesson on a zero input, w2 stayed at 0.7 for ever. Here decay pulls every weight toward 0. Press →.
  1: x2 is 0, yet w2 moves. Decay takes rate × decay = 1% of it at each update. The bias is not decayed. Press End.
  600: w2 has faded to 0.002. The price is that w1 is held below 2, so the rows no longer fit exactly.
expect:
  - {at: 1, values: {delta_w1: 0.3, delta_w2: -0.007, delta_b: 0.3}}
  - {at: end, values: {w2: 0.002}, within: 0.0005, that: [w1 < 1.95, mse > 0.01, test_mse < 0.01]}
