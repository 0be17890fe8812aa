title: A changed target
about: A target is edited in mid-run, and the weights follow.
layers:
  - {units: 1, activation: linear, weights: [[0, 0]], bias: 0}
train: {rate: 0.05, epochs: 400}
data:
  - {x: [0, 0], target: 0.5}
  - {x: [1, 0], target: 2.5}
  - {x: [0, 1], target: -0.5}
  - {x: [1, 1], target: 1.5}
edits:
  - {after: 800, set: {data.4.target: 3.5}}
notes:
  0: The first lesson, until row 4's target changes after update 800. Press g and go to 800.
  800: The neuron has learned 2, −1 and 0.5. The ◆ on the timeline is the edit. Press → four times.
  804: Row 4 now wants 3.5. The error jumps to 2, and all three parameters move. Press End.
  1600: The weights are near 3, 0 and 0. No plane fits all four rows now. The dim curve is the run without the edit.
expect:
  - {at: 800, that: [mse < 1e-7]}
  - {at: 804, values: {target_o1: 3.5, error_o1: 2}, within: 0.001}
  - {at: end, values: {w1: 3, w2: 0, b: 0}, within: 0.1, that: [mse >= 0.25]}
