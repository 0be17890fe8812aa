title: Momentum
about: Steps that agree add up, so a slow run speeds up.
inputs: [x]
layers:
  - {units: 1, activation: linear, weights: [[0]], bias: none}
train: {rate: 0.01, epochs: 150, momentum: 0.9}
data:
  - {x: 1, target: 2}
notes:
  0: One weight has to get from 0 to 2, at a low rate. Each step keeps 0.9 of the step before it. Press →.
  1: There is no earlier step yet, so w1 moves by rate × error × x = 0.02.
  2: The error gives 0.0198, and 0.9 of the last step adds 0.018. The steps of w1 are growing. Press g and go to 25.
  25: w1 has passed 2 and the error is negative, yet momentum still carries it up. Press v for its history, then End.
  150: w1 swung round 2 and settled. With a momentum of 0 it would only have reached 1.56.
expect:
  - {at: 1, values: {delta_w1: 0.02}}
  - {at: 2, values: {delta_w1: 0.0378}}
  - {at: 25, that: [w1 > 2, error_o1 < 0, delta_w1 > 0]}
  - {at: end, values: {w1: 2}, within: 0.001}
