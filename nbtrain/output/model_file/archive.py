"""Values as JSON, with their arrays beside it in a zip archive.

JSON's own values stand for themselves, and its lists for tuples. Every object says what it ``"is"``.
"""

import math
import zipfile
from typing import Any

import numpy as np
import pandas as pd

from nbtrain.data.limits import MOST_BYTES
from nbtrain.output.model_file import tables
from nbtrain.output.model_file.cells import CELL_TAGS, CELLS
from nbtrain.output.model_file.tags import RECORDS, TAGS
from nbtrain.training.history import Checkpoint

_LONG = 64  # items, from which a tuple is worth packing into an array
_PLAIN = {type(None), bool, int, str}


class Writer:
    """Turns values into JSON's, and writes their arrays."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._written: dict[int, tuple[Any, str]] = {}  # holding each array keeps its id from being used again

    def write(self, value: Any) -> Any:
        """Return what stands for a value in the document. A cell of a type that has no tag becomes text."""
        kind = type(value)
        if kind in _PLAIN or (kind is float and math.isfinite(value)):
            return value
        if kind in TAGS:
            fields = RECORDS[TAGS[kind]].fields
            return self._object(TAGS[kind], {name: getattr(value, field) for name, field in fields.items()})
        if kind in CELL_TAGS:
            if kind is dict and all(type(key) is str and key != "is" for key in value):
                return self._object("fields", value)
            return self._object(CELL_TAGS[kind], {"of": CELLS[CELL_TAGS[kind]].parts(value)})
        if isinstance(value, tuple):
            return self._tuple(value)
        if isinstance(value, pd.DataFrame):
            return self._object("table", tables.take_apart(value))
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return {"is": "array", "entry": self._array(value)}
        if isinstance(value, np.generic) and value.dtype.kind in "biufMm" and value.itemsize <= 8:
            number = value.view(np.int64).item() if value.dtype.kind in "Mm" else value.item()
            return self._object("scalar", {"dtype": value.dtype.name, "value": number})
        return str(value)

    def _object(self, tag: str, fields: dict[str, Any]) -> dict[str, Any]:
        return {"is": tag} | {name: self.write(value) for name, value in fields.items()}

    def _tuple(self, items: tuple[Any, ...]) -> Any:
        kinds = set(map(type, items))
        if kinds == {Checkpoint} and len({(each.weights.dtype, each.weights.shape) for each in items}) == 1:
            epochs, weights = zip(*items, strict=True)
            return self._object("checkpoints", {"epochs": epochs, "weights": np.stack(weights)})
        if kinds == {str} and len(items) >= _LONG and len(distinct := dict.fromkeys(items)) < _LONG:
            places = {text: place for place, text in enumerate(distinct)}
            codes = np.fromiter(map(places.__getitem__, items), np.int8, len(items))
            return self._object("repeats", {"of": tuple(distinct), "codes": codes})
        return list(items) if kinds <= _PLAIN else [self.write(item) for item in items]

    def _array(self, array: np.ndarray[Any, Any]) -> str:
        if id(array) not in self._written:
            entry = zipfile.ZipInfo(f"{len(self._written)}.npy")
            # Floats hardly shrink, and trying would be most of the time of a save.
            entry.compress_type = zipfile.ZIP_STORED if array.itemsize > 2 else zipfile.ZIP_DEFLATED
            with self._archive.open(entry, "w", force_zip64=array.nbytes > 2**30) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)
            self._written[id(array)] = array, entry.filename
        return self._written[id(array)][1]


class Reader:
    """Undoes `Writer`. It builds only what the tables of tags list."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        if sum(entry.file_size for entry in archive.infolist()) > 2 * MOST_BYTES:
            raise ValueError("The archive unpacks to more than any run holds.")
        self._archive = archive
        self._arrays: dict[str, Any] = {}

    def read(self, node: Any) -> Any:
        """Return the value that a part of the document stands for."""
        if isinstance(node, list):
            return tuple(node if set(map(type, node)) <= _PLAIN else map(self.read, node))
        if not isinstance(node, dict):
            return node
        tag, fields = node["is"], {name: self.read(value) for name, value in node.items() if name != "is"}
        match tag:
            case "fields":
                return fields
            case "array":
                return self._array(fields["entry"])
            case "scalar":
                return np.array(fields["value"]).astype(np.dtype(fields["dtype"]))[()]
            case "table":
                return tables.put_together(fields)
            case "checkpoints":
                return tuple(Checkpoint(*each) for each in zip(fields["epochs"], fields["weights"], strict=True))
            case "repeats":
                return tuple(map(fields["of"].__getitem__, fields["codes"].tolist()))
        if tag in CELLS:
            return CELLS[tag].join(*fields["of"])
        kind, attributes = RECORDS[tag]
        return kind(**{attributes[name]: value for name, value in fields.items()})

    def _array(self, entry: str) -> Any:
        if entry not in self._arrays:
            with self._archive.open(entry) as file:
                self._arrays[entry] = np.lib.format.read_array(file, allow_pickle=False)
                if file.read(1):  # reading to the end is also what checks the checksum
                    raise ValueError("An array is longer than its header says.")
        return self._arrays[entry]
