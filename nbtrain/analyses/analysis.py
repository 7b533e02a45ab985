"""What makes a function an analysis."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from nbtrain.analyses.common.selection import NothingToShow
from nbtrain.analyses.result import Result
from nbtrain.errors import NbtrainError
from nbtrain.options import Capability, Option, Setting, checked, settings_of
from nbtrain.threads import one_thread
from nbtrain.training.snapshot import Snapshot

Tab: TypeAlias = Literal["Progress", "Fit", "Inputs", "Network", "Diagnosis"]
Split = Annotated[Literal["all", "train", "validation", "test"], Option("The rows to use.")]
Output = Annotated[Any | None, Option("The target, or the class, to look at.")]

_NEEDS = {
    "numbers": "numeric targets",
    "classes": "classes",
    "layers": "a multilayer network",
    "time": "a time series",
    "prototypes": "a map or a competitive layer",
    "grid": "a map",
}


@dataclass(frozen=True)
class Analysis:
    """A function from a snapshot and typed options to a `Result`, with its place in the workbench.

    Attributes
    ----------
    title : str
        Its name in the workbench and the report.
    tab : str
        The tab that holds it.
    rank : int
        Its place in the tab; the lowest opens first.
    needs : frozenset of Capability
        What the run must offer.
    slow : bool
        Whether it takes seconds, and so is run on request and not for every frame.
    """

    function: Callable[..., Result]
    title: str
    tab: Tab
    rank: int
    needs: frozenset[Capability]
    slow: bool

    @property
    def name(self) -> str:
        """Its name under ``run.analyses``."""
        return self.function.__name__

    @property
    def help(self) -> str:
        """Its docstring, up to the first section."""
        return (inspect.getdoc(self.function) or "").split("\n\nParameters\n")[0]

    @property
    def settings(self) -> Mapping[str, Setting]:
        """Its options."""
        return settings_of(self.function)

    def applies(self, snapshot: Snapshot) -> bool:
        """Tell whether a run has what this analysis needs."""
        return self.needs <= snapshot.capabilities

    def __call__(self, snapshot: Snapshot, **options: Any) -> Result:
        if lacking := self.needs - snapshot.capabilities:
            needs = " and ".join(_NEEDS[each] for each in sorted(lacking))
            raise NbtrainError(f'"{self.name}" needs {needs}, and this is a {snapshot.problem.name} run.')
        with one_thread(), np.errstate(all="ignore"):
            try:
                result = self.function(snapshot, **checked(self.function, options))
            except NothingToShow as reason:
                return Result(pd.DataFrame(), {}, str(reason))
        caveat = snapshot.data.caveat
        return replace(result, reading=f"{result.reading} {caveat}") if caveat and self.tab != "Network" else result


def analysis(
    title: str, tab: Tab, rank: int, *needs: Capability, slow: bool = False
) -> Callable[[Callable[..., Result]], Analysis]:
    """Declare an analysis. Put it in a module of the same name in this package, and it appears everywhere."""
    return lambda function: Analysis(function, title, tab, rank, frozenset(needs), slow)
