"""Ctrl-Z while a command is run from Python."""

import contextlib
import signal
import threading
from collections.abc import Iterator

from . import _native


@contextlib.contextmanager
def suspending_runs() -> Iterator[None]:
    """Makes Ctrl-Z stop the runs along with Python, unless the program handles it by itself."""
    # Only the main thread may set a handler.
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTSTP) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTSTP, lambda *_: _native.suspend())
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
