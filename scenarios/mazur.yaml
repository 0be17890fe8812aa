title: Mazur's 2-2-2 network
about: Backpropagation on Matt Mazur's network, digit by digit.
inputs: [i1, i2]
layers:
  - units: 2
    activation: sigmoid
    weights: [[0.15, 0.20], [0.25, 0.30]]
    bias: 0.35
    shared_bias: true
  - units: 2
    activation: sigmoid
    weights: [[0.40, 0.45], [0.50, 0.55]]
    bias: 0.60
    shared_bias: true
train: {rate: 0.5, epochs: 10000, freeze: [biases]}
data:
  - {x: [0.05, 0.10], target: [0.01, 0.99]}
notes:
  0: Press → for the first update, or s to work through it one calculation at a time.
  1: >-
    The loss falls to 0.291027774. The often quoted 0.291027924 comes from sending the signal
    back through the output weights after they have changed.
  10000: >-
    After this update the outputs are 0.015913620 and 0.984064274 (press t). The often quoted
    0.015912196 and 0.984065734 have the same cause.
expect:
  - at: 1
    values:
      out_o1: 0.751365070
      out_o2: 0.772928465
      loss: 0.298371109
      w1: 0.149780716
      w2: 0.199561432
      w3: 0.249751144
      w4: 0.299502287
      w5: 0.358916480
      w6: 0.408666186
      w7: 0.511301270
      w8: 0.561370121
      loss_after: 0.291027774
  - at: end
    values: {prediction_o1: 0.015913620, prediction_o2: 0.984064274}
  - {at: end, values: {loss_after: 3.510187783e-5}, within: 1e-14}
