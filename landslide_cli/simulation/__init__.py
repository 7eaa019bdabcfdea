"""Simulated slopes: the sample data, the tests' planted truths, and all that `auto`'s network learns from."""
