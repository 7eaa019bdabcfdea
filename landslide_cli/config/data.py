"""The `data` section: where the readings are, and what each column is."""

from typing import Literal

from pydantic import Field

from landslide_cli.config.base import File, Names, Section

Kind = Literal["rain", "snowmelt", "reservoir", "groundwater", "temperature", "other"]


class Data(Section):
    file: File
    time: str
    points: Names = Field(min_length=1)
    drivers: dict[str, Kind] = Field(default_factory=dict)
