title: A zero input
about: An input that is always 0 leaves its weight alone.
layers:
  - {units: 1, activation: linear, weights: [[0, 0.7]], bias: 0}
train: {rate: 0.1, epochs: 200}
data:
  - {x: [1, 0], target: 3}
  - {x: [2, 0], target: 5}
  - {x: [-1, 0], target: -1}
test:
  - {x: [1, 1], target: 3}
notes:
  0: w2 starts at 0.7, for no good reason. Press → and watch whether training corrects it.
  1: The error is 3, and w1 and the bias move. Δw2 = rate × error × x2, and x2 is 0, so w2 stays.
  2: Another large error, and w2 stays again. The bias always moves, as its input is always 1.
  600: The rows fit, and w2 is still 0.7. Press t. Where x2 is 1, that guess makes the answer 3.7 in place of 3.
tour:
  - {at: 0, select: w2, note: "x2 is 0 on every row. Its weight w2 starts at 0.7, for no good reason. Will training correct it?"}
  - {at: 1, step: net_o1, note: "w2 is multiplied by 0, so it has no part in the answer. Any other w2 would give the same."}
  - {at: 1, select: w1, note: "Each step is rate × error × input. The error is 3 and x1 is 1, so w1 moves."}
  - {at: 1, select: w2, note: "w2 has the same rate and the same error. But its input is 0, and so is its step."}
  - {at: end, select: w2, view: history, note: "After 600 updates the rows fit, and w2 has never moved."}
  - {at: end, view: try, note: "Where x2 is 1 at last, that guess makes the answer 3.7 in place of 3."}
expect:
  - {at: 1, values: {error_o1: 3, delta_w1: 0.3, delta_w2: 0, delta_b: 0.3}}
  - {at: end, that: [w2 == 0.7, mse < 1e-12]}
