"""Each pane is a pure function from a View and a size to a Drawing. `table.py` declares them."""
