title: Overfitting
about: The training error falls while the test error rises.
inputs: [x]
layers:
  - {units: 8, activation: tanh, weights: {normal: 2}, bias: {uniform: [-2, 2]}}
  - {units: 1, activation: linear, weights: zeros}
train: {rate: 0.05, epochs: 800}
data:  # the line y = x, plus noise
  - {x: -1, target: -0.7}
  - {x: -0.6, target: -0.95}
  - {x: -0.2, target: 0.15}
  - {x: 0.2, target: -0.15}
  - {x: 0.6, target: 0.95}
  - {x: 1, target: 0.7}
test:  # the same line, without noise
  - {x: -0.9, target: -0.9}
  - {x: -0.65, target: -0.65}
  - {x: -0.25, target: -0.25}
  - {x: 0.25, target: 0.25}
  - {x: 0.65, target: 0.65}
  - {x: 0.9, target: 0.9}
notes:
  0: Six noisy rows from the line y = x, and 25 parameters. Press m for the fitted curve, then g and go to 60.
  60: The curve is nearly the true line, and the test MSE is low. Press End.
  4800: The curve bends through every noisy row. The training MSE is near 0, and the test MSE (green) has risen.
expect:
  - {at: 60, that: [mse > 0.05, test_mse < 0.02]}
  - {at: end, that: [mse < 0.001, test_mse > 0.06]}
