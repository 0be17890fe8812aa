title: "XOR: the linear neuron fails"
about: No line fits XOR, so the error stays at 0.25.
layers:
  - {units: 1, activation: linear, weights: [[0, 0]], bias: 0}
train: {rate: 0.05, epochs: 2000}
data:
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}
notes:
  0: The same neuron, with targets 0, 1, 1, 0. Press → to step, or End to see where it leads.
  1: The output is already 0, as wanted, so nothing moves.
  4: Rows 2 and 3 raised the weights, and row 4 pushes both back down.
  8000: >-
    The weights still move, but each epoch undoes itself. No line beats an MSE of 0.25,
    which is always answering 0.5. Press m for the map.
expect:
  - {at: end, values: {mse: 0.251038781}, that: [mse >= 0.25, abs(delta_w1) > 0.01]}
