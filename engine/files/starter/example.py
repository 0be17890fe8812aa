"""The scenario that `new` writes when it is given no data."""

STARTER = """\
title: My network
about: Two hidden units and one output learn XOR. Change anything, save, and the app reloads.

inputs: [x1, x2]          # one name for each number in x

layers:                   # from the inputs to the outputs
  - units: 2              # a count, or a list of names
    activation: tanh      # linear, sigmoid, tanh, relu, leaky_relu; last layer: softmax; alone: step, sign
    weights:              # a row for each unit, or zeros, {uniform: [-0.5, 0.5]}, {normal: 0.1}
      - [0.5, 0.4]
      - [0.9, 1.0]
    bias: [-0.8, -0.1]    # one number, a list, or none
  - units: 1
    activation: sigmoid
    weights: [[-1.2, 1.1]]
    bias: -0.3

train:
  rate: 0.5
  epochs: 2000
  loss: half_squared      # or squared, mean_squared, cross_entropy
  batch: 1                # rows for each update, or all
  momentum: 0

data:                     # or {file: table.csv, target: COLUMN}
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}

test:                     # never trained on; the target is optional
  - {x: [0.9, 0.1]}

notes:                    # shown at these updates
  1: The first update.

expect:                   # `deltastep run` checks these
  - {at: end, that: [mse < 0.01]}
"""
