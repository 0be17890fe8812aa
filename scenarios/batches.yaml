title: Batches
about: An update from all the rows at once can settle.
inputs: [x]
layers:
  - {units: 1, activation: linear, weights: [[0]], bias: 0}
train: {rate: 0.2, epochs: 100, batch: all}
data:  # the line 2x + 1, plus noise
  - {x: -1, target: -0.5}
  - {x: -1, target: -1.5}
  - {x: 1, target: 2}
  - {x: 1, target: 4}
notes:
  0: Four noisy rows round the line 2x + 1. Each update looks at all four before anything moves. Press →.
  1: The rows' error × x are 0.5, 1.5, 2 and 4. Their mean is 2, so w1 moves by 0.2 × 2. Press , and . for each row, then End.
  100: The rows' pulls cancel, and w1 rests at 2. Row by row it never rests. To see that, run deltastep batches --set train.batch=1
expect:
  - {at: 1, values: {delta_w1: 0.4, delta_b: 0.2}}
  - {at: end, values: {w1: 2, b: 1, delta_w1: 0, mse: 0.625}}
