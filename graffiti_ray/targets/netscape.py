"""A copy of a bookmark file, the same but for its tags."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from graffiti_ray.document import Origin
from graffiti_ray.files import write_atomically
from graffiti_ray.identity import is_web_url, url_key
from graffiti_ray.sources.bookmarks import SHAARLI_NOTE, web_address
from graffiti_ray.sources.cleaning import SURROGATE, distinct_tags
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.netscape import ATTRIBUTE, Anchor, anchors, tag_separator
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.store.records import Record
from graffiti_ray.targets.changes import Change, UnchangedError
from graffiti_ray.targets.export_formats import attribute, comma_list, one_word, without_commas


def file_digest(path: Path) -> bytes:
    return sha256(path.read_bytes()).digest() if path.is_file() else b""


class BookmarkCopy:
    all_at_once = True

    def __init__(self, original: Path, copy: Path, options: ReadOptions) -> None:
        """`original` is the copy itself when an earlier run's work goes on."""
        self.destination = Origin("file", str(copy))
        self._original, self._copy, self._options = original, copy, options
        self._stamp: tuple[int, int] | None = None
        self._refresh()

    def place(self, record: Record) -> str | None:
        return record.key if record.key in self._anchors else None

    def spell(self, tag: str, place: str) -> str:
        return without_commas(tag) if self._separator == "," else one_word(tag)

    def read_tags(self, change: Change) -> list[str]:
        self._refresh()
        if change.place not in self._anchors:
            raise UnchangedError("it is no longer in the file")
        found = self._anchors[change.place]
        return distinct_tags(tag for anchor in found for tag in self._tags(anchor))

    def write(self, changes: Sequence[Change]) -> None:
        edits = [(anchor, change) for change in changes for anchor in self._anchors[change.place]]
        pieces, position = [], 0
        for anchor, change in sorted(edits, key=lambda edit: edit[0].span):
            start, end = anchor.span
            tags = change.applied_to(self._tags(anchor))
            pieces += [self._text[position:start], self._retagged(self._text[start:end], tags)]
            position = end
        text = "".join([*pieces, self._text[position:]])
        try:
            content = text.encode(self._encoding, "surrogateescape")
            write_atomically(self._copy, [content], like=self._original)
        except OSError as error:
            raise UnchangedError(f"{error.strerror} ({self._copy})") from error

    def _refresh(self) -> None:
        status = self._original.stat()
        if self._stamp == (status.st_mtime_ns, status.st_size):
            return
        self._stamp = status.st_mtime_ns, status.st_size
        file = SourceFile.at(self._original, self._options)
        self._encoding = file.encoding
        self._text = file.read().decode(self._encoding, "surrogateescape")
        found = anchors(self._text, file.name)
        self._separator = tag_separator(self._text, found, self._options.settings)
        self._has_commas = any("," in anchor.attributes.get("tags", "") for anchor in found)
        self._anchors: dict[str, list[Anchor]] = defaultdict(list)
        for anchor in found:
            url = web_address(anchor.attributes.get("href", ""))
            if is_web_url(url) or SHAARLI_NOTE.match(url):
                self._anchors[url_key(url)].append(anchor)

    def _tags(self, anchor: Anchor) -> list[str]:
        tags = anchor.attributes.get("tags", "").split(self._separator)
        return [SURROGATE.sub("\ufffd", tag.strip()) for tag in tags if tag.strip()]

    def _retagged(self, attributes: str, tags: list[str]) -> str:
        plain = self._has_commas or self._separator != ","
        value = attribute(self._separator.join(tags) if plain else comma_list(tags))
        value = value.encode(self._encoding, "xmlcharrefreplace").decode(self._encoding)
        for match in ATTRIBUTE.finditer(attributes):
            if match[1].lower() == "tags":
                return f'{attributes[: match.end(1)]}="{value}"{attributes[match.end() :]}'
        return f'{attributes} TAGS="{value}"'
