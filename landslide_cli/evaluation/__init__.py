"""Backtest origins, error metrics, and comparisons between runs."""
