"""The parts of saving: changing a YAML text in place, and checking the result."""
