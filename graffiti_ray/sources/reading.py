"""From what the user typed to a stream of documents."""

import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from zipfile import BadZipFile

from graffiti_ray.document import Origin, Problem
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.sources.files import GZIP_MAGIC, ZIP_MAGIC, SourceFile, gunzipped, zip_members
from graffiti_ray.sources.folders import folder_files
from graffiti_ray.sources.formats import READERS, recognise
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.settings import ReadOptions

__all__ = ["ReadOptions", "Source", "open_source"]


class Source:
    """Iterate over it once; `complete` and `hints` hold after that.

    Iterating raises SourceError when the rest of the source cannot be read.
    """

    def __init__(self, origin: Origin, read: Callable[[list[str]], Iterator[Item]]) -> None:
        self.origin = origin
        self.complete = False
        self.hints: list[str] = []
        self._read = read

    def __iter__(self) -> Iterator[Item]:
        missed = False
        for item in self._read(self.hints):
            missed = missed or (isinstance(item, Problem) and not item.harmless)
            yield item
        self.complete = not missed and self.origin.kind in ("folder", "app")


def open_source(spec: str, options: ReadOptions) -> Source:
    if options.format and options.format not in READERS:
        raise UsageError(f"There is no format {options.format!r}; use {', '.join(READERS)}.")
    if spec == "-":
        return Source(Origin("once", "stdin"), partial(_read_pipe, None, options))
    path = Path(spec).expanduser()
    try:
        path.stat()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise SourceError(f"Cannot read {spec} ({reason}); check the path.") from error
    if path.is_dir():
        return Source(Origin("folder", str(path.resolve())), partial(_read_folder, path, options))
    if not path.is_file():
        return Source(Origin("once", spec), partial(_read_pipe, path, options))
    return Source(Origin("file", str(path.resolve())), partial(_read_path, path, options))


def _read_path(path: Path, options: ReadOptions, hints: list[str]) -> Iterator[Item]:
    file = SourceFile.at(path, options)
    file.hints = hints
    return read_file(file)


def _read_pipe(path: Path | None, options: ReadOptions, hints: list[str]) -> Iterator[Item]:
    """Readers look at a file more than once, so a pipe is saved first."""
    with tempfile.NamedTemporaryFile(prefix="graffiti-") as copy:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as pipe:
            shutil.copyfileobj(pipe, copy)
        copy.flush()
        name = str(path or "stdin")
        yield from read_file(SourceFile(name, partial(open, copy.name, "rb"), options, None, hints))


def _read_folder(folder: Path, options: ReadOptions, hints: list[str]) -> Iterator[Item]:
    for path in folder_files(folder):
        if isinstance(path, Problem):
            yield path
            continue
        try:
            yield from _read_path(path, options, hints)
        except SourceError as error:
            yield Problem(str(path), str(error))


def read_file(file: SourceFile) -> Iterator[Item]:
    try:
        if file.head.startswith(ZIP_MAGIC):
            for member in zip_members(file):
                yield from _read_unpacked(member)
        else:
            yield from _read_unpacked(gunzipped(file) if file.head.startswith(GZIP_MAGIC) else file)
    except (OSError, EOFError, zlib.error, BadZipFile, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SourceError(f"Cannot read {file.name} ({reason}); is it damaged?") from error


def _read_unpacked(file: SourceFile) -> Iterator[Item]:
    name = file.options.format or recognise(file)
    if not name:
        raise SourceError(f"{file.name} is in no format that Graffiti reads.")
    return import_module(f"graffiti_ray.sources.{READERS[name]}").read(file)
