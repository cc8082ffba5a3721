"""Markdown files, changed in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from graffiti_ray.document import Origin
from graffiti_ray.errors import SourceError
from graffiti_ray.files import write_atomically
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.formats import MARKDOWN_SUFFIXES
from graffiti_ray.sources.front_matter import parse_front_matter
from graffiti_ray.sources.markdown import in_vault
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.store.records import Record
from graffiti_ray.targets.changes import Change, UnchangedError, folded
from graffiti_ray.targets.export_formats import one_word
from graffiti_ray.targets.front_matter_edits import with_tags


def is_post(path: str | None) -> bool:
    return (path or "").lower().endswith(MARKDOWN_SUFFIXES)


class Post(Struct):
    text: str
    encoding: str

    def encoded(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")

    def head(self, text: str) -> bytes:
        return self.encoded(text[: parse_front_matter(text).body_start])


class MarkdownFiles:
    all_at_once = False

    def __init__(self, destination: Origin, options: ReadOptions) -> None:
        self.destination = destination
        self._tag_field = options.chosen_for(destination.name).tag_field
        self._options = options

    def place(self, record: Record) -> str | None:
        inside = Path(record.path or "").is_relative_to(self.destination.name)
        return record.path if inside and is_post(record.path) else None

    def spell(self, tag: str, place: str) -> str:
        return one_word(tag) if " " in tag and in_vault(Path(place)) else tag

    def read_tags(self, change: Change) -> list[str]:
        with _explaining():
            return parse_front_matter(self._read(change)[1].text).tags(
                self._tag_field(change.place)
            )

    def write(self, changes: Sequence[Change]) -> None:
        for change in changes:
            with _explaining():
                self._write(change)

    def _read(self, change: Change) -> tuple[bytes, Post]:
        file = SourceFile.at(Path(change.place), self._options)
        content = file.read("max_document_bytes")
        # Decoded so that a byte order mark stays in the text.
        encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be", b"\xef\xbb": "utf-8"}.get(
            content[:2], file.encoding
        )
        return content, Post(content.decode(encoding, "surrogateescape"), encoding)

    def _write(self, change: Change) -> None:
        path, field = Path(change.place), self._tag_field(change.place)
        content, post = self._read(change)
        if post.encoded(post.text) != content:
            raise UnicodeError
        head = post.head(post.text)
        if change.heads and change.heads[0] == head:
            mark = post.encoded("\ufeff") if post.text[0] == "\ufeff" else b""
            changed = (change.heads[1] or mark) + content[len(head) :]
        else:
            tags = parse_front_matter(post.text).tags(field)
            if folded(tags) != folded(change.before):
                raise UnchangedError("its tags are being edited")
            text = with_tags(post.text, change.after, field, _in_zola_site(path))
            changed, change.heads = post.encoded(text), (head, post.head(text))
        write_atomically(path, [changed])


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except BadRecordError as error:
        raise UnchangedError(f"it {error}") from error
    except UnicodeError as error:
        raise UnchangedError("its encoding cannot hold the tags; save it as UTF-8") from error
    except (OSError, SourceError) as error:
        raise UnchangedError(getattr(error, "strerror", None) or str(error)) from error


def _in_zola_site(path: Path) -> bool:
    """Hugo spells the same setting baseURL."""
    configurations = (
        folder.parent / name
        for folder in path.parents
        if folder.name == "content"
        for name in ("zola.toml", "config.toml")
    )
    return any(file.is_file() and b"base_url" in file.read_bytes() for file in configurations)
