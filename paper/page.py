"""The index page, and the tables and figures that it shows."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader

from landslide_cli.outputs.result import Plot, Result
from landslide_cli.outputs.words import as_text


@dataclass
class Page:
    result: Result = field(default_factory=lambda: Result("paper"))
    blocks: list[dict[str, Any]] = field(default_factory=list)

    def section(self, title: str, text: str) -> None:
        self.blocks.append({"section": title, "text": text})

    def table(self, name: str, title: str, text: str, table: pd.DataFrame) -> None:
        self.result.tables[f"tables/{name}"] = table
        digits = {column: table[column].map("{:.5g}".format, "ignore") for column in table.select_dtypes(float)}
        cells = as_text(table.assign(**digits))
        self.blocks.append(
            {
                "title": title,
                "text": text,
                "file": f"tables/{name}.csv",
                "columns": list(cells),
                "rows": cells.to_numpy(),
            }
        )

    def figure(self, name: str, title: str, plot: Plot) -> None:
        self.result.figures[f"figures/{name}"] = plot
        self.blocks.append({"title": title, "text": f"Simulated data. {plot.caption}", "image": f"figures/{name}.png"})

    def finished(self) -> Result:
        templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
        self.result.documents["index.html"] = templates.get_template("index.html").render(blocks=self.blocks)
        return self.result
