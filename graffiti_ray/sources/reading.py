"""From what the user typed to a stream of documents."""

import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from gzip import BadGzipFile
from importlib import import_module
from pathlib import Path, PurePath
from zipfile import BadZipFile

from msgspec.structs import replace

from graffiti_ray.document import Document, Origin, Problem
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.sources.annif import is_subjects_file
from graffiti_ray.sources.files import (
    GZIP_MAGIC,
    ZIP_MAGIC,
    SourceFile,
    UnknownFormatError,
    gunzipped,
    zip_members,
)
from graffiti_ray.sources.filing import filed, hinting
from graffiti_ray.sources.folder_options import FolderOptions
from graffiti_ray.sources.folders import folder_files, is_readable
from graffiti_ray.sources.formats import MARKDOWN_SUFFIXES, READERS, recognise
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.records import Item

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
        # An export is a source of its own, whereas a post is part of its folder.
        options = replace(options, as_added=options.as_added.only(name))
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
    for path in folder_files(folder):
        if isinstance(path, Problem):
            yield path
        else:
            place = str(name / path.relative_to(folder))
            items = _read_as_chosen(_read_one_of_many, path, place, chosen, options, hints)
            yield from (_unless_a_copy(item, path, name) for item in items)


def _unless_a_copy(item: Item, file: Path, folder: str) -> Item:
    """An export that was saved among the posts would bring their old tags and texts back."""
    own = item.path if isinstance(item, Document) else None
    if own and own != str(file.resolve()) and Path(own).is_relative_to(folder):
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


def _read_one_of_many(file: SourceFile) -> Iterator[Item]:
    """Among the files of a folder or an archive, one that fails costs only itself."""
    try:
        if not is_subjects_file(file):
            yield from _read_file(file, in_zip=file.path is None)
    except UnknownFormatError:
        yield Problem(file.name, "is in no format that Graffiti reads", harmless=True)
    except SourceError as error:
        line, _, cause = str(error).removeprefix(file.name).partition(" ")
        named = str(error).startswith(file.name)
        yield Problem(file.name + line * named, (cause if named else str(error)).rstrip("."))
    except OSError as error:
        yield Problem(file.name, f"cannot be read ({error.strerror})")


def _read_file(file: SourceFile, in_zip: bool = False) -> Iterator[Item]:
    try:
        if file.head.startswith(ZIP_MAGIC) and not in_zip:
            yield from _read_zip(file)
        elif file.head.startswith(GZIP_MAGIC) and not in_zip:
            yield from _read_unpacked(gunzipped(file))
        else:
            yield from _read_unpacked(file)
    except (EOFError, zlib.error, BadZipFile, BadGzipFile, UnicodeError) as error:
        raise SourceError(f"{file.name} is damaged or cut short; get it again.") from error
    except OSError as error:
        raise SourceError(f"{file.name} cannot be read ({error.strerror}).") from error


def _read_zip(archive: SourceFile) -> Iterator[Item]:
    for member in zip_members(archive):
        name = member.name.removeprefix(f"{archive.name}/")
        if name in ("[Content_Types].xml", "META-INF/manifest.xml"):
            raise UnknownFormatError(
                f"{archive.name} is an office document; save it as CSV or as text."
            )
        if is_readable(PurePath(name).name):
            yield from _read_one_of_many(member)


def _read_unpacked(file: SourceFile) -> Iterator[Item]:
    name = file.options.format or recognise(file)
    if name == "opml":
        raise UnknownFormatError(
            f"{file.name} lists feeds, not documents; give it to `graffiti follow`."
        )
    if name is None:
        raise UnknownFormatError(
            f"{file.name} is in no format that Graffiti reads; export it as bookmark HTML,"
            " CSV or JSON, or name its format with --from."
        )
    if name != "jsonl":  # each of its lines stands or falls alone
        file.refuse_stray_bytes()
    if file.encoding_is_guessed:
        file.hint(
            f"Not valid UTF-8: {file.name} was read as {file.encoding}. If its letters look wrong"
            " in `graffiti add --dry-run`, save it as UTF-8 or set encoding under [sources]."
        )
    return import_module(f"graffiti_ray.sources.{READERS[name]}").read(file)
