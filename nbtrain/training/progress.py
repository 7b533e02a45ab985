"""Running work to its end behind a progress bar."""

import time

from nbtrain.threads import one_thread
from nbtrain.training.session import Steppable
from nbtrain.training.snapshot import Snapshot

_REFRESH_SECONDS = 0.2


def run_to_end(work: Steppable, progress: bool) -> Snapshot:
    """Step until done. An interruption ends the work and returns the run so far."""
    from tqdm import tqdm  # the plain bar: the notebook one would load ipywidgets

    bar = tqdm(total=work.progress.total, unit=work.progress.unit, leave=False) if progress else None
    due = 0.0
    try:
        with one_thread():
            while not work.done:
                work.step()
                if bar is not None and time.monotonic() > due:
                    due = time.monotonic() + _REFRESH_SECONDS
                    bar.n, bar.total, bar.unit, text = work.progress
                    bar.set_postfix_str(text)
    except KeyboardInterrupt:
        work.stop()
    finally:
        if bar is not None:
            bar.close()
    return work.snapshot
