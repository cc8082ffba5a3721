"""The store's tags, with their rules and how well each is predicted."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.store.documents import View
from graffiti_ray.tags.usage import TagUse, tag_uses


class TagRow(Struct, frozen=True):
    tag: str
    documents: int
    tested: int  # held-out documents that carry it
    found: float | None  # the share of those for which it got a `yes`
    ignored: bool
    merged: list[str]  # the tags that it stands for, folded
    declared: bool = False
    about: str = ""


def list_tags(view: View, held_out: Mapping[str, tuple[int, int]]) -> list[TagRow]:
    """Commonest first. A tag with a rule is listed even if no document has it."""
    book = view.book()
    uses = tag_uses(view.records(), book)
    declared = {fold_tag(topic.tag): topic for topic in book.declared_topics()}
    figures = {fold_tag(tag): counts for tag, counts in held_out.items()}
    merged = defaultdict(list)
    for tag in sorted(book.merges):
        into = book.merged(tag)
        merged[fold_tag(into)].append(tag)
        uses.setdefault(fold_tag(into), TagUse(into))
    for tag in book.ignored:
        uses.setdefault(tag, TagUse(tag))
    for tag, topic in declared.items():
        uses.setdefault(tag, TagUse(topic.tag))
    rows = []
    for tag, use in uses.items():
        ignored, about = book.is_ignored(tag), declared[tag].about if tag in declared else ""
        tested, found = (0, 0) if ignored else figures.get(tag, (0, 0))
        share = round(found / tested, 4) if tested else None
        count, is_declared = len(use.documents), tag in declared
        rows.append(TagRow(use.tag, count, tested, share, ignored, merged[tag], is_declared, about))
    return rows
