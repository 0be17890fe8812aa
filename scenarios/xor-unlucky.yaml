title: "XOR: an unlucky start"
about: The same network gets stuck from another start.
layers:
  - {units: 2, activation: tanh}
  - {units: 1, activation: sigmoid}
train: {rate: 0.5, epochs: 2000, seed: 1}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}
notes:
  0: Only the seed differs from the previous lesson. Press m for the map, then End.
  8000: The curve has gone flat at 0.126, as it answers about 0.5 to two of the rows. Press w to try 200 other seeds.
expect:
  - {at: 4000, that: [mse > 0.12, mse < 0.13]}
  - {at: end, that: [mse > 0.12, mse < 0.13, accuracy < 1]}
