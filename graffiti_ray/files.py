"""Finding a typed path, replacing a file or folder in one step, and locking one."""

import fcntl
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

DRAFT_PREFIX = ".graffiti-"
RETRY_EVERY_S = 0.02


def expand_home(name: str | os.PathLike[str]) -> Path:
    """As a shell does it: `~draft.md` stays as it is, where `Path.expanduser` would raise."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def write_atomically(
    path: Path, chunks: Iterable[bytes], like: Path | None = None, *, durable: bool = True
) -> None:
    """A reader sees the old file or the new one, whole. `durable` waits for the disk.

    The file keeps its owner and mode. A new one takes those of `like`, or is private.
    """
    if path.exists() and not path.is_file():  # /dev/stdout, or a pipe
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(13, "The file is read-only", str(path))
    draft = _draft_of(path)
    try:
        descriptor, named = _open_draft(draft)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        with os.fdopen(descriptor, "wb") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)  # tells `remove_drafts` that its writer lives
            stream.writelines(chunks)
            stream.flush()
            if model := path if path.exists() else like:
                status = model.stat()
                with suppress(PermissionError):
                    os.fchown(descriptor, status.st_uid, status.st_gid)
                os.fchmod(descriptor, status.st_mode & 0o7777)
            if durable:
                os.fsync(descriptor)
            if not named:
                # Any `src_dir_fd` makes Python call linkat, which can follow this link.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
            draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _draft_of(path: Path) -> Path:
    return path.with_name(DRAFT_PREFIX + os.urandom(8).hex())


def _open_draft(draft: Path) -> tuple[int, bool]:
    """Where Linux allows it, the draft has no name until it is whole, so a kill leaves nothing."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o600), False
    return os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), True


def remove_drafts(folder: Path) -> None:
    """Delete what killed writers left in this folder. Call it once before writing there."""
    for draft in folder.glob(DRAFT_PREFIX + "[0-9a-f]" * 16):
        with suppress(OSError):
            if draft.is_file() and not is_locked(draft):
                draft.unlink()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a private folder to fill, which then becomes `path`, if that is absent or empty."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    draft.mkdir(0o700)
    try:
        yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def try_lock(path: Path, wait_s: float = 0) -> IO[str] | None:
    """The lock, held until the result is closed or the process ends; None if another has it."""
    lock, deadline = path.open("a"), time.monotonic() + wait_s
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        if time.monotonic() >= deadline:
            lock.close()
            return None
        time.sleep(RETRY_EVERY_S)


@contextmanager
def locked(path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Waits for as long as another process or thread holds the lock."""
    if (lock := try_lock(path)) is None:
        on_wait()
        lock = path.open("a")
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
