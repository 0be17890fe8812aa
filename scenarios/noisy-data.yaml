title: Noisy data
about: Noise leaves an error that training cannot remove.
inputs: [x]
layers:
  - {units: 1, activation: linear, weights: [[0]], bias: 0}
train: {rate: 0.02, epochs: 500}
data:
  - {x: 0, target: 1.2}
  - {x: 1, target: 2}
  - {x: 1, target: 4}
  - {x: 2, target: 4.7}
  - {x: -1, target: -1.1}
notes:
  0: The rows lie near 2x + 1, but rows 2 and 3 give the same input different targets. Press End.
  2497: Row 2 wants a lower output, and pulls w1 down. Press → for row 3.
  2498: Row 3 has the same input, and pulls w1 back up.
  2500: The curve went flat long ago, and the MSE stays above 0.4. Press ← three times to see why.
expect:
  - {at: 1000, that: [mse > 0.4, mse < 0.43]}
  - {at: 2497, that: [delta_w1 < -0.01]}
  - {at: 2498, that: [delta_w1 > 0.01]}
  - {at: end, that: [mse > 0.4, mse < 0.43]}
