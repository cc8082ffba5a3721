"""Replacing a file in one step."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, chunks: Iterable[bytes], like: Path | None = None) -> None:
    """The file keeps its owner and mode. A new one takes those of `like`, or is private."""
    if path.exists() and not path.is_file():  # /dev/stdout, or a pipe
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(13, "The file is read-only", str(path))
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".graffiti-")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(descriptor)
        if model := path if path.exists() else like:
            with suppress(PermissionError):
                os.chown(draft, model.stat().st_uid, model.stat().st_gid)
            shutil.copymode(model, draft)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
