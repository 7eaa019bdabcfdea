"""Forecasts and early warning for landslide displacement. The Python API is `landslide_cli.workflows`."""

__version__ = "0.1.0"
