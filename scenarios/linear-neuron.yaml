title: Linear neuron
about: One unit learns 2*x1 - x2 + 0.5. Start here.
inputs: [x1, x2]
layers:
  - units: 1
    activation: linear
    weights: [[0, 0]]
    bias: 0
train: {rate: 0.05, epochs: 2000}
data:
  - {x: [0, 0], target: 0.5}
  - {x: [1, 0], target: 2.5}
  - {x: [0, 1], target: -0.5}
  - {x: [1, 1], target: 1.5}
test:
  - {x: [0.25, 0.75], target: 0.25}
notes:
  0: Both weights and the bias start at 0. Press → to learn from the first row.
  1: Both inputs are 0, so only the bias moves.
  2: Now x1 is 1, so w1 moves with the bias. x2 is 0, so w2 stays where it was.
  3: The output is too high, so the error is negative and w2 goes down.
  4: Both inputs are 1, so all three move by the same amount. That ends epoch 1. Press End for the result.
  827: The MSE over all rows is below 1e-8 for the first time.
  8000: The parameters are 2, −1 and 0.5. Press t to see the unseen input (0.25, 0.75) predict 0.25.
tour:
  - {at: 0, note: "One neuron answers w1 × x1 + w2 × x2 + b. All three start at 0, and four rows say what it should answer."}
  - {at: 1, step: error_o1, note: "On row 1 it answers 0 where 0.5 is wanted. The error is the target less the output."}
  - {at: 1, select: b, note: "The delta rule: each step is rate × error × input. The input of the bias is always 1."}
  - {at: 1, select: w1, note: "x1 is 0, so w1 had no part in the answer. Its step is 0, whatever the error."}
  - {at: 2, select: w1, note: "On row 2, x1 is 1, so w1 moves. Now it is w2 that stays."}
  - {at: 3, select: w2, note: "The answer on row 3 is too high. The error is negative, so w2 goes down."}
  - {at: 400, select: w1, view: history, note: "After 100 passes over the rows, w1 is near 2. The steps shrink as the errors do."}
  - {at: end, view: try, note: "The parameters are 2, −1 and 0.5, and the neuron is right on a row that it never saw."}
expect:
  - {at: 1, values: {w1: 0, w2: 0, b: 0.025}}
  - {at: 2, values: {w1: 0.12375, w2: 0, b: 0.14875, running_mse: 3.1878125, mse: 1.75319140625}}
  - {at: end, values: {w1: 2, w2: -1, b: 0.5}, that: [mse < 1e-8, test_mse < 1e-8]}
