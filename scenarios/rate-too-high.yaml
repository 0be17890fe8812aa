title: A rate too high
about: Each step overshoots further, until it blows up.
layers:
  - {units: 1, activation: linear, weights: [[0, 0]], bias: 0}
train: {rate: 1.5, epochs: 20}
data:
  - {x: [0, 0], target: 0.5}
  - {x: [1, 0], target: 2.5}
  - {x: [0, 1], target: -0.5}
  - {x: [1, 1], target: 1.5}
notes:
  0: The first lesson's neuron, with 30 times the rate. Press → and watch the loss before and after.
  1: The step overshoots the target, but lands nearer than it began, so the loss falls.
  2: Two parameters move at once, and overshoot so far that the loss is four times larger.
  4: With all three moving, the loss grows 12 times in one step. Press End.
  80: The MSE has climbed without end. Press w for the rate at which this neuron is stable.
expect:
  - {at: 2, that: [abs(loss_after - 4 * loss) < 1e-9]}
  - {at: end, that: [mse > 1e12, loss_after > loss]}
