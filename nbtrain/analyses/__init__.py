"""Questions put to a snapshot, one a file."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from functools import cache, partial, update_wrapper
from typing import get_args

from nbtrain.analyses.analysis import Analysis, Tab
from nbtrain.analyses.result import Result
from nbtrain.errors import unknown
from nbtrain.training.snapshot import Snapshot


@cache
def catalogue() -> dict[str, Analysis]:
    """Return every analysis by name, in the order of the workbench's tabs."""
    found = [each for name in _modules() if (each := _load(name))]
    return {each.name: each for each in sorted(found, key=lambda each: (get_args(Tab).index(each.tab), each.rank))}


def find(name: str) -> Analysis:
    """Return an analysis, importing no other."""
    if name in _modules() and (found := _load(name)):
        return found
    raise unknown("analysis", name, catalogue())


def _modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]


def _load(name: str) -> Analysis | None:
    found = getattr(importlib.import_module(f"{__name__}.{name}"), name, None)
    return found if isinstance(found, Analysis) else None


class Analyses:
    """The analyses of a run, each a method that returns a `Result`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __dir__(self) -> list[str]:
        return [name for name, each in catalogue().items() if each.applies(self._snapshot)]

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {catalogue()[name].help.splitlines()[0]}" for name in dir(self))

    def __getattr__(self, name: str) -> Callable[..., Result]:
        if name.startswith("_") or not (found := catalogue().get(name)):
            raise AttributeError(name if name.startswith("_") else str(unknown("analysis", name, catalogue())))
        method = update_wrapper(partial(found, self._snapshot), found.function, updated=())
        signature = inspect.signature(found.function)
        method.__signature__ = signature.replace(parameters=list(signature.parameters.values())[1:])  # type: ignore[attr-defined]
        return method
