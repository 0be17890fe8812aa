title: A race of optimisers
about: Four optimisers set off down one long, shallow valley.
layers:
  - {units: 1, activation: linear, weights: [[-1]], bias: -2}
train: {rate: 0.05, epochs: 150, batch: all}
data:
  - {x: [1], target: 3}
  - {x: [2], target: 4}
  - {x: [3], target: 5}
  - {x: [4], target: 6}
digits: 4
compare:
  SGD: {}
  Momentum: {train.momentum: 0.8}
  RMSProp: {train.optimizer: rmsprop}
  Adam: {train.optimizer: adam, train.rate: 0.3}
notes:
  0: Press L for the landscape, then space to start the race. R lists each run's loss.
  150: Plain SGD is still on its way along the floor. Each rate here was picked by hand, and others give another order.
tour:
  - {at: 0, view: landscape, note: "The valley is steep across and nearly flat along its floor. The lowest point is at w1 = 1 and b = 2."}
  - {at: 4, view: landscape, note: "SGD and momentum go down the steep wall. RMSProp and Adam move both parameters alike, so they go diagonally."}
  - {at: 40, view: landscape, note: "On the floor the gradient is small, and SGD crawls. Momentum adds those small steps up."}
  - {at: 150, view: runs, select: b, note: "Each rate here was picked by hand, and others give another order. Press V to try one."}
expect:
  - {at: 1, values: {w1: 0.25, b: -1.55}}
  - {at: end, that: [mse > 0.1]}
