"""Forecasters behind one contract, and the engine that gives them the past and nothing else."""
