"""Copy the sample sites' latest metrics to tests/baseline, with a manifest that holds no local paths."""

import json
import shutil
import sys
from pathlib import Path

if __name__ == "__main__":
    for site in sys.argv[1:]:
        source, target = Path("results/regress", site), Path("tests/baseline", site)
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / "metrics.csv", target)
        manifest = json.loads((source / "manifest.json").read_bytes())
        manifest |= {"commands": {}, "files": {"metrics.csv": manifest["files"]["metrics.csv"]}}
        (target / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
