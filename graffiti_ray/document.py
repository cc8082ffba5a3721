"""What every reader yields and the registry takes in."""

import unicodedata
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Literal

from msgspec import Struct, msgpack

LabelState = Literal["given", "accepted", "rejected", "written"]


@lru_cache(maxsize=1 << 16)
def fold_tag(tag: str) -> str:
    """The form in which tags compare."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tag).casefold())
    return " ".join(folded.split())


def join_text(description: str, page: str) -> str:
    return f"{description}\n\n{page}" if description and page else description or page


def title_or_opening(title: str, text: str, length: int = 80) -> str:
    """What to call a document in a list."""
    return title or " ".join(text[:length].split())


class Document(Struct, omit_defaults=True, gc=False):
    url: str | None = None  # as the user wrote it
    title: str = ""
    description: str = ""  # the source's short text about the page
    page: str = ""  # the full text; a web document without it is fetched
    tags: list[str] = []  # topics that people gave, in their spelling
    date: str | None = None  # YYYY-MM-DD, or YYYY-MM-DDTHH:MM:SSZ in UTC
    path: str | None = None  # absolute, when a local file is this one document
    private: bool = False
    extras: dict[str, Any] = {}  # JSON values kept for the way back: notes, folder, marks
    # Only in Graffiti's own exports: the tags whose state is not "given".
    states: dict[str, LabelState] = {}
    tags_read_by: str = ""  # the options that found the tags, unless those are the defaults
    source_id: str = ""  # the source's own lasting ID: a feed's guid, "linkding:7"
    may_be_cut: bool = False  # a table's last row, which ends with no quote or line break
    packed_path: str | None = None  # in place of `path` inside an archive: /a/blog.zip/posts/rye.md

    @property
    def text(self) -> str:
        return join_text(self.description, self.page)

    def content_digest(self) -> bytes:
        """Of all that a copy of its file has in common with it, but for the tags."""
        content = self.url, self.title, self.description, self.page, self.date, self.extras
        return blake2b(msgpack.encode(content), digest_size=8).digest()


class Origin(Struct, frozen=True):
    """Where documents came from.

    Reading a file, folder or app again replaces its labels, while a feed only adds.
    """

    kind: Literal["file", "folder", "app", "feed", "once"]  # "once": stdin, a typed URL, a request
    name: str  # an absolute path, "linkding:URL" or the feed's URL; never a secret


class Problem(Struct, frozen=True):
    """A record that was left out."""

    where: str  # "posts.jsonl:17"
    cause: str
    harmless: bool = False  # left out by design, like a `javascript:` bookmark


class Concept(Struct, frozen=True):
    """An entry of a controlled vocabulary."""

    uri: str
    label: str
    aliases: tuple[str, ...] = ()
    notation: str = ""
