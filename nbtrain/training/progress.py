"""Running work to its end behind a progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from nbtrain.heartbeat import listening
from nbtrain.threads import one_thread
from nbtrain.training.session import Progress, Steppable
from nbtrain.training.snapshot import Snapshot

_REFRESH_SECONDS = 0.2
_QUIET_SECONDS = 0.5  # so that a refusal of the input comes with no bar above it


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
    stream = sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr
    started, due, bar = time.monotonic(), 0.0, None

    def refresh() -> None:
        nonlocal due, bar
        if (clock := time.monotonic()) < due:
            return
        if (now := progress()) is None and clock < started + _QUIET_SECONDS:
            return
        due = clock + _REFRESH_SECONDS
        if bar is None:
            bar = stack.enter_context(tqdm(file=stream, leave=False, bar_format="Choosing a design [{elapsed}]"))
        if now:
            bar.bar_format = "{percentage:3.0f}%|{bar:20}| {n:,.0f}/{total:,.0f}{unit} [{elapsed}]{postfix}"
            bar.n, bar.total, bar.unit = now.done, max(now.total, now.done, 1), now.unit
            bar.set_postfix_str(now.text, refresh=False)
        bar.refresh()

    with ExitStack() as stack, listening(refresh):
        yield refresh
