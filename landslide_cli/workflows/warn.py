"""`warn`: a level and a reason for each point, now or at every past step."""

import numpy as np
import pandas as pd

from landslide_cli.config.warning import WarningSettings
from landslide_cli.errors import InputError, suggestion
from landslide_cli.outputs.result import Result
from landslide_cli.records.grid import Grid
from landslide_cli.records.record import Record
from landslide_cli.records.site import grid_of
from landslide_cli.warning.assess import assess
from landslide_cli.warning.levels import NAMES, Evidence
from landslide_cli.warning.summary import by_urgency, site_summary
from landslide_cli.warning.table import present_table, time_at_level, warnings_table
from landslide_cli.workflows.job import Job

CHUNK_READINGS, CHUNK_POINTS = 250_000, 1_024
# Times without a zone may be this far ahead of the clock and still be the present.
ZONE_SLIP = np.timedelta64(14, "h")


def warn(job: Job, replay: bool = False) -> Result:
    config, settings = job.config, job.config.warning
    check_names(settings, job.whole_record.points)
    result = Result("warn", options={"replay": replay})
    if replay:
        record = job.whole_record
        found = assess_all(job, record, grid_of(record.displacement, config.step))
        table = warnings_table(found, record.points, settings)
        result.notes += record.notes
        result.tables = {"warnings": table, "time_at_level": time_at_level(table)}
        result.summaries["Time at each level"] = replay_summary(result.tables["time_at_level"])
        worst = table["level"].cat.codes.replace(NAMES.index("unknown"), 0).groupby(table["point"], observed=True).max()
        job.urgent = worst.sort_values(ascending=False, kind="stable").index.tolist()
    else:
        record = job.record if config.as_of else job.record.until(job.now + ZONE_SLIP)
        result.notes += job.data_notes()
        if ahead := len(job.record.displacement.times) - len(record.displacement.times):
            result.notes.append(f"{ahead:,} rows are dated in the future and were not used for warnings.")
        table = present_table(assess_all(job, record), record.points, settings, job.now)
        urgent, (level, sentence) = by_urgency(table), site_summary(table)
        result.tables["warnings"] = table
        result.summaries[f"The site is {level}. {sentence}"] = urgent[["point", "level", "time", "reason"]]
        job.urgent = urgent["point"].tolist()
    return result


def check_names(settings: WarningSettings, points: tuple[str, ...]) -> None:
    """A mistyped name would leave a point without its threshold."""
    named = {"retired": settings.retired, "thresholds": [name for each in settings.thresholds for name in each.points]}
    for key, names in named.items():
        for name in sorted(set(names) - set(points)):
            raise InputError(f"warning.{key}: {name!r} is not one of the site's points. {suggestion(name, points)}")


def assess_all(job: Job, record: Record, replay: Grid | None = None) -> Evidence:
    size = int(np.clip(CHUNK_READINGS // record.displacement.rows.shape[1], 1, CHUNK_POINTS))
    starts = range(0, len(record.points), size)
    chunks = [
        (record.select(slice(start, start + size)), job.config.step, job.config.warning, replay) for start in starts
    ]
    parts = [
        part | {"series": part["series"] + start}
        for part, start in zip(job.map(assess, chunks, "Working out levels"), starts)
    ]
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def replay_summary(spent: pd.DataFrame) -> pd.DataFrame:
    """Each point's share of time at each level, and how often it went red; the most often raised first."""
    shares, episodes = (spent[name].to_numpy().reshape(-1, len(NAMES)) for name in ("share_of_time", "episodes"))
    columns = {f"{level} %": 100 * shares[:, index] for index, level in enumerate(NAMES)}
    table = pd.DataFrame({"point": spent["point"].to_numpy()[:: len(NAMES)], **columns, "red episodes": episodes[:, 3]})
    return table.sort_values(["red %", "orange %", "yellow %"], ascending=False, kind="stable")
