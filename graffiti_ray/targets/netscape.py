"""Editing bookmark HTML, so that no byte changes but those of tags and of moved entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from graffiti_ray.errors import SourceError
from graffiti_ray.sources.cleaning import SURROGATE
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.netscape import ATTRIBUTE, Anchor, anchors, tag_separator
from graffiti_ray.sources.tag_cells import comma_list, one_word, without_commas
from graffiti_ray.targets.bookmark_files import Appearance, Role, bookmark_key, inserted
from graffiti_ray.targets.changes import Change, Folder
from graffiti_ray.targets.export_formats import attribute
from graffiti_ray.targets.html_outline import Outline

Splice = tuple[int, int, str]  # the start and end of a stretch of text, and what replaces it


class BookmarkHtml:
    def __init__(self, file: SourceFile) -> None:
        if file.encoding_is_guessed:
            raise SourceError(
                f"{file.name} is not UTF-8 and does not name its encoding, so no tag is written in"
                " it; save it as UTF-8, or set encoding under [sources]."
            )
        content = file.read()
        file.refuse_stray_bytes()
        self._encoding = file.encoding
        self._text = content.decode(self._encoding, "surrogateescape")
        self._all = anchors(self._text, file.name)
        self._separator = tag_separator(self._text, self._all, file.options.settings)
        self._anchors: dict[str, list[Anchor]] = defaultdict(list)
        for anchor in self._all:
            if key := bookmark_key(anchor.attributes.get("href", "")):
                self._anchors[key].append(anchor)
        self.entries = {
            key: [Appearance(tuple(anchor.folder), self._tags(anchor)) for anchor in found]
            for key, found in self._anchors.items()
        }

    @cached_property
    def folders(self) -> dict[Folder, Role]:
        return {folder: listing.role for folder, listing in self._outline.listings.items()}

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._text, {anchor.span[0] for anchor in self._all})

    def spell(self, tag: str) -> str:
        return without_commas(tag) if self._separator == "," else one_word(tag)

    def index_of(self, key: str) -> int:
        return self._outline.entry_at[self._anchors[key][0].span[0]][1]

    def edited(self, changes: Sequence[Change]) -> bytes:
        """A change either moves a bookmark or alters its tags."""
        retagging = self._retagging([change for change in changes if not change.move])
        pieces, position = [], 0
        for start, end, text in sorted([*retagging, *self._moving(changes)], key=lambda s: s[:2]):
            pieces += [self._text[position:start], text]
            position = end
        return "".join([*pieces, self._text[position:]]).encode(self._encoding, "surrogateescape")

    def _moving(self, changes: Iterable[Change]) -> Iterator[Splice]:
        arriving: dict[Folder, list[tuple[int | None, int | str]]] = defaultdict(list)
        left = set()
        for change, move in ((change, change.move) for change in changes if change.move):
            for anchor in self._anchors[change.place]:
                if tuple(anchor.folder) == move.origin:
                    listing, index = self._outline.entry_at[anchor.span[0]]
                    start, end = listing.span(index)
                    left.add(start)
                    entry = self._text[start:end]
                    arriving[move.destination].append((move.destination_index, entry))
                    yield start, end, ""
        for folder, entries in arriving.items():
            listing = self._outline.listings[folder]
            staying: list[int | str] = [start for start in listing.starts if start not in left]
            waiting = []
            # Each entry's text goes before the next entry that stays, which is known by its start.
            for item in [*inserted(staying, entries), listing.end]:
                if isinstance(item, str):
                    waiting.append(item)
                elif waiting:
                    yield item, item, "".join(waiting)
                    waiting = []

    def _retagging(self, changes: Sequence[Change]) -> Iterator[Splice]:
        edits = [
            (anchor, change.applied_to(self._tags(anchor)))
            for change in changes
            for anchor in self._anchors[change.place]
        ]
        edited = {anchor.span for anchor, _ in edits}
        others = (x.attributes.get("tags", "") for x in self._all if x.span not in edited)
        # While any bookmark has a comma, readers know that a space separates no tags.
        plain = self._separator != "," or any("," in tags for tags in others)
        for anchor, tags in edits:
            value = self._separator.join(tags) if plain else comma_list(tags)
            start, end = anchor.span
            yield start, end, self._with_tags(self._text[start:end], value)

    def _tags(self, anchor: Anchor) -> list[str]:
        tags = anchor.attributes.get("tags", "").split(self._separator)
        return [SURROGATE.sub("\ufffd", tag.strip()) for tag in tags if tag.strip()]

    def _with_tags(self, attributes: str, value: str) -> str:
        value = attribute(value).encode(self._encoding, "xmlcharrefreplace").decode(self._encoding)
        for match in ATTRIBUTE.finditer(attributes):
            if match[1].lower() == "tags":
                before, after = attributes[: match.start()], attributes[match.end() :]
                return f'{before}{match[1]}="{value}"{after}' if value else before.rstrip() + after
        return f'{attributes} TAGS="{value}"' if value else attributes
