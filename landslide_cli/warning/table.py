"""The tables of `warn`."""

import numpy as np
import pandas as pd

from landslide_cli.config.warning import WarningSettings
from landslide_cli.methods.series import Array, ratio
from landslide_cli.records.grid import DAY
from landslide_cli.steps import DAY_SECONDS
from landslide_cli.warning.levels import ACTIONS, FEWEST_READINGS, NAMES, UNKNOWN, Evidence
from landslide_cli.warning.reasons import duration, reasons
from landslide_cli.warning.velocity import CLASS_BOUNDS, CLASSES, times_steady

FAILURE = {"failure_time": "left", "failure_earliest": "earliest", "failure_latest": "latest"}


def later(times: Array, days: Array) -> Array:
    """To the second; no time where `days` is NaN."""
    return times + np.rint(np.minimum(days, 36_525) * DAY_SECONDS).astype("timedelta64[s]")


def named(codes: Array, names: tuple[str, ...] | list[str]) -> pd.Categorical:
    places, distinct = pd.factorize(np.array(names, object))
    return pd.Categorical.from_codes(np.where(codes < 0, -1, places[codes]), pd.Index(distinct, dtype=str))


def warnings_table(found: Evidence, points: tuple[str, ...], settings: WarningSettings) -> pd.DataFrame:
    speed = found["speed"]
    multiple = times_steady(speed, found["steady"], found["steady_error"])
    judged = found["level"] != UNKNOWN
    return pd.DataFrame(
        {
            "point": named(found["series"], points),
            "time": found["time"],
            "level": named(found["level"], NAMES),
            "reason": reasons(found, settings.thresholds),
            "velocity_mm_per_day": np.where(found["stuck"] > 0, np.nan, found["velocity"]),
            **{column: later(found["time"], found[name]) for column, name in FAILURE.items()},
            "action": named(found["level"], actions(settings)),
            **{
                column: np.where(judged & (found["count"] >= FEWEST_READINGS), values, np.nan)
                for column, values in {
                    "velocity_error_mm_per_day": found["error"],
                    "velocity_window_days": found["window"],
                    "acceleration_mm_per_day2": found["acceleration"],
                    "acceleration_error_mm_per_day2": found["acceleration_error"],
                    "steady_mm_per_day": found["steady"],
                    "tangent_angle_degrees": np.degrees(np.arctan(multiple)).round(1),
                    "times_earlier_peak": ratio(speed, found["peak"], np.nan).round(2),
                    "unexplained_sigma": found["chart"].round(2),
                }.items()
            },
            "velocity_class": named(
                np.where(judged & (speed > 2 * found["error"]), np.searchsorted(CLASS_BOUNDS, speed), -1), CLASSES
            ),
            "onset_time": later(found["time"], np.where(found["left"] > 0, -found["onset"], np.nan)),
        }
    )


def actions(settings: WarningSettings) -> list[str]:
    return list((ACTIONS | {str(level): text for level, text in settings.actions.items()}).values())


def present_table(
    found: Evidence, points: tuple[str, ...], settings: WarningSettings, now: np.datetime64
) -> pd.DataFrame:
    """One row for every point, in which a stale or a retired point is unknown."""
    table = warnings_table(found, points, settings)
    table["last_known_level"] = named(found["last_known"], NAMES)
    fresh = np.full(len(table), settings.stale_after.days) if settings.stale_after else found["fresh_days"]
    # A reading from a clock that runs ahead earns no extra time.
    table["valid_until"] = later(np.minimum(found["time"], now), fresh)
    table = table.astype(dict.fromkeys(table.select_dtypes("category"), str))
    table = table.set_axis(found["series"]).reindex(range(len(points)))
    table["point"], table["retired"] = list(points), np.isin(points, settings.retired)
    table["last_known_level"] = table["last_known_level"].fillna("unknown")

    silent, stale = table["time"].isna(), table["valid_until"] < now
    table.loc[silent, "reason"] = "too little data: no readings"
    table.loc[stale, "reason"] = [
        f"stale: no reading for {duration(age)}; last known level {level} ({reason.split('; last known')[0]})"
        for age, level, reason in zip(
            (now - table["time"][stale].to_numpy()) / DAY, table["last_known_level"][stale], table["reason"][stale]
        )
    ]
    table.loc[silent | stale | table["retired"], ["level", "action"]] = ["unknown", actions(settings)[UNKNOWN]]
    table.loc[table["retired"], "reason"] = "retired; last known level " + table["last_known_level"][table["retired"]]
    table.loc[table["retired"], "action"] = "None: the point is retired."
    return table


def time_at_level(table: pd.DataFrame) -> pd.DataFrame:
    """By point and level of a replay. A level lasts until the next row, and an episode is an unbroken run of rows."""
    point, level = table["point"].cat.codes.to_numpy().astype(int), table["level"].cat.codes.to_numpy()
    same_point = np.diff(point, append=-1) == 0
    days = np.diff(table["time"].to_numpy(), append=table["time"].to_numpy()[-1:]) / DAY * same_point
    present, point = np.unique(point, return_inverse=True)
    cells, shape = point * len(NAMES) + level, (len(present), len(NAMES))
    steps, days, episodes = (
        np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
        for weights in (None, days, np.diff(cells, prepend=-1) != 0)
    )
    return pd.DataFrame(
        {
            "point": table["point"].cat.categories[present].repeat(len(NAMES)),
            "level": np.tile(NAMES, len(present)),
            "steps": steps.ravel(),
            "days": days.ravel(),
            "share_of_time": ratio(days, days.sum(axis=1, keepdims=True)).ravel().round(4),
            "episodes": episodes.ravel().astype(int),
        }
    )
