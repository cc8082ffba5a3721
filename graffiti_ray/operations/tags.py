"""Listing, correcting and tidying a store's tags."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from msgspec import Struct

from graffiti_ray.errors import NoModelError, StoreError
from graffiti_ray.operations.feedback import (
    Feedback,
    Receipt,
    checked_tags,
    give_feedback,
    take_back,
)
from graffiti_ray.store.corrections import Decision
from graffiti_ray.store.layout import Store
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.tags import listing, rules
from graffiti_ray.tags.duplicates import Duplicate, find_duplicates
from graffiti_ray.tags.listing import TagRow
from graffiti_ray.tags.rules import RuleChange
from graffiti_ray.tags.usage import Uses, tag_uses

_SPELLING_SAMPLE = 2000  # documents: a decision must not take longer as the store grows


class TagList(Struct):
    rows: list[TagRow]
    trained: bool  # or else no row says how well its tag is predicted


class Duplicates(Struct):
    pairs: list[Duplicate]
    tags: int  # that were compared


def list_tags(store: Store) -> TagList:
    from graffiti_ray.operations.tagger import Tagger

    held_out = None
    with suppress(NoModelError, StoreError):  # the list needs no model, nor a readable one
        held_out = Tagger.load(store.path).held_out
    with store.documents.reading() as view:
        return TagList(
            listing.list_tags(view, held_out or {}),
            held_out is not None and store.model_path.exists(),
        )


def list_duplicates(store: Store) -> Duplicates:
    with store.documents.reading() as view:
        book = view.book()
        uses = tag_uses(view.records(), book)
    uses = {tag: use for tag, use in uses.items() if not book.is_ignored(tag)}
    return Duplicates(find_duplicates(uses), len(uses))


def decide_tags(
    store: Store, document: str, tags: Sequence[str], decision: Decision, *, undo: bool = False
) -> Receipt:
    """Accept or reject tags as a person typed them. `document` is a URL or a path."""
    if undo:
        return take_back(store, document, tags, decision)
    has_comma = any("," in tag for tag in tags)  # only the whole store can tell it from a list
    named, book, uses = _as_used(store, tags, None if has_comma else _SPELLING_SAMPLE)
    rules.refuse_lists(named, book, uses)
    accept, reject = (named, []) if decision == "accepted" else ([], named)
    return give_feedback(store, [Feedback(document, accept, reject)])[0]


def merge_tags(store: Store, tags: Sequence[str], into: str) -> list[RuleChange]:
    """Each may be a subtree, such as `status/*`."""
    with changing_rules(store, [*tags, into]) as (book, named, uses):
        rules.refuse_lists(named[:-1], book, uses)
        return rules.merge(book, named[:-1], named[-1], uses)


def unmerge_tags(store: Store, tags: Sequence[str]) -> list[RuleChange]:
    with changing_rules(store, tags) as (book, named, uses):
        return rules.unmerge(book, named, uses)


def ignore_tags(store: Store, tags: Sequence[str], *, undo: bool = False) -> list[RuleChange]:
    with changing_rules(store, tags) as (book, named, uses):
        if not undo:
            rules.refuse_lists(named, book, uses)
        return rules.ignore(book, named, uses, undo=undo)


@contextmanager
def changing_rules(store: Store, tags: Sequence[str]) -> Iterator[tuple[TagBook, list[str], Uses]]:
    """One transaction, the tags in their usual spelling, and each tag's uses before merges."""
    named, _, uses = _as_used(store, tags, None)
    with store.documents.editing_book() as book:
        yield book, named, uses


def _as_used(
    store: Store, tags: Sequence[str], documents: int | None
) -> tuple[list[str], TagBook, Uses]:
    """The tags as so many of the documents spell them, or else as they were declared."""
    tidied = [checked_tags([tag], store.settings.sources)[0] for tag in tags]
    with store.documents.reading() as view:
        book = view.book()
        unmerged = TagBook(concepts=book.concepts)
        uses = tag_uses(islice(view.records(), documents), unmerged)
    return [rules.usual_spelling(unmerged.shown(tag), book, uses) for tag in tidied], book, uses
