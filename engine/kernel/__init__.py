"""Training, written once: plain functions over flat arrays that run as Python or compiled by Numba.

Start with `passes.py`, which has the screen's formulas, and `training.py`, which repeats them.
"""
