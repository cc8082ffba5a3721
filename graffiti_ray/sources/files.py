"""A file as readers see it: unpacked, within limits, and readable more than once."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING

from graffiti_ray.errors import SourceError
from graffiti_ray.sources.encodings import Encoding, find_encoding, first_broken_line
from graffiti_ray.sources.options import ReadOptions

if TYPE_CHECKING:
    from graffiti_ray.sources.sites.finder import SiteFinder

HEAD_BYTES = 1 << 16
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")
UTF8_SUFFIXES = (*MARKDOWN_SUFFIXES, ".json", ".jsonl", ".ndjson", ".ttl")
GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
ARCHIVE_MAGIC = (GZIP_MAGIC, *ZIP_MAGIC)
FILE_MARKS = "\ufeff\x1a"  # the byte order mark, and DOS's end of file
XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


class UnknownFormatError(SourceError):
    """In a folder or an archive, such a file is passed over."""


def cut_short(where: str) -> SourceError:
    return SourceError(f"{where} is cut short; get the whole file and run this again.")


def declares_entities(name: str) -> SourceError:
    return SourceError(f"{name} declares XML entities, which can exhaust memory.")


@dataclass
class SourceFile:
    name: str  # for messages
    open: Callable[[], IO[bytes]]
    options: ReadOptions
    path: Path | None = None  # absolute; None for stdin and the content of a gzip
    hints: list[str] = field(default_factory=list)
    sites: SiteFinder | None = None  # shared by the files of a folder

    @classmethod
    def at(cls, path: Path, options: ReadOptions, hints: list[str] | None = None) -> SourceFile:
        name = str(path).encode(errors="replace").decode()
        hints = [] if hints is None else hints
        return cls(name, lambda: path.open("rb"), options, path.resolve(), hints)

    def beside(self, suffix: str) -> SourceFile | None:
        """Its twin with this suffix."""
        twin = self.path and self.path.with_suffix(suffix)
        return self.at(twin, self.options) if twin and twin.is_file() else None

    @property
    def suffix(self) -> str:
        """A name that ends in a full stop, as a sentence does, has none."""
        return PurePath(self.name.lower().removesuffix(".gz")).suffix.removesuffix(".")

    @property
    def document_path(self) -> str | None:
        return str(self.path) if self.path else None

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @property
    def encoding(self) -> str:
        return self._encoding.name

    @property
    def encoding_is_guessed(self) -> bool:
        """Nothing may be written in such an encoding."""
        return self._encoding.guessed

    @cached_property
    def _encoding(self) -> Encoding:
        if self.options.settings.encoding != "auto":
            return Encoding(self.options.settings.encoding)
        utf8 = self.suffix in UTF8_SUFFIXES or self.options.format in ("markdown", "json", "jsonl")
        with self._scan() as stream:
            return find_encoding(self.head, stream, utf8)

    def refuse_stray_bytes(self) -> None:
        """They could have been part of a tag or a flag. Whoever sets the encoding accepts that."""
        if self.options.settings.encoding == "auto" and (line := self._first_broken_line):
            name = self.encoding.upper().removesuffix("-SIG")
            raise SourceError(
                f"{self.name}:{line} is not valid {name}; correct that line, save the file as"
                " UTF-8, or set encoding under [sources]."
            )

    @cached_property
    def _first_broken_line(self) -> int | None:
        with self._scan() as stream:
            return first_broken_line(stream, self.encoding)

    def _scan(self) -> IO[bytes]:
        """Most files fit in their head, and need not be opened again."""
        return io.BytesIO(self.head) if len(self.head) < HEAD_BYTES else self.open()

    def open_text(self) -> IO[str]:
        """Bytes that do not decode become surrogates, which `tidy` reports."""
        return io.TextIOWrapper(self.open(), self.encoding, errors="surrogateescape")

    @cached_property
    def opening(self) -> str:
        """The first of the text."""
        with self.open_text() as stream:
            return stream.read(HEAD_BYTES).lstrip("\ufeff")

    def read_text(self, limit: str = "max_file_bytes") -> str:
        content = self.read(limit)
        self.refuse_stray_bytes()
        return io.TextIOWrapper(io.BytesIO(content), self.encoding, errors="surrogateescape").read()

    def lines(self) -> Iterator[str | None]:
        """Each line, and None in place of one that is over the limit for a document."""
        limit = self.options.settings.max_document_bytes
        with self.open_text() as stream:
            while line := stream.readline(limit + 1):
                if len(line) <= limit:
                    yield line
                    continue
                while line and not line.endswith("\n"):
                    line = stream.readline(limit)
                yield None

    def hint(self, sentence: str) -> None:
        """One of a kind is enough for a whole folder; its first words tell the kind."""
        if not any(hint.split()[:3] == sentence.split()[:3] for hint in self.hints):
            self.hints.append(sentence)

    def read(self, limit: str = "max_file_bytes") -> bytes:
        """All of the file, if it is within the setting named `limit`."""
        allowed = getattr(self.options.settings, limit)
        too_big = self.path and self.path.stat().st_size > allowed
        content = io.BytesIO()
        with self.open() as stream:
            while not too_big and (chunk := stream.read(1 << 20)):
                content.write(chunk)
                too_big = content.tell() > allowed
        if too_big:
            raise SourceError(
                f"{self.name} is over {allowed:,} bytes; raise {limit} under [sources] to read it."
            )
        return content.getvalue()
