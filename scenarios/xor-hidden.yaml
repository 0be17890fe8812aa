title: "XOR: hidden units solve it"
about: Nonlinear hidden units draw two boundaries for XOR.
layers:
  - {units: 2, activation: tanh}
  - {units: 1, activation: sigmoid}
train: {rate: 0.5, epochs: 2000, seed: 0}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}
notes:
  0: Two tanh units now stand between the inputs and the output. Press m for the map, then End.
  8000: The map has a band between two boundaries, and all four rows are right. To watch it form, press r, then + five times.
expect:
  - {at: 0, that: [accuracy < 1]}
  - {at: end, that: [accuracy == 1, mse < 0.001]}
