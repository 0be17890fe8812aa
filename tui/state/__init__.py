"""The debugger's state, which needs no terminal."""
