"""From what the user typed to a stream of documents."""

import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from gzip import BadGzipFile
from pathlib import Path, PurePath
from zipfile import BadZipFile

from msgspec.structs import replace

from graffiti_ray.document import Document, Origin, Problem
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.sources import firefox
from graffiti_ray.sources.annif import is_subjects_file
from graffiti_ray.sources.archives import as_packed, gunzipped, unzipped
from graffiti_ray.sources.files import (
    GZIP_MAGIC,
    MARKDOWN_SUFFIXES,
    ZIP_MAGIC,
    SourceFile,
    UnknownFormatError,
)
from graffiti_ray.sources.filing import filed, hinting
from graffiti_ray.sources.folder_options import FolderOptions
from graffiti_ray.sources.folders import folder_files
from graffiti_ray.sources.formats import READERS, read_by_format
from graffiti_ray.sources.omnivore import is_attachment
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.sites.finder import SiteFinder
from graffiti_ray.sources.sites.site import below
from graffiti_ray.text.html_limits import HtmlTooComplexError


class Source:
    """Iterate over it once; `sound`, `complete` and `hints` hold after that.

    Iterating raises SourceError when the rest of the source cannot be read.
    """

    def __init__(self, origin: Origin, read: Callable[[list[str]], Iterator[Item]]) -> None:
        self.origin = origin
        self.sound = False  # read to its end, so that a tag which it lacks is really gone
        self.complete = False  # and so is a document which it lacks
        self.hints: list[str] = []
        self._read = read

    def __iter__(self) -> Iterator[Item]:
        missed = False
        for item in self._read(self.hints):
            missed = missed or (isinstance(item, Problem) and not item.harmless)
            yield item
        self.sound = True
        self.complete = not missed and self.origin.kind in ("folder", "app")


def open_source(spec: str, options: ReadOptions) -> Source:
    if options.format and options.format not in READERS:
        raise UsageError(f"There is no format {options.format!r}; use {', '.join(READERS)}.")
    origin, read = _reader(spec)
    return Source(origin, lambda hints: hinting(read(options, hints), hints))


def _reader(spec: str) -> tuple[Origin, Callable[[ReadOptions, list[str]], Iterator[Item]]]:
    if spec == "-":
        return Origin("once", "stdin"), partial(_read_pipe, None)
    if spec.startswith("linkding:"):
        from graffiti_ray.sources.linkding import Linkding

        app = Linkding(spec)
        return app.origin, lambda options, hints: app.read(options.settings)
    path = Path(spec)
    try:
        path.stat()
        name = str(path.resolve()).encode(errors="replace").decode()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise SourceError(f"Cannot read {spec} ({reason}); check the path.") from error
    if path.is_dir():
        return Origin("folder", name), partial(_read_folder, path, name)
    if path.is_file():
        return Origin("file", name), partial(_read_path, path, name)
    return Origin("once", name), partial(_read_pipe, path)


def _read_path(path: Path, name: str, options: ReadOptions, hints: list[str]) -> Iterator[Item]:
    if path.suffix.lower() not in (*MARKDOWN_SUFFIXES, ".txt"):
        options = options.for_export(name)
    return _read_as_chosen(_read_file, path, name, options.chosen_for(name), options, hints)


def _read_pipe(path: Path | None, options: ReadOptions, hints: list[str]) -> Iterator[Item]:
    """Readers look at a file more than once, so a pipe is saved first."""
    with tempfile.NamedTemporaryFile(prefix="graffiti-") as copy:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as pipe:
            shutil.copyfileobj(pipe, copy)
        copy.flush()
        name, saved = str(path or "stdin"), Path(copy.name)
        file = SourceFile(name, lambda: saved.open("rb"), options, None, hints)
        yield from filed(_read_file(file), options)


def _read_folder(folder: Path, name: str, options: ReadOptions, hints: list[str]) -> Iterator[Item]:
    chosen = options.chosen_for(name)
    unfinished: list[SourceError] = []
    sites = SiteFinder()

    def read(file: SourceFile) -> Iterator[Item]:
        file.sites = sites
        return _read_one_of_many(unfinished, file)

    for path in folder_files(folder, options.settings, sites):
        if isinstance(path, Problem):
            yield path
        elif not is_attachment(path):
            place = f"{name.rstrip('/')}/{below(path, folder)}"
            items = _read_as_chosen(read, path, place, chosen, options, hints)
            yield from (_unless_a_copy(item, path, place, name) for item in items)
    if unfinished:
        raise unfinished[0]


def _unless_a_copy(item: Item, file: Path, place: str, folder: str) -> Item:
    """An export that was saved among the posts would bring their old tags and texts back."""
    own = item.path if isinstance(item, Document) else None
    if own and own != place and own != str(file.resolve()) and Path(own).is_relative_to(folder):
        return Problem(str(file), "is an exported copy of a file in this folder", harmless=True)
    return item


def _read_as_chosen(
    read: Callable[[SourceFile], Iterator[Item]],
    path: Path,
    place: str,
    chosen: FolderOptions,
    typed: ReadOptions,
    hints: list[str],
) -> Iterator[Item]:
    field, top = chosen.tag_field(place), chosen.top_folder(place)
    file = SourceFile.at(path, replace(typed, tag_field=field, folders_as_tags=bool(top)), hints)
    if field and not typed.tag_field:
        file.hint(f"Reading with --tag-field {field}, as before; --tag-field tags ends that.")
    if top and not typed.folders_as_tags:
        file.hint("Reading with --folders-as-tags, as before; --no-folders-as-tags ends that.")

    def in_its_folder(item: Item) -> Item:
        if top and isinstance(item, Document) and item.path:
            # A page bundle's folder is the post's own name.
            parts = PurePath(place).relative_to(top).parts
            item.extras["folder"] = list(parts[: -2 if path.stem == "index" else -1])
        return item

    return filed(map(in_its_folder, read(file)), file.options)


def _read_one_of_many(unfinished: list[SourceError], file: SourceFile) -> Iterator[Item]:
    """A file that fails costs only itself. If part of it was read, the folder is not sound."""
    begun = False
    try:
        for item in () if is_subjects_file(file) else _read_file(file):
            begun = True
            yield item
    except UnknownFormatError:
        cause = "is in no format that Graffiti reads" if file.head else "is empty"
        yield Problem(file.name, cause, harmless=True)
    except SourceError as error:
        if begun:
            unfinished.append(error)
        named = re.fullmatch(rf"({re.escape(file.name)}(?::\d+)?) (.*)\.", str(error), re.S)
        yield Problem(named[1], named[2]) if named else Problem(file.name, str(error).rstrip("."))
    except OSError as error:
        yield Problem(file.name, f"cannot be read ({error.strerror})")


def _read_file(file: SourceFile) -> Iterator[Item]:
    try:
        if file.head.startswith(ZIP_MAGIC):
            yield from _read_zip(file)
        elif file.head.startswith(GZIP_MAGIC):
            yield from read_by_format(gunzipped(file))
        elif file.head.startswith(firefox.LZ4_MAGIC):
            yield from firefox.read(file)
        else:
            yield from read_by_format(file)
    except HtmlTooComplexError as error:
        raise SourceError(f"{file.name} {error}.") from error
    except RecursionError as error:  # json parses deeper objects than `str` can print
        raise SourceError(f"{file.name} is nested too deep.") from error
    except (EOFError, zlib.error, BadZipFile, BadGzipFile, UnicodeError) as error:
        raise SourceError(f"{file.name} is damaged or cut short; get it again.") from error
    except OSError as error:
        raise SourceError(f"{file.name} cannot be read ({error.strerror}).") from error


def _read_zip(archive: SourceFile) -> Iterator[Item]:
    with unzipped(archive) as (unpacked, inner_archives):
        for name in inner_archives:
            yield Problem(
                f"{archive.name}/{name}", "is an archive inside an archive", harmless=True
            )
        # A zip of a folder is that folder.
        inside = list(unpacked.iterdir())
        top = inside[0] if len(inside) == 1 and inside[0].is_dir() else unpacked
        hints: list[str] = []
        is_understood = False
        try:
            for item in _read_folder(top, str(top), archive.options, hints):
                is_understood |= not (isinstance(item, Problem) and item.harmless)
                yield as_packed(item, str(unpacked), archive)
        except SourceError as error:
            raise SourceError(str(error).replace(str(unpacked), archive.name)) from error
    if not is_understood:
        raise UnknownFormatError(f"{archive.name} holds no documents that Graffiti reads.")
    for hint in hints:
        archive.hint(hint.replace(str(unpacked), archive.name))
