"""Write this release's saved runs, which every later release must open: ``python -m tests.output.remake_saved_runs``.

Each release has its own folder, so the files of earlier ones are never touched.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np

from tests.output.runs import outputs_of, trained

SAVED = Path(__file__).parent / "saved"
KEPT = "fitting", "transforms", "committee", "threshold", "votes", "map", "clusters", "closed_loop"


def main():
    folder = SAVED / version("nbtrain")
    folder.mkdir(parents=True, exist_ok=True)
    expected = {}
    for kind in KEPT:
        run = trained(kind)
        run.save(folder / f"{kind}.nbtrain")
        run.save(folder / f"{kind}-shared.nbtrain", data=False)
        table = run.snapshot.data.table
        outputs = np.asarray(outputs_of(run, table), float)[:12].tolist()
        expected[kind] = {"outputs": outputs, "predictions": run.predict(table)[:12].astype(str).to_numpy().tolist()}
        if run.problem != "classification":
            del expected[kind]["predictions"]
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
