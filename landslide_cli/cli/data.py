"""The commands that look at data files."""
