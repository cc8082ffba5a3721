"""Sizing LMDB's map, and growing it while other threads are at work."""

import mmap
import resource
import threading
from collections import Counter
from collections.abc import Callable

MOST_HEADROOM = 1 << 34  # a 39-bit kernel has room for 32 of these
LEAST_HEADROOM = 1 << 20
LONGEST_WAIT_S = 10


def headroom() -> int:
    """Address space only: the file grows as it fills."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return MOST_HEADROOM if limit == resource.RLIM_INFINITY else min(MOST_HEADROOM, limit // 32)


def map_size(used: int, mapped: int = 0) -> int:
    """Enough to write every page again, and headroom; less where address space is short."""
    spare = used + headroom()
    while spare > LEAST_HEADROOM and not _can_map(used + 2 * spare - mapped):
        spare //= 2
    return -((used + spare) // -mmap.PAGESIZE) * mmap.PAGESIZE


def _can_map(size: int) -> bool:
    try:
        mmap.mmap(-1, max(size, 1), flags=mmap.MAP_PRIVATE, prot=0).close()
    except OSError, OverflowError:
        return False
    return True


class Transactions:
    """Counts a process's open transactions, since its map can move only while there is none."""

    def __init__(self) -> None:
        self._open: Counter[int] = Counter()  # by thread
        self._changed = threading.Condition()
        self._waiting = 0

    def enter(self) -> int:
        """Gives what `leave` takes."""
        thread = threading.get_ident()
        with self._changed:
            while self._waiting and thread not in self._open:
                self._changed.wait()
            self._open[thread] += 1
        return thread

    def leave(self, thread: int) -> None:
        with self._changed:
            self._open[thread] -= 1
            if not self._open[thread]:
                del self._open[thread]
            if self._waiting:
                self._changed.notify_all()

    def between(self, act: Callable[[], None]) -> bool:
        """Act when none is open. False if this thread has one, or another's does not end."""
        with self._changed:
            if threading.get_ident() in self._open:
                return False
            self._waiting += 1
            try:
                if is_quiet := self._changed.wait_for(lambda: not self._open, LONGEST_WAIT_S):
                    act()
                return is_quiet
            finally:
                self._waiting -= 1
                self._changed.notify_all()
