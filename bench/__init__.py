"""Benchmarks. They measure and never gate: each figure is a ratio or a rate from one run."""
