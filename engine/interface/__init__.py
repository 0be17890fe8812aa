"""The commands as Python functions, and what their results show in a notebook or a failing test."""
