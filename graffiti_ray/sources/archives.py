"""Gzip and zip, within a limit on how far they may inflate."""

import gzip
import io
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from graffiti_ray.document import Document, Problem
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.files import (
    ARCHIVE_MAGIC,
    SourceFile,
    UnknownFormatError,
)
from graffiti_ray.sources.formats import KNOWN_SUFFIXES
from graffiti_ray.sources.records import Item

LARGEST_CONFIGURATION = 1 << 18  # bytes; a larger file of an unknown kind is left in the archive
# Documents that are zips inside, by a member that each has.
PACKED_DOCUMENTS = {
    "[Content_Types].xml": "an office document; save it as CSV or as text",
    "META-INF/manifest.xml": "an office document; save it as CSV or as text",
    "META-INF/container.xml": "an e-book; save it as text",
}


def _check_inflation(archive: SourceFile, packed: int, unpacked: int) -> None:
    settings = archive.options.settings
    if unpacked > max(settings.max_document_bytes, packed * settings.max_inflation):
        raise SourceError(
            f"{archive.name} unpacks to over {settings.max_inflation} times its size, like a zip"
            " bomb; if you trust it, unpack it yourself or raise max_inflation under [sources]."
        )


class _Gunzipped(io.RawIOBase):
    def __init__(self, archive: SourceFile) -> None:
        self._archive = archive
        self._packed = archive.open()
        self._unpacked = gzip.GzipFile(fileobj=self._packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto1(buffer)
        _check_inflation(self._archive, self._packed.tell(), self._unpacked.tell())
        return count

    def close(self) -> None:
        self._packed.close()
        super().close()


def gunzipped(archive: SourceFile) -> SourceFile:
    def open_unpacked() -> IO[bytes]:
        return io.BufferedReader(_Gunzipped(archive), 1 << 18)

    # Refuse a bomb before any reader spends time on it. Prose never packs this well.
    with archive.open() as packed:
        sample = zlib.decompressobj(31).decompress(packed.read(4096), 1 << 18)
    if len(sample) == 1 << 18:
        with open_unpacked() as stream:
            while stream.read(1 << 20):
                pass
    return SourceFile(archive.name, open_unpacked, archive.options, hints=archive.hints)


@contextmanager
def unzipped(archive: SourceFile) -> Iterator[tuple[Path, list[str]]]:
    """A private, temporary folder, so that a zip of a site is read by that site's rules.

    Archives inside the archive could inflate as much again, so they are only named.
    """
    with tempfile.TemporaryDirectory(prefix="graffiti-") as folder:
        inner_archives = []
        with archive.open() as stream, zipfile.ZipFile(stream) as packed:
            members = list(filter(_is_wanted, packed.infolist()))
            # zipfile never hands out more than a member's declared size.
            size = sum(member.file_size for member in members)
            _check_inflation(archive, stream.seek(0, io.SEEK_END), size)
            for member in members:
                _check_member(archive, member)
                with packed.open(member) as content:
                    is_archive = content.read(4).startswith(ARCHIVE_MAGIC)
                if is_archive:
                    inner_archives.append(member.filename)
                else:
                    packed.extract(member, folder)
        yield Path(folder).resolve(), inner_archives


def as_packed(item: Item, unpacked: str, archive: SourceFile) -> Item:
    """Named by its place in the archive, since the unpacked copy will be gone."""
    if isinstance(item, Problem):
        where, cause = (text.replace(unpacked, archive.name) for text in (item.where, item.cause))
        return Problem(where, cause, item.harmless)
    if isinstance(item, Document) and item.path and item.path.startswith(unpacked):
        member, item.path = item.path.removeprefix(unpacked), None
        item.packed_path = archive.document_path and archive.document_path + member
    return item


def _is_wanted(member: zipfile.ZipInfo) -> bool:
    name = f"/{member.filename.lower()}"
    if any(f"/{part}/" in name for part in (".git", "__macosx")):
        return False
    return (
        name.endswith((*KNOWN_SUFFIXES, ".gz", ".zip")) or member.file_size <= LARGEST_CONFIGURATION
    )


def _check_member(archive: SourceFile, member: zipfile.ZipInfo) -> None:
    if kind := PACKED_DOCUMENTS.get(member.filename):
        raise UnknownFormatError(f"{archive.name} is {kind}.")
    # The rarer methods inflate without bound before a byte can be counted.
    if member.flag_bits & 1 or member.compress_type not in (0, zipfile.ZIP_DEFLATED):
        raise SourceError(
            f"{archive.name} has a password or a rare compression; unpack it yourself."
        )
