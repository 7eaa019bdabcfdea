"""The `warning` section."""

from pydantic import Field

from landslide_cli.config.base import Section


class WarningSettings(Section):
    actions: dict[str, str] = Field(default_factory=dict)
