title: Starting from zeros
about: Hidden units that start at zero stay identical for ever.
layers:
  - {units: 2, activation: sigmoid, weights: zeros}
  - {units: 1, activation: sigmoid, weights: zeros}
train: {rate: 0.5, epochs: 5000}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}
notes:
  0: XOR with two hidden units, and every weight 0. Press →.
  1: w5 and w6 are 0, so no signal gets back to h1 and h2. And w5 and w6 move by the same amount.
  2: Now the hidden units move, by the same amounts. w3 equals w1, and they will never differ. Press End.
  20000: w1 = w3, w2 = w4 and w5 = w6. Two copies do the work of one unit, which is too few for XOR.
expect:
  - {at: 1, that: [signal_h1 == 0, delta_w5 == delta_w6, delta_w5 != 0]}
  - {at: end, that: [w1 == w3, w2 == w4, w5 == w6, w1 != 0, mse > 0.1]}
