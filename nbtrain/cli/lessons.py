"""``nbtrain lessons``: copy the teaching notebooks out."""

import os
import shutil
from pathlib import Path

from nbtrain.cli.flags import Parser
from nbtrain.errors import NbtrainError

_PACKAGE = Path(__file__).parent.parent
HOMES = _PACKAGE / "notebooks", _PACKAGE.parent / "notebooks"  # in a wheel, and in a checkout


def main(words: list[str]) -> None:
    """Copy each lesson that the folder lacks."""
    parser = Parser("lessons", "Copy the lessons into a folder. Files that are already there are kept.")
    parser.add_argument("folder", nargs="?", type=Path, default="lessons", metavar="FOLDER", help="Default: lessons.")
    folder = parser.parse_args(words).folder
    home = next((home for home in HOMES if any(home.glob("*.ipynb"))), None)
    if home is None:
        raise NbtrainError("This installation has no lessons. Install nbtrain again.")
    names = [path.relative_to(home) for path in sorted(home.rglob("*")) if path.is_file()]
    names = [name for name in names if not any(part.startswith((".", "__")) for part in name.parts)]
    new = [name for name in names if not os.path.lexists(folder / name)]
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(home / name, folder / name)
    kept = f", and kept {len(names) - len(new)} already there" if len(new) < len(names) else ""
    print(f'Copied {len(new)} of {len(names)} files to "{folder}"{kept}. Run nbtrain to open them in JupyterLab.')
