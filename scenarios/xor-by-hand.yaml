title: "XOR: built by hand"
about: Three threshold units compute XOR, with no learning.
layers:
  - {units: [either, both], activation: step, weights: [[1, 1], [1, 1]], threshold: [0.5, 1.5]}
  - {units: 1, activation: step, weights: [[1, -1]], threshold: 0.5}
train: {rate: 0, epochs: 1}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}
notes:
  0: XOR is "either, but not both". These weights were chosen, and the rate is 0. Press d for the diagram, then →.
  1: The inputs add up to 0, which reaches neither threshold. No unit fires.
  2: A sum of 1 passes 0.5 but not 1.5. Only "either" fires, and it fires the output.
  4: Now "both" fires too, and its weight of −1 cancels "either". A step has no slope, so backpropagation could not find these weights.
expect:
  - {at: 1, values: {out_either: 0, out_both: 0, out_o1: 0}}
  - {at: 2, values: {out_either: 1, out_both: 0, out_o1: 1}}
  - {at: 4, values: {out_either: 1, out_both: 1, out_o1: 0, accuracy: 1, mse: 0}}
