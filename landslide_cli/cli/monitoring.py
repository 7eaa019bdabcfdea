"""The commands that watch a site."""
