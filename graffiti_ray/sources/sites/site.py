"""The rules for Markdown of no known tool. Each tool overrides what it does otherwise."""

import re
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from graffiti_ray.sources.front_matter import FrontMatter, Key, Syntax
from graffiti_ray.sources.records import BadRecordError

SINGULARS = {"tags": "tag", "categories": "category"}
NOT_A_POST = "is not among the site's posts"


class UnsureError(BadRecordError):
    """The post can be read, but there is no telling what its tool makes of it."""


class InlineTag(NamedTuple):
    start: int  # of its #
    end: int
    name: str


class Site:
    """Paths are absolute, and `field` is the user's --tag-field, if any."""

    tool: ClassVar[str] = "Markdown"
    syntaxes: ClassVar[tuple[Syntax, ...]] = ("yaml", "toml", "json")
    block_lists: ClassVar[bool] = False  # the style of a new list, if no post shows one
    may_have_bare_headers: ClassVar[bool] = True  # or else "Date: 1 May" on line 1 is prose
    titles_are_file_names: ClassVar[bool] = False
    posts_only = False  # no other kind of file in its folders is a document

    def __init__(self, root: Path | None = None) -> None:
        self.root = root

    def why_left_out(self, path: Path, is_folder: bool) -> str | None:
        """Why the tool finds no post here, given that the folder above is not left out."""
        return None

    def tag_key(self, matter: FrontMatter, field: str | None) -> Key:
        """Where a post has its tags, or would have them."""
        field = (field or "tags").lower()
        singular = SINGULARS.get(field, field)
        keys = [field_key(field), ("taxonomies", field), ("taxonomy", field)]
        present = list(filter(matter.has, [*keys, (singular,), ("taxonomy", singular)]))
        in_table = "." not in field and isinstance(matter.fields.get("taxonomies"), dict)
        fallback = present[0] if present else keys[1] if in_table else keys[0]
        return next(filter(matter.value, present), fallback)

    def split(self, string: str, key: Key) -> list[str]:
        """The tags in a string that stands in place of a list."""
        if re.search("[,，]", string) or key[-1] in SINGULARS.values():
            return re.split("[,，]", string)
        return string.split()

    def joint(self, string: str) -> str | None:
        """What joins more tags to such a string. With None it becomes a list."""
        return ", " if "," in string else " " if " " in string else None

    def tag_name(self, written: str) -> str:
        """Notes often have a # before each tag."""
        written = written.strip()
        return written[1:] if re.match(r"#[^\s#]", written) else written

    def inherited(self, path: Path, matter: FrontMatter, name: str) -> Any:
        """The value that a post gets for a field that it does not set. May raise UnsureError."""
        return None

    def inline_tags(self, body: str) -> list[InlineTag]:
        return []

    def spell(self, tag: str) -> str | None:
        """The tag as the tool can hold it, if it can."""
        return tag

    def check_writable(self, path: Path, text: str, matter: FrontMatter, field: str | None) -> None:
        """Raises BadRecordError unless the tool would read the tags written to this post."""
        if matter.syntax and matter.syntax not in self.syntaxes:
            syntax = matter.syntax.upper()
            raise UnsureError(f"has {syntax} front matter, which {self.tool} does not read")

    def _check_starts_on_line_1(self, text: str, matter: FrontMatter) -> None:
        if matter.syntax and not text.lstrip("\ufeff").startswith("---"):
            raise UnsureError(
                f"has blank lines above its front matter, so {self.tool} ignores that"
            )

    def own_tags(self, matter: FrontMatter, field: str | None) -> list[str]:
        key = self.tag_key(matter, field)
        return self.tags_in(matter.value(key), key)

    def listed_tags(self, path: Path, matter: FrontMatter, field: str | None) -> list[str]:
        """Its own or, failing those, the inherited ones. May raise UnsureError."""
        key = self.tag_key(matter, field)
        value = matter.value(key) if matter.has(key) else self.inherited(path, matter, key[-1])
        return self.tags_in(value, key)

    def text_tags(self, text: str, matter: FrontMatter, field: str | None) -> list[str]:
        """Those that are written inline. A header that is no front matter may hold some too."""
        body = text[matter.body_start :] if matter.syntax else text
        return [] if field else [tag.name for tag in self.inline_tags(body)]

    def tags_in(self, value: Any, key: Key) -> list[str]:
        value = self.split(value, key) if isinstance(value, str) else value
        # Hexo writes a hierarchy as a list inside the list.
        values = [tag for item in as_list(value) for tag in as_list(item)]
        if any(isinstance(tag, list | dict) for tag in values):
            raise BadRecordError("has tags that are not a list of names")
        return [name for tag in values if tag is not None and (name := self.tag_name(str(tag)))]


class ContentSite(Site):
    """A generator that keeps its posts in folders of their own, as Astro does."""

    posts_only = True
    root: Path

    def __init__(self, root: Path, content: list[Path]) -> None:
        super().__init__(root)
        self.content = sorted(content, key=lambda folder: -len(folder.parts))

    def why_left_out(self, path: Path, is_folder: bool) -> str | None:
        on_the_way = is_folder and any(is_within(folder, path) for folder in self.content)
        return None if on_the_way or self.content_folder(path) else NOT_A_POST

    def content_folder(self, path: Path) -> Path | None:
        """The innermost one that holds this path."""
        return next((folder for folder in self.content if is_within(path, folder)), None)

    def tag_name(self, written: str) -> str:
        return written.strip()


class ListSite(ContentSite):
    """A generator that takes a string for one tag, as Hexo does."""

    def split(self, string: str, key: Key) -> list[str]:
        return [string]

    def joint(self, string: str) -> str | None:
        return None


def field_key(field: str | None) -> Key:
    return tuple((field or "tags").lower().split("."))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def as_table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def is_within(path: Path, folder: Path) -> bool:
    """As `is_relative_to`, which is too slow to ask of every file."""
    return path.parts[: len(folder.parts)] == folder.parts


def below(path: Path, folder: Path) -> str:
    """The part of a path within a folder, with slashes."""
    return "/".join(path.parts[len(folder.parts) :])
