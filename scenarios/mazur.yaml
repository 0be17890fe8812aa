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
tour:
  - {at: 0, view: diagram, note: "The inputs 0.05 and 0.10 should give the outputs 0.01 and 0.99. Eight weights may change."}
  - {at: 1, step: net_h1, view: diagram, note: "Forward. A unit's net is each input times its weight, plus the bias."}
  - {at: 1, step: out_h1, view: diagram, note: "The sigmoid squeezes the net into an output between 0 and 1."}
  - {at: 1, step: net_o1, view: diagram, note: "The hidden outputs are the next layer's inputs."}
  - {at: 1, step: loss, view: diagram, note: "Both outputs are off. Half their squared errors add up to the loss."}
  - {at: 1, step: signal_o1, view: diagram, note: "Backward. An output's signal is its error times the slope of its sigmoid."}
  - {at: 1, step: signal_h1, view: diagram, note: "A hidden unit has no target. Both outputs send it their signals, through the weights as they were."}
  - {at: 1, step: grad_w5, view: diagram, note: "A weight's gradient needs only its two ends: the signal ahead of it and the output behind it."}
  - {at: 1, step: delta_w5, view: diagram, note: "The weight steps against its gradient, by the rate 0.5."}
  - {at: 1, step: grad_w1, view: diagram, note: "The same rule serves a layer further back, where the gradient is 187 times smaller."}
  - {at: 1, step: signal_h2, view: matrix, note: "In matrices, all of a layer's signals come back in one product."}
  - {at: 1, select: w5, note: "All eight weights have moved, and the loss has fallen a little."}
  - {at: end, select: w5, view: history, note: "After 10,000 such updates the outputs are 0.016 and 0.984."}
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
