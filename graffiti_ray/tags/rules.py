"""Changing the rules for tags. Each function says what came of it."""

from collections.abc import Container, Sequence

from msgspec import Struct
from msgspec.structs import replace

from graffiti_ray.document import fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.models.topic import Topic
from graffiti_ray.sources.cleaning import distinct_tags
from graffiti_ray.store.tag_book import SUBTREE, TagBook, rule_for
from graffiti_ray.tags.usage import Uses

MOST_DECLARED = 500
LONGEST_DESCRIPTION = 1000


class RuleChange(Struct, frozen=True):
    tag: str
    into: str | None  # for a merge
    documents: int  # that carry the tag
    changed: bool


def usual_spelling(tag: str, book: TagBook, uses: Uses) -> str:
    known = uses.get(fold_tag(tag)) or book.declared.get(fold_tag(tag))
    return known.tag if known else tag


def refuse_lists(tags: Sequence[str], book: TagBook, uses: Uses) -> None:
    """A tag may hold a comma, but an unknown one that does is most likely two."""
    for tag in tags:
        if "," in tag and fold_tag(tag) not in uses and tag not in book.uris:
            raise UsageError(f"No tag is called “{tag}”: separate tags with spaces, not commas.")


def merge(book: TagBook, tags: Sequence[str], into: str, uses: Uses) -> list[RuleChange]:
    if book.concepts and not book.is_topic(book.shown(into)):
        raise UsageError(f"“{into}” is not in the vocabulary: merge into a tag that is.")
    if into.endswith(SUBTREE) and not all(tag.endswith(SUBTREE) for tag in tags):
        raise UsageError(f"Only a subtree can be merged into the subtree “{into}”: name one tag.")
    if into.endswith(SUBTREE) and rule_for(into.removesuffix(SUBTREE), set(map(fold_tag, tags))):
        raise UsageError(f"A subtree cannot be moved into “{into}”, which lies inside it.")
    for tag in (*tags, book.merged(into)):
        _refuse_ignored(book, tag)
    if fold_tag(into) in book.merges and fold_tag(book.merged(into)) in map(fold_tag, tags):
        raise UsageError(f"“{into}” was merged into “{book.merged(into)}”: undo that first.")
    changes = []
    for tag in tags:
        # Tags that differ only in case are one already.
        changed = fold_tag(into) not in (fold_tag(tag), _folded_target(book, tag))
        if changed:
            book.merge(tag, into)
        changes.append(RuleChange(tag, book.merged(into), _count(tag, uses), changed))
    return changes


def unmerge(book: TagBook, tags: Sequence[str], uses: Uses) -> list[RuleChange]:
    """Takes the merged tags alone, or with their target last, as the merge was typed."""
    targets = {_folded_target(book, tag) for tag in tags[:-1]}
    if fold_tag(tags[-1]) in targets:
        tags = tags[:-1]
    changes = []
    for tag in distinct_tags(tags):
        into = book.merges.pop(fold_tag(tag), None)
        if into is None:
            _refuse_part_of_subtree(tag, book.merges)
            raise UsageError(f"“{tag}” was not merged into another tag: nothing to undo.")
        changes.append(RuleChange(tag, into, _count(tag, uses), True))
    return changes


def ignore(book: TagBook, tags: Sequence[str], uses: Uses, *, undo: bool) -> list[RuleChange]:
    ignored, changes = set(book.ignored), []
    for tag in distinct_tags(tags):
        folded = fold_tag(tag)
        if undo and folded not in ignored:
            _refuse_part_of_subtree(tag, ignored)
            raise UsageError(f"“{tag}” is not ignored: nothing to undo.")
        if not undo:
            _refuse_merged(book, tag, "ignore")
        changes.append(RuleChange(tag, None, _count(tag, uses), undo or folded not in ignored))
    named = set(map(fold_tag, tags))
    book.ignored = sorted(ignored - named if undo else ignored | named)
    return changes


def declare(book: TagBook, topics: Sequence[Topic], uses: Uses) -> list[RuleChange]:
    """Declaring a tag again keeps its variants, and its description unless a new one is given."""
    changes = []
    for topic in topics:
        _check_declarable(book, topic)
        earlier = book.declared.get(fold_tag(topic.tag))
        joined = replace(earlier or topic, tag=topic.tag).joined(topic)
        declared = replace(joined, about=topic.about or joined.about)
        book.declared[fold_tag(topic.tag)] = declared
        changes.append(RuleChange(topic.tag, None, _count(topic.tag, uses), declared != earlier))
    if len(book.declared) > MOST_DECLARED:
        raise UsageError(f"Up to {MOST_DECLARED} tags can be declared: add more as a vocabulary.")
    return changes


def undeclare(book: TagBook, tags: Sequence[str], uses: Uses) -> list[RuleChange]:
    for tag in tags:
        if book.declared.pop(fold_tag(tag), None) is None:
            raise UsageError(f"“{tag}” was not declared: nothing to undo.")
    return [RuleChange(tag, None, _count(tag, uses), True) for tag in tags]


def _check_declarable(book: TagBook, topic: Topic) -> None:
    tag = topic.tag
    if len(topic.about) > LONGEST_DESCRIPTION:
        raise UsageError(f"A description can have up to {LONGEST_DESCRIPTION:,} characters.")
    if tag.endswith(SUBTREE):
        raise UsageError(f"“{tag}” is a subtree: declare each of its tags.")
    _refuse_merged(book, tag, "declare")
    _refuse_ignored(book, tag)
    if not book.is_topic(tag):
        raise UsageError(f"“{tag}” is not in the vocabulary.")


def _folded_target(book: TagBook, tag: str) -> str:
    """What the tag's own rule merges it into, or nothing."""
    return fold_tag(book.merges.get(fold_tag(tag), ""))


def _refuse_merged(book: TagBook, tag: str, verb: str) -> None:
    if fold_tag(into := book.merged(tag)) != fold_tag(tag):
        raise UsageError(f"“{tag}” was merged into “{into}”: {verb} that, or undo the merge.")


def _refuse_ignored(book: TagBook, tag: str) -> None:
    if book.is_ignored(tag):
        raise UsageError(f"“{tag}” is ignored: undo that first, with `tags ignore --undo`.")


def _refuse_part_of_subtree(tag: str, rules: Container[str]) -> None:
    if subtree := rule_for(tag, rules):
        raise UsageError(f"The rule for “{tag}” is that of “{subtree}”: undo it for all of them.")


def _count(tag: str, uses: Uses) -> int:
    """The documents that carry the tag, or any tag of the subtree."""
    if not tag.endswith(SUBTREE):
        return len(use.documents) if (use := uses.get(fold_tag(tag))) else 0
    rule = {fold_tag(tag)}
    return len({id for name, use in uses.items() if rule_for(name, rule) for id in use.documents})
