"""`example`: a simulated site to try the tool on."""

from pathlib import Path

import pandas as pd

from landslide_cli.errors import InputError, OutputError
from landslide_cli.simulation.samples import SAMPLES


def example(folder: Path, site: str = "reservoir", seed: int = 0) -> tuple[Path, pd.DataFrame]:
    sample, data = SAMPLES[site], f"simulated_{site}.csv"
    table = sample.table(seed)
    files = {
        folder / data: table.to_csv(index=False, lineterminator="\n").encode(),
        folder / "site.yaml": sample.config(data, seed).encode(),
    }
    try:
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise InputError(
                    f"{path} already exists and differs from the example, so it is left alone. Choose another folder."
                )
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            path.write_bytes(content)
    except OSError as error:
        raise OutputError(f"{error.filename or folder}: cannot write the example: {error.strerror}.") from None
    return folder / "site.yaml", table
