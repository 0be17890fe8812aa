title: Three rates
about: One rate crawls, one arrives, and one bounces across the valley.
layers:
  - {units: 1, activation: linear, weights: [[-1]], bias: -1}
train: {rate: 0.46, epochs: 40, batch: all}
data:
  - {x: [0], target: 2}
  - {x: [1], target: 3}
  - {x: [2], target: 4}
  - {x: [3], target: 5}
digits: 4
compare:
  rate 0.46: {}
  rate 0.25: {train.rate: 0.25}
  rate 0.02: {train.rate: 0.02}
notes:
  0: One line is fitted three times from the same start. Press L for the landscape, then → to step all three.
  1: At 0.46 the step crosses the valley and climbs the far side. At 0.25 it lands near the floor.
  40: The rate 0.25 is nearly there, 0.46 is still bouncing, and 0.02 is far behind.
tour:
  - {at: 0, view: landscape, note: "The loss for every w1 and b is a long valley. All three runs start at w1 = −1 and b = −1."}
  - {at: 1, view: landscape, note: "All three step the same way, downhill. Only the length differs, and 0.46 overshoots the floor."}
  - {at: 8, view: landscape, note: "The rate 0.46 bounces from wall to wall. Above 0.476, each bounce would be higher than the last."}
  - {at: 20, view: runs, select: w1, note: "After 20 updates the rate 0.25 has the lowest loss, though it is not the largest."}
expect:
  - {at: 1, values: {w1: 4.29, b: 1.76}}
  - {at: 8, that: [delta_w1 * prev(delta_w1) < 0]}
  - {at: end, that: [mse > 0.1]}
