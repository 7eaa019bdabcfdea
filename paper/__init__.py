"""Regenerates the tables and data figures of the two papers: `python -m paper OUT_DIR`."""
