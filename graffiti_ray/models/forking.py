"""Forking only while the main thread alone has used a model.

A child would wait for ever for a lock that another thread's use of one held at that moment.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_forking = threading.Lock()
_shared = threading.Event()


def note_thread() -> None:
    """Call it before using a model."""
    if not _shared.is_set() and threading.current_thread() is not threading.main_thread():
        with _forking:
            _shared.set()


@contextmanager
def only_thread() -> Iterator[bool]:
    """Whether no other thread has used a model. If so, none begins to until the block ends."""
    note_thread()
    with _forking:
        yield not _shared.is_set()
