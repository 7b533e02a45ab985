"""The calls that made a run, and the Python that repeats them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nbtrain.data.splitting import PARTS
from nbtrain.trainers import Trainer

_LINE = 88


class Call(NamedTuple):
    """One link in a chain such as ``nt.train(...).resume(...)``.

    Attributes
    ----------
    name : str
        "train", "committee" or "search" for the first; then "resume", "at" or "with_threshold".
    keywords : mapping
        Its arguments.
    epoch : int
        The epoch at which it took effect.
    """

    name: str
    keywords: Mapping[str, Any]
    epoch: int = 0


def source(calls: Sequence[Call], table: str = "table") -> str:
    """Write calls as one Python expression, where `table` is an expression for the table."""
    links: list[str] = []
    for call in calls:
        arguments = [table] * (not links) + [f"{name}={literal(value)}" for name, value in call.keywords.items()]
        text = ", ".join(arguments)
        if len(text) > _LINE - 20:
            text = "\n" + "".join(f"    {argument},\n" for argument in arguments)
        links.append(f".{call.name}({text})")
    return "nt" + "".join(links)


def literal(value: Any) -> str:
    """Write a setting's value as Python."""
    if isinstance(value, Trainer):
        return f"nt.{value!r}" if value.keywords() else repr(value.name)
    if isinstance(value, tuple) and len(value) == 1 and not isinstance(value[0], float):
        return repr(value[0])
    if isinstance(value, tuple) and len(value) > 20 and set(value) <= set(PARTS):
        digits = "".join(str(PARTS.index(label)) for label in value)
        return f"[{PARTS}[int(part)] for part in {digits!r}]"
    return repr(value)
