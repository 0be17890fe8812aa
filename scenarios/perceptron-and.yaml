title: The perceptron learns AND
about: The perceptron rule stops once every row is right.
layers:
  - {units: 1, activation: step, weights: [[0, 0]], bias: 0}
train: {rate: 0.5, epochs: 10}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 0}
  - {x: [0, 1], target: 0}
  - {x: [1, 1], target: 1}
notes:
  0: This unit answers 1 if its net is 0 or more, and else 0. Press →.
  1: The net is 0, so it answers 1, which is wrong. The bias goes down.
  2: A right answer has an error of 0, so nothing moves. Press End.
  40: >-
    Every row is right, so nothing moves. For the delta rule, which keeps moving on these rows, run
    deltastep perceptron-and --set layers.1.activation=linear
expect:
  - {at: 1, values: {out_o1: 1, delta_b: -0.5}}
  - {at: end, values: {accuracy: 1, running_mse: 0, delta_w1: 0, delta_w2: 0, delta_b: 0}}
