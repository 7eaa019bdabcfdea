"""The `warning` section: a site's own plan, which comes on top of the default levels."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from landslide_cli.config.base import Names, Section, Span, as_list


class Threshold(Section):
    """Movement in either direction over the last `window`, at `persistence` readings in a row."""

    level: Literal["yellow", "orange", "red"]
    window: Span
    velocity_mm_per_day: PositiveFloat | None = None
    displacement_mm: PositiveFloat | None = None
    persistence: int = Field(1, ge=1, le=100_000)
    points: Names = Field(default_factory=list)  # all, if none is named

    @model_validator(mode="after")
    def one_limit(self) -> Self:
        if (self.velocity_mm_per_day is None) == (self.displacement_mm is None):
            raise ValueError("a threshold needs one of velocity_mm_per_day and displacement_mm")
        return self


class StepDown(Section):
    """A level is left only when this many readings in a row, over at least `after`, have been below it."""

    readings: int = Field(3, ge=1, le=100_000)
    after: Span | None = None


class WarningSettings(Section):
    thresholds: Annotated[list[Threshold], BeforeValidator(as_list)] = Field(default_factory=list)
    step_down: StepDown = Field(default_factory=lambda: StepDown.model_validate({}))
    actions: dict[Literal["green", "yellow", "orange", "red", "unknown"], str] = Field(default_factory=dict)
    stale_after: Span | None = None
    retired: Names = Field(default_factory=list)
