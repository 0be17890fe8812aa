title: Nine inputs, eight outputs
about: Eight units learn 3×3 patterns. Then you draw your own.
# This illustrates a program from 2004, of which only its shape and method are known: nine inputs, eight
# outputs, small random weights, the delta rule, and testing on typed patterns. It is no reconstruction.
inputs: [p1, p2, p3, p4, p5, p6, p7, p8, p9]
grid: 3
layers:
  - units: [T, L, X, O, plus, H, U, slash]
    activation: linear
    weights: {uniform: [-0.1, 0.1]}
    bias: {uniform: [-0.1, 0.1]}
train: {rate: 0.1, epochs: 5000, until: mse < 0.001}
data:
  - {x: [1, 1, 1, 0, 1, 0, 0, 1, 0], target: [1, 0, 0, 0, 0, 0, 0, 0]}
  - {x: [1, 0, 0, 1, 0, 0, 1, 1, 1], target: [0, 1, 0, 0, 0, 0, 0, 0]}
  - {x: [1, 0, 1, 0, 1, 0, 1, 0, 1], target: [0, 0, 1, 0, 0, 0, 0, 0]}
  - {x: [1, 1, 1, 1, 0, 1, 1, 1, 1], target: [0, 0, 0, 1, 0, 0, 0, 0]}
  - {x: [0, 1, 0, 1, 1, 1, 0, 1, 0], target: [0, 0, 0, 0, 1, 0, 0, 0]}
  - {x: [1, 0, 1, 1, 1, 1, 1, 0, 1], target: [0, 0, 0, 0, 0, 1, 0, 0]}
  - {x: [1, 0, 1, 1, 0, 1, 1, 1, 1], target: [0, 0, 0, 0, 0, 0, 1, 0]}
  - {x: [0, 0, 1, 0, 1, 0, 1, 0, 0], target: [0, 0, 0, 0, 0, 0, 0, 1]}
test:  # a T and an X, each with one cell missing
  - {x: [1, 1, 1, 0, 1, 0, 0, 0, 0]}
  - {x: [1, 0, 1, 0, 1, 0, 0, 0, 1]}
notes:
  0: This illustrates a 2004 program of which little more than its shape is known. It is no reconstruction. Press →.
  1: Only the weights from lit cells move. Press End to train until it is good enough, then t to draw a pattern.
expect:
  - {at: 1, that: [delta_w1 != 0, delta_w4 == 0]}
  - {at: end, that: [mse < 0.001, accuracy == 1, epoch < 5000]}
