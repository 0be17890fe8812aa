title: Cross-entropy
about: A unit that is sure and wrong still learns at once.
inputs: [x]
layers:
  - {units: 1, activation: sigmoid, weights: [[-6]], bias: 0}
train: {rate: 0.5, epochs: 50, loss: cross_entropy}
data:
  - {x: 1, target: 1}
  - {x: -1, target: 0}
notes:
  0: This sigmoid starts sure of the wrong answers, far out where its slope is only 0.0025. Press →.
  1: Cross-entropy cancels that slope, so the signal is the whole error. w1 moves by 0.5, not by squared error's 0.0012. Press End.
  100: >-
    Both rows are right. With squared error both are still wrong. To see that, run
    deltastep cross-entropy --set train.loss=half_squared
expect:
  - {at: 1, values: {error_o1: 0.997527377, signal_o1: 0.997527377, delta_w1: 0.498763688}}
  - {at: end, that: [accuracy == 1, mse < 0.001]}
