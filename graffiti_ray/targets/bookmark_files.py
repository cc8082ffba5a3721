"""What the formats of bookmark files have in common, as far as editing them goes."""

from collections.abc import Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Literal, Protocol

from msgspec import Struct

from graffiti_ray.identity import is_web_url, url_key
from graffiti_ray.sources.bookmarks import SHAARLI_NOTE, web_address
from graffiti_ray.targets.changes import Change, Folder

# What the file marks a folder as, whatever the browser's language calls it.
Role = Literal["toolbar", "root", "other"]


class Appearance(Struct, gc=False):
    """One appearance of a bookmark. The same URL may appear in several folders."""

    folder: Folder
    tags: list[str]


class BookmarkFile(Protocol):
    entries: dict[str, list[Appearance]]  # by `bookmark_key`

    @property
    def folders(self) -> Mapping[Folder, Role]: ...

    def spell(self, tag: str) -> str | None: ...

    def index_of(self, key: str) -> int:
        """Of its first entry, among that folder's bookmarks, subfolders and separators."""

    def edited(self, changes: Sequence[Change]) -> bytes:
        """The whole file with these changes."""


def bookmark_key(address: str) -> str | None:
    """None for what is no document, like a bookmarklet."""
    url = web_address(address)
    return url_key(url) if is_web_url(url) or SHAARLI_NOTE.match(url) else None


def inserted[Item](
    items: Sequence[Item], arriving: Sequence[tuple[int | None, Item]]
) -> list[Item]:
    """Each arriving item ends up at its index, or after the last if it has none."""
    indexed = sorted(((i, item) for i, item in arriving if i is not None), key=itemgetter(0))
    merged: list[Item] = []
    staying = iter(items)
    for index, item in indexed:
        merged += islice(staying, max(0, index - len(merged)))
        merged.append(item)
    return [*merged, *staying, *(item for index, item in arriving if index is None)]
