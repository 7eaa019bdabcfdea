"""Settings of the two papers' methods."""

from landslide_cli.config.base import Section


class Models(Section):
    """The `models` section."""
