"""A way to pause or cancel long work from another thread.

Heavy code calls `beat` between mini-batches and row chunks. Whoever runs that code may listen, and block
(to pause) or raise (to cancel) in the listener.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[], None] | None] = ContextVar("listener", default=None)


def beat() -> None:
    """Let this thread's listener, if it has one, block or raise."""
    if listener := _listener.get():
        listener()


@contextmanager
def listening(listener: Callable[[], None]) -> Iterator[None]:
    """Call `listener` at every beat of this thread."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
