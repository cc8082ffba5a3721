"""Markdown files, changed in place by the rules of the tool that reads them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from graffiti_ray.document import Origin, fold_tag
from graffiti_ray.errors import SourceError
from graffiti_ray.files import write_atomically
from graffiti_ray.sources.cleaning import distinct_tags
from graffiti_ray.sources.files import MARKDOWN_SUFFIXES, SourceFile
from graffiti_ray.sources.folders import why_not_a_post
from graffiti_ray.sources.front_matter import parse_front_matter
from graffiti_ray.sources.headers import find_header, parse_head
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.records import BadRecordError
from graffiti_ray.sources.sites.finder import SiteFinder
from graffiti_ray.sources.sites.site import Site
from graffiti_ray.targets.changes import Change, UnchangedError, folded
from graffiti_ray.targets.posts.front_matter_edits import with_tags
from graffiti_ray.targets.posts.inline_edits import with_inline_tags
from graffiti_ray.targets.posts.list_style import ListStyles
from graffiti_ray.targets.posts.spelling import NEWLINE, UnsafeEditError

BYTE_ORDER_MARK = "\ufeff"
# These keep the mark in the text, so that it is written back as it was.
MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


def is_post(path: str | None) -> bool:
    return (path or "").lower().endswith(MARKDOWN_SUFFIXES)


class Post(Struct):
    path: Path
    site: Site
    field: str | None
    encoding: str

    def encoded(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")

    def decoded(self, content: bytes) -> str:
        return content.decode(self.encoding, "surrogateescape")

    def tags(self, text: str) -> list[str]:
        text = NEWLINE.sub("\n", text)
        matter = parse_head(text, self.site)
        listed = self.site.listed_tags(self.path, matter, self.field)
        return distinct_tags(listed + self.site.text_tags(text, matter, self.field))


class MarkdownFiles:
    def __init__(self, destination: Origin, options: ReadOptions) -> None:
        self.destination = destination
        self._tag_field = options.chosen_for(destination.name).tag_field
        self._options = options
        self._sites, self._styles = SiteFinder(), ListStyles()
        self._folder = Path(destination.name) if destination.kind == "folder" else None

    def spell(self, tag: str, place: str) -> str | None:
        return self._sites.site(Path(place).parent).spell(tag)

    def read_tags(self, change: Change) -> list[str]:
        with _explaining():
            post, text = self._read(change)
            return post.tags(text)

    def check(self, change: Change) -> None:
        with _explaining():
            if not os.access(change.place, os.W_OK):
                raise BadRecordError("is read-only")
            self._edited(change)

    def write(self, changes: Sequence[Change]) -> None:
        for change in changes:
            with _explaining():
                write_atomically(Path(change.place), [self._edited(change)])

    def _read(self, change: Change) -> tuple[Post, str]:
        path = Path(change.place)
        file = SourceFile.at(path, self._options)
        content = file.read("max_document_bytes")
        file.refuse_stray_bytes()
        marked = (e for e in MARKED_ENCODINGS if content.startswith(BYTE_ORDER_MARK.encode(e)))
        encoding = next(marked, file.encoding)
        post = Post(path, self._sites.site(path.parent), self._tag_field(change.place), encoding)
        text = post.decoded(content)
        if file.encoding_is_guessed or post.encoded(text) != content:
            raise UnicodeError
        return post, text

    def _edited(self, change: Change) -> bytes:
        """Also sets `change.heads`: the file up to its last changed byte, before and after."""
        post, text = self._read(change)
        if folded(post.tags(text)) != folded(change.before):
            raise UnchangedError("its tags are being edited")
        if (known := _with_other_head(post, text, change)) is not None:
            return post.encoded(known)
        self._refuse_if_unsure(post, text)
        changed = self._with_change(post, text, change)
        if folded(post.tags(changed)) != folded(change.after):
            raise UnsafeEditError
        same = _same_ending(text, changed)
        before, after = (post.encoded(whole[: len(whole) - same]) for whole in (text, changed))
        change.heads = before, after
        return post.encoded(changed)

    def _refuse_if_unsure(self, post: Post, text: str) -> None:
        if cause := why_not_a_post(post.path, self._options.settings, self._sites, self._folder):
            raise BadRecordError(cause)
        post.site.check_writable(post.path, text, parse_front_matter(text), post.field)

    def _with_change(self, post: Post, text: str, change: Change) -> str:
        matter, gone = parse_front_matter(text), folded(change.removed)
        listed = post.site.listed_tags(post.path, matter, post.field)
        body = text[matter.body_start :]
        inline = [] if post.field else post.site.inline_tags(body)
        renamed = {fold_tag(old): new for old, new in change.renamed.items()}
        fates = {tag: renamed.get(tag) for tag in gone & folded(tag.name for tag in inline)}
        if fates:
            text = text[: matter.body_start] + with_inline_tags(body, inline, fates)
        # A tag that takes the place of an inline one is listed only if that one was too.
        present = folded(listed)
        only_inline = folded(new for old, new in fates.items() if new and old not in present)
        wanted = [t for t in change.applied_to(listed) if fold_tag(t) not in only_inline - present]
        if folded(wanted) == present and folded(post.tags(text)).isdisjoint(gone):
            return text
        if matter.syntax is None and (header := find_header(NEWLINE.sub("\n", text), post.site)):
            raise BadRecordError(f"has {header.name}, and front matter must not go above that")
        top = post.site.root or self._folder or post.path.parent
        style = self._styles.around(post.path, top, post.site, post.field)
        return with_tags(text, wanted, post.site, post.field, style)


def _with_other_head(post: Post, text: str, change: Change) -> str | None:
    """The edit that was worked out before, or its exact reverse, if the file still starts so."""
    if not change.heads:
        return None
    head, other = map(post.decoded, change.heads)
    if not text.startswith(head) or parse_front_matter(text).body_start > len(head):
        return None
    if head.startswith(BYTE_ORDER_MARK) and not other:
        other = BYTE_ORDER_MARK
    changed = other + text[len(head) :]
    return changed if folded(post.tags(changed)) == folded(change.after) else None


def _same_ending(one: str, other: str) -> int:
    """How many of their last characters agree, short of the front matter."""
    bodies = [text[parse_front_matter(text).body_start :] for text in (one, other)]
    if bodies[0] == bodies[1]:
        return len(bodies[0])
    pairs = zip(*map(reversed, bodies), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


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
