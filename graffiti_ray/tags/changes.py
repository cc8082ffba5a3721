"""What a person asks to change about tags. Each function says what came of it."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.cleaning import distinct_tags
from graffiti_ray.store.corrections import review
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.labels import REVIEW
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.tags.usage import TagUse

Uses = Mapping[str, TagUse]
Decision = Literal["accepted", "rejected"]


class RuleChange(Struct, frozen=True):
    tag: str
    into: str | None  # for a merge
    documents: int  # that carry the tag
    changed: bool


def typed_tags(tags: Sequence[str], settings: SourceSettings) -> list[str]:
    """Tidied and limited like the tags that a source gives."""
    cleaned = [distinct_tags([tag]) for tag in tags]
    if not all(cleaned):
        raise UsageError("A tag cannot be empty.")
    if any(len(tag) > settings.max_tag_length for (tag,) in cleaned):
        limit = settings.max_tag_length
        raise UsageError(f"A tag can have up to {limit} characters (the setting max_tag_length).")
    return [tag for (tag,) in cleaned]


def usual_spelling(tag: str, uses: Uses) -> str:
    return use.tag if (use := uses.get(fold_tag(tag))) else tag


def refuse_lists(tags: Sequence[str], book: TagBook, uses: Uses) -> None:
    """A tag may hold a comma, but an unknown one that does is most likely two."""
    for tag in tags:
        if "," in tag and fold_tag(tag) not in uses and tag not in book.uris:
            raise UsageError(f"No tag is called “{tag}”: separate tags with spaces, not commas.")


def decide(
    edit: Edit, record: Record, tags: Sequence[str], decision: Decision, max_tags: int
) -> None:
    """A refusal must end the transaction, which then stores nothing."""
    book = edit.book()
    review(edit, record, tags, decision)
    if decision == "rejected":
        return
    for tag in tags:
        if not book.is_topic(book.shown(tag)):
            ignored = fold_tag(book.shown(tag)) in book.ignored
            cause = (
                "is ignored: see `tags ignore --undo`" if ignored else "is not in the vocabulary"
            )
            raise UsageError(f"“{tag}” {cause}.")
    if len(record.learnt_tags()) > max_tags:
        raise UsageError(f"A document can have up to {max_tags} tags (the setting max_tags).")


def take_back(edit: Edit, record: Record, tags: Sequence[str], decision: Decision) -> None:
    book, reading = edit.book(), record.readings.get(REVIEW)
    labels = reading.labels if reading else []
    decided = {fold_tag(book.shown(label.tag)) for label in labels if label.state == decision}
    for tag in tags:
        if fold_tag(book.shown(tag)) not in decided:
            raise UsageError(f"“{tag}” was not {decision} for {record.name}: nothing to undo.")
    review(edit, record, tags, None)


def merge(book: TagBook, tags: Sequence[str], into: str, uses: Uses) -> list[RuleChange]:
    if book.concepts and not book.is_topic(book.shown(into)):
        raise UsageError(f"“{into}” is not in the vocabulary: merge into a tag that is.")
    for tag in (*tags, book.merged(into)):
        if fold_tag(tag) in book.ignored:
            raise UsageError(f"“{tag}” is ignored: undo that first, with `tags ignore --undo`.")
    if fold_tag(into) in book.merges and fold_tag(book.merged(into)) in map(fold_tag, tags):
        raise UsageError(f"“{into}” was merged into “{book.merged(into)}”: undo that first.")
    changes = []
    for tag in tags:
        # Tags that differ only in case are one already.
        changed = fold_tag(into) not in (
            fold_tag(tag),
            fold_tag(book.merges.get(fold_tag(tag), "")),
        )
        if changed:
            book.merge(tag, into)
        changes.append(RuleChange(tag, book.merged(into), _count(tag, uses), changed))
    return changes


def unmerge(book: TagBook, tags: Sequence[str], uses: Uses) -> list[RuleChange]:
    """Takes the merged tags alone, or with their target last, as the merge was typed."""
    targets = {fold_tag(book.merges.get(fold_tag(tag), "")) for tag in tags[:-1]}
    if fold_tag(tags[-1]) in targets:
        tags = tags[:-1]
    changes = []
    for tag in distinct_tags(tags):
        into = book.merges.pop(fold_tag(tag), None)
        if into is None:
            raise UsageError(f"“{tag}” was not merged into another tag: nothing to undo.")
        changes.append(RuleChange(tag, into, _count(tag, uses), True))
    return changes


def ignore(book: TagBook, tags: Sequence[str], uses: Uses, *, undo: bool) -> list[RuleChange]:
    ignored, changes = set(book.ignored), []
    for tag in distinct_tags(tags):
        folded = fold_tag(tag)
        if undo and folded not in ignored:
            raise UsageError(f"“{tag}” is not ignored: nothing to undo.")
        if not undo and folded in book.merges:
            into = book.merged(tag)
            raise UsageError(f"“{tag}” was merged into “{into}”: ignore that, or undo the merge.")
        changes.append(RuleChange(tag, None, _count(tag, uses), undo or folded not in ignored))
    named = set(map(fold_tag, tags))
    book.ignored = sorted(ignored - named if undo else ignored | named)
    return changes


def _count(tag: str, uses: Uses) -> int:
    return len(use.documents) if (use := uses.get(fold_tag(tag))) else 0
