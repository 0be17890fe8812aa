title: Three rates
about: One rate crawls, one arrives, and one bounces across the valley.
layers:
  - {units: 1, activation: linear, weights: [[-8]], bias: 4}
train: {rate: 1.95, epochs: 40, batch: all}
data:
  - {x: [-0.2], target: 0.6}
  - {x: [0], target: 1}
  - {x: [0.2], target: 1.4}
  - {x: [0.4], target: 1.8}
digits: 4
compare:
  rate 1.95: {}
  rate 1.4: {train.rate: 1.4}
  rate 0.1: {train.rate: 0.1}
notes:
  0: One line is fitted three times from the same start. Press L for the landscape, then → to step all three.
  1: At 1.95 the step crosses the valley, and lands almost as high on the far side.
  40: The rate 1.4 has come nearest, 1.95 is still bouncing, and 0.1 is far behind.
tour:
  - {at: 0, view: landscape, note: "The loss for every w1 and b is a long valley. All three runs start at w1 = −8 and b = 4."}
  - {at: 1, view: landscape, note: "All three step the same way, downhill. Only the length differs, and two overshoot the floor."}
  - {at: 12, view: landscape, note: "The rate 1.95 bounces from wall to wall. Above 1.979, each bounce would be higher than the last."}
  - {at: 40, view: runs, select: w1, note: "After 40 updates the rate 1.4 has the lowest loss, though it is not the largest."}
expect:
  - {at: 1, values: {w1: -7.415, b: 0.1}}
  - {at: end, that: [delta_b * prev(delta_b) < 0, mse > 0.1]}
