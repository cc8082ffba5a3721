"""Tags that probably mean the same, in time that grows with the tags and not with their pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from math import ceil

from msgspec import Struct

from graffiti_ray.document import fold_tag
from graffiti_ray.tags import variants
from graffiti_ray.tags.usage import TagUse, Uses

Pairs = Iterator[tuple[str, str]]

LEAST_SHARED = 5
LEAST_OVERLAP = 0.8  # shared documents, of those that have either tag
RARE = 2  # documents
SHORT = 5  # letters: a word this short has many real neighbours
LONG = 9  # letters: two words this long are seldom one slip apart by chance
TURKISH_LOWER = str.maketrans("I\u0130", "\u0131i")


class Duplicate(Struct, frozen=True):
    tag: str
    documents: int
    into: str  # the commoner one
    into_documents: int
    reason: str


def find_duplicates(uses: Uses) -> list[Duplicate]:
    """Surest reasons first. `uses` is by folded tag, commonest first."""
    tags = list(uses)
    rank = {tag: number for number, tag in enumerate(tags)}
    forms = {tag: variants.unseparated(tag) for tag in uses}
    plain = {tag: variants.plainly_spelt(form) for tag, form in forms.items()}
    plurals = _matching(forms, variants.singulars)
    spelt = _matching(plain, lambda form: [form, *variants.singulars(form)])
    candidates = (
        ("Turkish case", _turkish_cases(uses)),
        ("hyphen", _matching(forms, lambda form: [form])),
        ("plural", (pair for pair in plurals if _is_countable(*pair, uses))),
        (
            "spelling",
            ((a, b) for a, b in spelt if plain[a] == plain[b] or _is_countable(a, b, uses)),
        ),
        ("spelling", _typos(uses)),
        ("qualifier", ((t, bare) for t in uses if (bare := variants.unqualified(t)) in uses)),
        ("same documents", _synonyms(uses)),
    )
    found: dict[str, tuple[str, str]] = {}  # tag -> the commoner one, and the reason
    for reason, pairs in candidates:
        for commoner, rarer in sorted(sorted((rank[a], rank[b])) for a, b in pairs if a != b):
            into, tag = tags[commoner], tags[rarer]
            if not _siblings(forms[tag], forms[into]):
                found.setdefault(tag, (into, reason))
    duplicates = []
    for tag, (into, reason) in found.items():
        while into in found:  # so that no tag is merged into one that is merged away
            into = found[into][0]
        rare, common = uses[tag], uses[into]
        duplicates.append(
            Duplicate(rare.tag, _frequency(rare), common.tag, _frequency(common), reason)
        )
    return [*duplicates, *_cases(uses)]


def _turkish_cases(uses: Uses) -> Pairs:
    """In Turkish, I is the capital of a dotless i, and i keeps its dot. Other languages differ."""
    for tag, use in uses.items():
        for spelling in {use.tag, *use.spellings}:
            if (lower := fold_tag(spelling.translate(TURKISH_LOWER))) in uses:
                yield tag, lower


def _is_countable(plural: str, singular: str, uses: Uses) -> bool:
    return variants.capitals_agree(uses[plural].tag, uses[singular].tag)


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
            is_typo = other != tag and tag != other + "s"  # a plural is judged as one
            if is_typo and _is_slip(*sorted((use, uses[other]), key=_frequency)):
                yield tag, other


def _frequency(use: TagUse) -> int:
    return len(use.documents)


def _is_slip(rare: TagUse, common: TagUse) -> bool:
    ratio = 2 if max(len(rare.tag), len(common.tag)) > SHORT else 10
    much_rarer = _frequency(rare) <= RARE and _frequency(common) >= ratio * _frequency(rare)
    both_long = min(len(rare.tag), len(common.tag)) >= LONG
    # Somebody who gives a document both tags means two things.
    return (much_rarer or both_long) and set(rare.documents).isdisjoint(common.documents)


def _synonyms(uses: Uses) -> Pairs:
    """Being on the same documents is not enough, since `containers` and `docker` are too."""
    pairs = [pair for pair in _used_together(uses) if variants.could_stand_for(*pair)]
    partners = Counter(tag for pair in pairs for tag in pair)
    return ((one, other) for one, other in pairs if partners[one] == partners[other] == 1)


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
