title: "XOR: more linear layers fail"
about: More linear layers and outputs are still linear.
layers:
  - {units: 3, activation: linear}
  - {units: 2, activation: linear}
  - {units: [xor, same], activation: linear}
train: {rate: 0.02, epochs: 1000}
data:
  - {x: [0, 0], target: [0, 1]}
  - {x: [1, 0], target: [1, 0]}
  - {x: [0, 1], target: [1, 0]}
  - {x: [1, 1], target: [0, 1]}
notes:
  0: 23 parameters in place of 3, and an output for each answer. Press End to see whether that helps.
  4000: Both outputs are about 0.5 and the MSE is 0.25, as with one neuron. A line of lines is a line.
expect:
  - {at: end, values: {out_xor: 0.5, out_same: 0.5, mse: 0.25}, within: 0.02, that: [mse >= 0.25]}
