"""How nbtrain refuses input, and how it warns."""

import difflib
from collections.abc import Iterable


class NbtrainError(ValueError):
    """A refusal of the user's input. The message names the cause and the way out."""


class NbtrainWarning(UserWarning):
    """Something that the user should know about a result that was still produced."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote names for a sentence, cutting a long list short."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > most:
        return f"{', '.join(quoted[:most])} and {len(quoted) - most:,} more"
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def unknown(kind: str, name: object, known: Iterable[object]) -> NbtrainError:
    """Build the error for a name that does not exist, suggesting the nearest one that does."""
    folded = {str(each).strip().casefold(): each for each in known}
    nearest = difflib.get_close_matches(str(name).strip().casefold(), folded, n=1)
    advice = f'Did you mean "{folded[nearest[0]]}"?' if nearest else f"There are {listing(folded.values(), 12)}."
    return NbtrainError(f'There is no {kind} "{name}". {advice}')
