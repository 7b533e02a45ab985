"""A model as code, a spreadsheet or a graph. Each exporter walks the predictor's steps and knows nothing else."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from nbtrain.errors import NbtrainError, listing
from nbtrain.output.writing import Destination, model_path, replacing, source_of, writable
from nbtrain.predictor.model import Predictor
from nbtrain.training.snapshot import Snapshot


class Format(NamedTuple):
    """A kind of export: its name on a button, a sentence about it, and the module whose ``write`` makes it."""

    title: str
    help: str
    module: str


FORMATS = {
    ".py": Format("Python", "One module that needs numpy alone.", "python"),
    ".c": Format("C", "C99 with math.h and no allocation, for a microcontroller.", "c"),
    ".xlsx": Format("Excel", "Live formulas, with a row to type inputs into and fill down.", "spreadsheet"),
    ".onnx": Format("ONNX", "A graph for onnxruntime and other engines.", "graph"),
}


def export(snapshot: Snapshot, path: Destination) -> None:
    """Write the model, with all of its preparation, in the format that the path's extension names."""
    path = writable(path)
    contents = exported(snapshot, path.suffix, path.stem)
    with replacing(model_path(path, source_of(snapshot))) as file:
        file.write(contents)


def exported(snapshot: Snapshot, suffix: str, name: str = "model") -> bytes:
    """Return the contents of an export. In C, `name` begins every public name."""
    return exporter(suffix)(snapshot.predictor, name, snapshot.title)


def exporter(suffix: str) -> Callable[[Predictor, str, str], bytes]:
    """Return the function that writes a format, refusing one that is unknown or whose library is not installed."""
    if suffix.lower() not in FORMATS:
        raise NbtrainError(
            f"The name of an export must end with one of {listing(FORMATS)}. "
            "To keep the run itself, use save; for a page about it, report."
        )
    module = importlib.import_module(f"{__name__}.{FORMATS[suffix.lower()].module}")
    return module.write  # type: ignore[no-any-return]
