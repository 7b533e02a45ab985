"""The one owner of the process-wide BLAS thread limit.

Training uses one BLAS thread: small networks gain nothing from more, numpy's and SciPy's pools slow each other
down, and a fixed count keeps a seed's weights the same wherever the work runs.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import ModuleType

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limits = ExitStack()
_holders = 0


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread. The user's own limits return when the last holder leaves."""
    global _holders
    with _lock:
        if not _holders:
            _limits.enter_context(_libraries().limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limits.close()


@cache
def scipy_linalg() -> ModuleType:
    """Import `scipy.linalg` on first use, and bring the BLAS that it loads under the limit."""
    import scipy.linalg

    with _lock:
        _libraries.cache_clear()
        if _holders:
            _limits.enter_context(_libraries().limit(limits=1))
    return scipy.linalg
