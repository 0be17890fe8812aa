title: A race of optimisers
about: Four optimisers set off down one long, shallow valley.
layers:
  - {units: 1, activation: linear, weights: [[-6]], bias: 4}
train: {rate: 0.1, epochs: 150, batch: all}
data:
  - {x: [-0.4], target: 0.2}
  - {x: [0], target: 1}
  - {x: [0.2], target: 1.4}
  - {x: [0.6], target: 2.2}
digits: 4
compare:
  SGD: {}
  Momentum: {train.momentum: 0.85}
  RMSProp: {train.optimizer: rmsprop}
  Adam: {train.optimizer: adam, train.rate: 0.5}
notes:
  0: Press L for the landscape, then space to start the race. R lists each run's loss.
  150: Plain SGD is still on its way along the floor. Other rates would give another order.
tour:
  - {at: 0, view: landscape, note: "The valley is steep across and shallow along its floor. The lowest point is at w1 = 2 and b = 1."}
  - {at: 4, view: landscape, note: "SGD and momentum go down the steep wall. RMSProp and Adam move both parameters alike, so they go diagonally."}
  - {at: 40, view: landscape, note: "On the floor the gradient is small, and SGD crawls. Momentum adds those small steps up."}
  - {at: 150, view: runs, select: b, note: "Other rates would give another order. Press V to try one."}
expect:
  - {at: 1, values: {w1: -5.918, b: 3.78}}
  - {at: end, that: [mse > 0.1]}
