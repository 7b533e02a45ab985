"""A predictor's steps as one row of spreadsheet formulas, and the table of constants that they refer to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, assert_never

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from nbtrain.arrays import Floats
from nbtrain.data.columns import Column
from nbtrain.errors import NbtrainError
from nbtrain.output.exporters.facts import is_one_of_n
from nbtrain.predictor.decoding import Classes
from nbtrain.predictor.steps import (
    Activation,
    Affine,
    Average,
    Code,
    Fill,
    Nearest,
    Scale,
    Stack,
    Step,
    Steps,
    Transform,
)

MOST_COLUMNS, MOST_ROWS = 16_384, 1_048_576  # of a sheet
_LONG_FORMULA = 4000  # characters; the limit is 8,192
# Each uses its argument once, so that a node is one cell. The bounds keep EXP and COSH from overflowing.
_FUNCTIONS = {
    "same": "{}",
    "linear": "{}",
    "log": "LN({})",
    "exp": "EXP({})",
    "reciprocal": "1/({})",
    "tanh": "TANH({})",
    "sigmoid": "(TANH(({})/2)+1)/2",
    "gaussian": "EXP(-MIN(POWER({},2),700))",
    "sech": "1/COSH(MIN(ABS({}),700))",
    "relu": "MAX({},0)",
}


class Cell(NamedTuple):
    """An expression, and its value for the example row, which programs show until they recalculate."""

    formula: str
    value: Any


class Formulas:
    """The working columns of row 2, and the rows of the Weights sheet, as they accumulate. Missing is ``""``."""

    def __init__(self, first_column: int) -> None:
        self.working: list[tuple[str, Cell]] = []
        self.constants: list[tuple[str, Sequence[Any]]] = []
        self._first = first_column
        self._placed: dict[tuple[str, ...], tuple[str, list[Cell]]] = {}

    def constant(self, title: str, values: Iterable[Any]) -> str:
        """Add a row of constants, and return their range."""
        self.constants.append((title, values := list(values)))
        check_room(len(values) + 1, row := len(self.constants))
        return f"Weights!$B${row}:${xl_col_to_name(len(values))}${row}"

    def each_constant(self, title: str, values: Iterable[Any]) -> list[str]:
        """Add a row of constants, and return a reference to each."""
        self.constant(title, values := list(values))
        return [f"Weights!${xl_col_to_name(at + 1)}${len(self.constants)}" for at in range(len(values))]

    def place(self, title: str, cells: Sequence[Cell]) -> tuple[str, list[Cell]]:
        """Give each expression a column, and return references to the whole and to each."""
        formulas = tuple(cell.formula for cell in cells)
        if formulas in self._placed:  # as when each member of a committee takes the same inputs
            return self._placed[formulas]
        start = self._first + len(self.working)
        check_room(start + len(cells))
        self.working += [(f"{title} {at + 1}" if len(cells) > 1 else title, cell) for at, cell in enumerate(cells)]
        placed = [Cell(f"{xl_col_to_name(start + at)}2", cell.value) for at, cell in enumerate(cells)]
        result = f"{placed[0].formula}:{placed[-1].formula}", placed
        self._placed[tuple(cell.formula for cell in placed)] = result
        return result

    def read(self, typed: str, column: Column, function: str, value: float) -> tuple[Cell, str | None]:
        """Return the value of what was typed in a cell, and for a category, the range that lists the choices."""
        if column.categories is None:
            absent = f'OR(TRIM({typed})=""{"".join(f",{typed}={float(code)!r}" for code in column.missing)})'
            formula = f'IF({absent},"",{_FUNCTIONS[function].format(f"{typed}+0")})'
            return self.place(f"read {column.name}", [Cell(formula, value)])[1][0], None
        # MATCH would take * and ? in a category for wildcards, and would confuse "a" with "A".
        loose = [" ".join(each.lower().split()) for each in column.categories]
        counts = Counter(loose)
        names = self.constant(f"categories of {column.name}", column.categories)
        numbers = self.constant("their numbers", range(1, len(loose) + 1))
        keys = self.constant("in any letter case", loose)
        unique = self.constant("their numbers", (at * (counts[key] == 1) for at, key in enumerate(loose, 1)))
        exactly = f"SUMPRODUCT(EXACT({names},{typed})*{numbers})"
        loosely = f"SUMPRODUCT(EXACT({keys},LOWER(TRIM({typed})))*{unique})"
        number = self.place(f"find {column.name}", [Cell(f"MAX({exactly},{loosely})", value + 1)])[1][0].formula
        return self.place(f"read {column.name}", [Cell(f'IF({number}=0,"",{number}-1)', value)])[1][0], names

    def walk(self, steps: Steps, cells: list[Cell]) -> list[Cell]:
        """Return the expressions for the outputs of some steps."""
        for step in steps:
            values = step(np.array([[cell.value for cell in cells]], float))[0].tolist()
            cells = [Cell(*each) for each in zip(self._step(step, cells), values, strict=True)]
        return cells

    def label(self, classes: Classes, labels: Sequence[Any], chances: list[Cell]) -> Cell:
        """Return the expression for the chosen class."""
        chosen = int(classes.choose(np.array([[cell.value for cell in chances]]))[0])
        if classes.threshold is not None:
            threshold = self.each_constant(f"threshold for {classes.names[classes.positive]}", [classes.threshold])[0]
            own = chances[classes.positive]
            rank = Cell(f"IF({own.formula}>={threshold},2,-1)", 2 if own.value >= classes.threshold else -1)
            chances = [rank if at == classes.positive else cell for at, cell in enumerate(chances)]
        ranks = self.place("rank", chances)[0]
        return Cell(f"INDEX({self.constant('classes', labels)},1,MATCH(MAX({ranks}),{ranks},0))", labels[chosen])

    def _step(self, step: Step, cells: list[Cell]) -> list[str]:
        xs = [cell.formula for cell in cells]
        match step:
            case Transform(functions):
                return [_FUNCTIONS[name].format(x) for name, x in zip(functions, xs, strict=True)]
            case Code(tables):
                return [code for x, table in zip(xs, tables, strict=True) for code in self._coded(x, table)]
            case Fill(values, flagged):
                means = self.each_constant("value if missing", values)
                filled = [f'IF({x}="",{mean},{x})' for x, mean in zip(xs, means, strict=True)]
                return filled + [f'IF({xs[at]}="",1,0)' for at in flagged]
            case Scale(centres, spreads, undo):
                terms = zip(
                    xs, self.each_constant("centre", centres), self.each_constant("spread", spreads), strict=True
                )
                return [f"({x})*{s}+{c}" if undo else f"({x}-{c})/{s}" for x, c, s in terms]
            case Affine(weights, bias):
                signals = self.place("signal", cells)[0]
                rows = [self.constant(f"weights of node {at}", row) for at, row in enumerate(weights.T, 1)]
                biases = self.each_constant("biases", bias)
                return [f"SUMPRODUCT({signals},{row})+{each}" for row, each in zip(rows, biases, strict=True)]
            case Activation("softmax"):
                whole, nets = self.place("net input", cells)
                top = max(cell.value for cell in nets)
                odds = [Cell(f"EXP(MAX({x}-MAX({whole}),-700))", float(np.exp(value - top))) for x, value in nets]
                whole, odds = self.place("odds", odds)
                return [f"{cell.formula}/SUM({whole})" for cell in odds]
            case Activation("vote"):
                whole = self.place("chance", cells)[0]
                return [f"IF(MATCH(MAX({whole}),{whole},0)={at + 1},1,0)" for at in range(len(cells))]
            case Activation(name):
                return [_FUNCTIONS[name].format(x) for x in xs]
            case Average(branches, shares):
                return self._average(branches, shares, self.place("prepared", cells)[1])
            case Stack(branches):
                cells = self.place("prepared", cells)[1]
                return [cell.formula for branch in branches for cell in self.walk(branch, cells)]
            case Nearest(prototypes):
                point = self.place("prepared", cells)[0]
                rows = [self.constant(f"prototype of node {at}", row) for at, row in enumerate(prototypes)]
                squares = np.square(prototypes - [cell.value for cell in cells]).sum(axis=1).tolist()
                distances = [Cell(f"SUMXMY2({point},{row})", each) for row, each in zip(rows, squares, strict=True)]
                whole = self.place("distance", distances)[0]
                return [f"MATCH(MIN({whole}),{whole},0)-1"]
            case _:
                assert_never(step)

    def _coded(self, x: str, table: Floats | None) -> list[str]:
        if table is None:
            return [x]
        if is_one_of_n(table):
            return [f'IF({x}="","",IF({x}={at},1,0))' for at in range(len(table))]
        return [f'IF({x}="","",INDEX({self.constant("codes", codes)},1,{x}+1))' for codes in table.T]

    def _average(self, branches: Sequence[Steps], shares: Sequence[float], cells: list[Cell]) -> list[str]:
        sums: list[Cell] = []
        for branch, share, reference in zip(branches, shares, self.each_constant("shares", shares), strict=True):
            terms = [Cell(f"{reference}*({x})", share * value) for x, value in self.walk(branch, cells)]
            pairs = zip(sums, terms, strict=False)
            sums = [Cell(f"{a.formula}+{b.formula}", a.value + b.value) for a, b in pairs] or terms
            if len(sums[0].formula) > _LONG_FORMULA:
                sums = self.place("sum so far", sums)[1]
        return [cell.formula for cell in sums]


def check_room(columns: int, rows: int = 0) -> None:
    """Refuse what does not fit on a sheet."""
    if columns > MOST_COLUMNS or rows > MOST_ROWS:
        raise NbtrainError(
            f"The model needs more than the {MOST_COLUMNS:,} columns or {MOST_ROWS:,} rows of a sheet. "
            "Export it as .py, .c or .onnx, or train a smaller one."
        )
