"""Each pane is a function from a View and a size to a Drawing."""
