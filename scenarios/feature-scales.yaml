title: Inputs of different sizes
about: One huge input ruins a rate that worked.
layers:
  - {units: 1, activation: linear, weights: [[0, 0]], bias: 0}
train: {rate: 0.05, epochs: 10}
data:
  - {x: [0, 0], target: 0.5}
  - {x: [1, 0], target: 2.5}
  - {x: [0, 1000], target: -0.5}
  - {x: [1, 1000], target: 1.5}
notes:
  0: The first lesson's rows and rate, with x2 in millimetres in place of metres. Press →.
  2: So far x2 has been 0, and every number is as it was in the first lesson.
  3: w2 should end at −0.001. Its step is multiplied by x2 = 1000, so it jumps to −32.
  4: That weight times 1000 gives a huge error, and the next step is larger still.
  40: The MSE has exploded. A rate low enough for w2 would leave w1 crawling. Press w.
expect:
  - {at: 2, values: {w1: 0.12375, b: 0.14875}}
  - {at: 3, values: {w2: -32.4375}}
  - {at: end, that: [mse > 1e100]}
