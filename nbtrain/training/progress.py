"""Running work to its end behind a progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nbtrain.heartbeat import listening
from nbtrain.threads import one_thread
from nbtrain.training.session import Progress, Steppable
from nbtrain.training.snapshot import Snapshot

_REFRESH_SECONDS = 0.2


def run_to_end(begin: Callable[[], Steppable], progress: bool) -> Snapshot:
    """Begin some work and step it until done. An interruption ends it, and returns the run so far."""
    begun: list[Steppable] = []
    with one_thread(), _bar(progress, lambda: begun[0].progress if begun else None) as refresh:
        begun.append(work := begin())
        try:
            while not work.done:
                work.step()
                refresh()
        except KeyboardInterrupt:
            work.stop()
    return work.snapshot


@contextmanager
def _bar(shown: bool, progress: Callable[[], Progress | None]) -> Iterator[Callable[[], None]]:
    if not shown:
        yield lambda: None
        return
    from tqdm import tqdm  # the plain bar: the notebook one would load ipywidgets

    # Jupyter paints standard error red, as if something had failed.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    with tqdm(file=stream, leave=False, bar_format="Preparing, and choosing a design [{elapsed}]") as bar:
        due = 0.0

        def refresh() -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _REFRESH_SECONDS
                if now := progress():
                    bar.bar_format = "{percentage:3.0f}%|{bar:20}| {n:,.0f}/{total:,.0f}{unit} [{elapsed}]{postfix}"
                    bar.n, bar.total, bar.unit = now.done, max(now.total, now.done, 1), now.unit
                    bar.set_postfix_str(now.text, refresh=False)
                bar.refresh()

        with listening(refresh):
            yield refresh
