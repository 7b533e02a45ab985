"""``python -m nbtrain`` is the ``nbtrain`` command."""

from nbtrain.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
