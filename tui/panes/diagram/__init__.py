"""The parts of the network pane: what it may say, and two ways to draw that."""
