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
tour:
  - {at: 0, note: "XOR wants 1 where exactly one input is 1. One linear neuron tries to learn it."}
  - {at: 2, select: w1, note: "Row 2 wants a higher answer, so it raises w1."}
  - {at: 3, select: w2, note: "Row 3 raises w2 for the same reason."}
  - {at: 4, select: w1, note: "Row 4 has both inputs on and wants 0, so it pushes both weights back down."}
  - {at: end, select: w1, view: history, note: "After 2,000 epochs w1 still swings. The rows pull against each other for ever."}
  - {at: end, view: map, note: "No straight line has both 1s on one side and both 0s on the other. The lesson xor-hidden adds what is missing."}
expect:
  - {at: end, values: {mse: 0.251038781}, that: [mse >= 0.25, abs(delta_w1) > 0.01]}
