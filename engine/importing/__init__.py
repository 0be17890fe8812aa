"""Scenarios from arrays, PyTorch and scikit-learn. Their objects are only read: neither is imported."""
