"""The points from above, by level and by velocity."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from landslide_cli.methods.series import Array
from landslide_cli.outputs.style import INK, LEVEL_COLOURS, legend, panels, shorten

METRES_A_DEGREE = 111_200
MARKERS = {"green": "o", "unknown": "X", "yellow": "D", "orange": "s", "red": "^"}


def plan_figure(coordinates: Array, geographic: bool, state: pd.DataFrame) -> Figure:
    """`state` is the warnings table, indexed by point in the order of `coordinates`."""
    centre = np.nanmean(coordinates, axis=0)
    east, north = (
        (coordinates - centre) * (METRES_A_DEGREE * np.array([np.cos(np.radians(centre[1])), 1]) if geographic else 1)
    ).T
    figure, (levels, speeds) = panels("Plan view", [3.2, 3.2], legend_rows=1, shared=False)
    size = float(np.clip(20_000 / len(state), 2, 50))
    for level, marker in MARKERS.items():
        if (chosen := (state.level == level).to_numpy()).any():
            look = (
                {"s": size, "linewidths": 0}
                if level == "green"
                else {"s": max(size, 22), "edgecolors": INK, "linewidths": 0.4}
            )
            label = f"{level} ({chosen.sum():,})"
            levels.scatter(
                east[chosen],
                north[chosen],
                color=LEVEL_COLOURS[level],
                marker=marker,
                label=label,
                rasterized=True,
                **look,
            )
    for name, x, y in zip(state.index, east, north) if len(state) <= 25 else ():
        levels.annotate(shorten(name, 16), (x, y), (5, 5), textcoords="offset points", fontsize=8)
    speed = np.abs(state.velocity_mm_per_day.to_numpy(float))
    order = np.argsort(np.nan_to_num(speed))
    top = np.quantile(np.nan_to_num(speed), 0.99 if len(state) > 200 else 1) or 1
    dots = speeds.scatter(
        east[order], north[order], size, speed[order], cmap="cool", vmin=0, vmax=top, linewidths=0, rasterized=True
    )
    for axes in (levels, speeds):
        box = axes.get_position()
        axes.set_position((box.x0, box.y0, box.width - 0.13, box.height))
        axes.set(xlabel="East of the centre (m)", ylabel="North of the centre (m)")
        axes.margins(0.08)
        axes.set_aspect("equal", "datalim")
    figure.colorbar(dots, speeds.inset_axes((1.02, 0, 0.025, 1)), label="Speed (mm/day)", extend="max")
    legend(levels, 5)
    return figure
