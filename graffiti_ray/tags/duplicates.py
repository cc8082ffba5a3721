"""Tags that probably mean the same, in time that grows with the tags and not with their pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from math import ceil

from msgspec import Struct

from graffiti_ray.tags import variants
from graffiti_ray.tags.usage import TagUse

Pairs = Iterator[tuple[str, str]]
Uses = Mapping[str, TagUse]

LEAST_SHARED = 5
LEAST_OVERLAP = 0.8  # shared documents, of those that have either tag
RARE = 2  # documents
SHORT = 5  # letters: a word this short has many real neighbours
LONG = 9  # letters: two words this long are seldom one slip apart by chance


class Duplicate(Struct, frozen=True):
    tag: str
    documents: int
    into: str  # the commoner one
    into_documents: int
    reason: str


def find_duplicates(uses: Uses) -> list[Duplicate]:
    """Surest reasons first. `uses` is by folded tag, commonest first."""
    rank = {tag: number for number, tag in enumerate(uses)}
    forms = {tag: variants.unseparated(tag) for tag in uses}
    plain = {tag: variants.plainly_spelt(form) for tag, form in forms.items()}
    candidates = (
        ("hyphen", _matching(forms, lambda form: [form])),
        ("plural", _matching(forms, variants.singulars)),
        ("spelling", _matching(plain, lambda form: [form, *variants.singulars(form)])),
        ("spelling", _typos(uses)),
        ("same documents", _used_together(uses)),
    )
    found: dict[str, Duplicate] = {}
    for reason, pairs in candidates:
        ranked = {(min(rank[a], rank[b]), max(rank[a], rank[b]), a, b) for a, b in pairs if a != b}
        for *_, a, b in sorted(ranked):
            into, tag = sorted((a, b), key=rank.__getitem__)
            if tag not in found and not _siblings(forms[tag], forms[into]):
                rare, common = uses[tag], uses[into]
                counts = len(rare.documents), len(common.documents)
                found[tag] = Duplicate(rare.tag, counts[0], common.tag, counts[1], reason)
    return [*found.values(), *_cases(uses)]


def _siblings(one: str, other: str) -> bool:
    """C, C++ and C#, or python2 and python3: the digits and signs are the point."""
    return one != other and variants.letters(one) == variants.letters(other)


def _matching(forms: Mapping[str, str], alternatives: Callable[[str], Iterable[str]]) -> Pairs:
    """Each tag with the commonest one whose form is an alternative to its own."""
    commonest = {form: tag for tag, form in reversed(list(forms.items()))}
    for tag, form in forms.items():
        yield from ((tag, commonest[other]) for other in alternatives(form) if other in commonest)


def _typos(uses: Uses) -> Pairs:
    for tag, use in uses.items():
        # A typo is rarer than the tag that was meant, so a tag used once was never meant.
        slips = variants.mistyped if len(use.documents) > 1 else variants.shortened
        for other in uses.keys() & slips(tag):
            if other != tag and _is_slip(*sorted((use, uses[other]), key=_frequency)):
                yield tag, other


def _frequency(use: TagUse) -> int:
    return len(use.documents)


def _is_slip(rare: TagUse, common: TagUse) -> bool:
    ratio = 2 if max(len(rare.tag), len(common.tag)) > SHORT else 10
    much_rarer = _frequency(rare) <= RARE and _frequency(common) >= ratio * _frequency(rare)
    both_long = min(len(rare.tag), len(common.tag)) >= LONG
    # Somebody who gives a document both tags means two things.
    return (much_rarer or both_long) and set(rare.documents).isdisjoint(common.documents)


def _used_together(uses: Uses) -> Pairs:
    documents = {
        t: set(use.documents) for t, use in uses.items() if _frequency(use) >= LEAST_SHARED
    }
    commoner: defaultdict[int, list[str]] = defaultdict(list)
    for tag, own in documents.items():
        # A tag that overlaps enough is on at least one of any this many of the documents.
        sample = uses[tag].documents[: len(own) - ceil(len(own) * LEAST_OVERLAP - 1e-9) + 1]
        for other in {other for id in sample for other in commoner[id]}:
            if len(own) >= LEAST_OVERLAP * len(documents[other]):
                shared = len(own & documents[other])
                if shared >= max(LEAST_SHARED, LEAST_OVERLAP * len(own | documents[other])):
                    yield tag, other
        for id in own:
            commoner[id].append(tag)


def _cases(uses: Uses) -> Iterator[Duplicate]:
    """These are one tag to Graffiti already, though perhaps not to the user's app."""
    for use in uses.values():
        for spelling, count in sorted(use.spellings.items()):
            if spelling != use.tag:
                yield Duplicate(spelling, count, use.tag, use.spellings[use.tag], "case")
