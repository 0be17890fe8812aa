title: Softmax
about: Three outputs that always add up to 1 choose a class.
layers:
  - {units: 3, activation: softmax, weights: zeros, bias: 0}
train: {rate: 0.3, epochs: 100, loss: cross_entropy}
data:
  - {x: [1, 0], target: [1, 0, 0]}
  - {x: [0, 1], target: [0, 1, 0]}
  - {x: [-1, -1], target: [0, 0, 1]}
notes:
  0: Each row belongs to one of three classes. Softmax turns the three nets into three probabilities. Press →.
  1: Equal nets give 1/3 each, so the loss is ln 3. The right class gains what the others lose, so w1 rises by 0.2, and w3 and w5 fall by 0.1.
  300: Each row now gives its own class over 0.98, and the outputs still add up to 1. Press m for the three regions.
expect:
  - {at: 1, values: {out_o1: 1/3, loss: 1.098612289, delta_w1: 0.2, delta_w3: -0.1, delta_w5: -0.1}}
  - {at: 298, that: [out_o1 > 0.98]}
  - {at: 299, that: [out_o2 > 0.98]}
  - {at: end, that: [out_o3 > 0.98, abs(out_o1 + out_o2 + out_o3 - 1) < 1e-12, accuracy == 1]}
