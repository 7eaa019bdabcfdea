"""Velocity, warning levels and failure time."""
