"""From the points' levels to the site's, in which agreement between points counts."""

import numpy as np
import pandas as pd

from landslide_cli.warning.levels import LEVELS, NEW_PEAK

# A point that fell silent while it was raised comes before the points that are raised less.
URGENCY = {"red": 8, "orange": 6, "yellow": 4, "unknown": 2, "green": 1}
AGREEING_POINTS, MOST_NAMED = 3, 4


def column(table: pd.DataFrame, name: str, otherwise: object) -> pd.Series:
    return table[name] if name in table else pd.Series(otherwise, index=table.index)


def by_urgency(table: pd.DataFrame) -> pd.DataFrame:
    """By level, then by the nearest failure time, then by speed. Retired points come last."""
    rank = table["level"].astype(str).map(URGENCY).to_numpy(float)
    last_known = column(table, "last_known_level", "unknown").astype(str).map(URGENCY).to_numpy(float)
    rank = np.fmax(rank, last_known - 1) * ~column(table, "retired", False).to_numpy(bool)
    speed = table["velocity_mm_per_day"].abs().fillna(0).to_numpy()
    return table.iloc[np.lexsort((-speed, pd.to_datetime(table["failure_time"]).to_numpy(), -rank))]


def tally(points: pd.Series, total: int, level: str) -> str:
    names = ", ".join(map(str, points.iloc[:MOST_NAMED]))
    if total == 1:
        return f"The only point, {names}, is {level}."
    more = f" and {len(points) - MOST_NAMED:,} more" if len(points) > MOST_NAMED else ""
    return f"{len(points):,} of {total:,} points {'is' if len(points) == 1 else 'are'} {level}: {names}{more}."


def site_summary(table: pd.DataFrame) -> tuple[str, str]:
    """The site's level and a sentence, from each point's latest row. The site is never lower than its worst point."""
    table = by_urgency(table.drop_duplicates("point", keep="last"))
    table = table[~column(table, "retired", False).astype(bool)]
    if table.empty:
        return "unknown", "No point is in service."
    levels = table["level"].astype(str)
    raised, unknown = table[levels.isin(LEVELS[1:])], table[levels == "unknown"]
    sentences = []
    if len(raised):
        level = str(raised["level"].iloc[0])
        worst = raised["point"][raised["level"] == level]
        sentences.append(tally(worst, len(table), level))
        working = len(table) - len(unknown)
        unprecedented = int((column(raised, "times_earlier_peak", np.nan) > NEW_PEAK).sum())
        if level == "yellow" and unprecedented >= max(AGREEING_POINTS, working / 2):
            level = "orange"
            sentences.append(
                f"The site is orange because {unprecedented:,} points are faster than ever before, together."
            )
        elif len(raised) > 1 and len(raised) >= working / 10:
            sentences.append(f"{len(raised):,} points are raised together, so one faulty sensor is not the cause.")
        elif len(raised) > 1:
            sentences.append(f"{len(raised):,} points are raised in all: see whether they lie together.")
        elif working > 1:
            sentences.append("No other point confirms it: the movement may be local, or the instrument at fault.")
    elif len(unknown):
        level = "unknown"
    else:
        return "green", f"All {len(table):,} points are green." if len(table) > 1 else tally(table["point"], 1, "green")
    if len(unknown):
        sentences.append(tally(unknown["point"], len(table), "unknown"))
        if len(lost := unknown[column(unknown, "last_known_level", "unknown").isin(LEVELS[1:])]):
            sentences.append(f"{lost['point'].iloc[0]} was {lost['last_known_level'].iloc[0]} when last heard from.")
    return level, " ".join(sentences)
