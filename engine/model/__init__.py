"""A scenario and its names: what is to be trained, before any training."""
