"""Trains `auto`'s network on simulated slopes alone: `make network`."""
