"""A short list of topics that are unlike each other and together cover most documents."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from graffiti_ray.document import fold_tag, title_or_opening
from graffiti_ray.models.log_odds import logistic
from graffiti_ray.models.perceptron import shipped
from graffiti_ray.models.spelling import Spelling
from graffiti_ray.tags.discovery.features import phrase_features
from graffiti_ray.tags.discovery.naming import Name, choose_name
from graffiti_ray.tags.discovery.pages import Page, own_words
from graffiti_ray.tags.discovery.phrases import Phrases, find_phrases
from graffiti_ray.text.tokens import TITLE

_EXAMPLES, _VARIANTS = 3, 6
_SHORTLIST = 8  # candidates for each topic wanted
_COVERED_WORTH = 0.7  # of a document that a chosen topic covers, beside one that none does
_TAGGED_WORTH = 0.1
_LEAST_WORTH = 2  # of all the documents that name a topic
_SIZE_POWER = 0.7  # how much its number of documents counts for a topic
_SAME_DOCUMENTS = 0.7  # of a phrase's documents: with so many under one tag, it adds nothing
_LARGEST_SHARE = 0.6  # of the documents: a topic on more of them sorts nothing


class Discovered(Struct):
    tag: str
    documents: int  # that name it
    variants: list[str]
    examples: list[str]  # titles
    private: bool = False  # only private documents name it


class Discovery(Struct):
    topics: list[Discovered]
    documents: int
    covered: int  # the documents that name one of the topics, or have a tag already


class _Candidate(Struct):
    phrase: int
    name: Name
    score: float
    documents: np.ndarray
    variants: list[str]


def shared_phrases(pages: Sequence[Page]) -> Phrases:
    return find_phrases(own_words(pages), 2 if len(pages) < 200 else 3 + len(pages) // 2000)


def choose_topics(
    pages: Sequence[Page],
    count: int,
    taken: Iterable[str],
    declared: Iterable[str],
    spelling: Spelling,
) -> Discovery:
    """No topic is like a name in `taken`. A page that names a `declared` tag is covered."""
    covered = np.array([bool(page.tags) for page in pages], bool)
    if not pages or not len(phrases := shared_phrases(pages)):
        return Discovery([], len(pages), int(covered.sum()))
    language = phrases.language
    forms = {form for tag in taken for form in Name.of(tag, language).forms}
    given = [Name.of(tag, language) for tag in declared]
    candidates = []
    for candidate in _candidates(phrases, spelling):
        if any(candidate.name.is_like(name) for name in given):
            covered[candidate.documents] |= any(candidate.name.is_same(name) for name in given)
        elif forms.isdisjoint(candidate.name.forms) and not _follows_a_tag(candidate, pages):
            candidates.append(candidate)
            if len(candidates) >= _SHORTLIST * count:
                break
    worth = np.where(covered, _TAGGED_WORTH, 1.0)
    useful = [each for each in candidates if worth[each.documents].sum() >= _LEAST_WORTH]
    chosen = _cover(useful, worth, count)
    for candidate in chosen:
        covered[candidate.documents] = True
    topics = [_describe(candidate, phrases, pages) for candidate in chosen]
    topics.sort(key=lambda topic: (-topic.documents, topic.tag))
    return Discovery(topics, len(pages), int(covered.sum()))


def _candidates(phrases: Phrases, spelling: Spelling) -> Iterable[_Candidate]:
    """The likeliest to be a person's tag first."""
    tagged_share = logistic(shipped("discovery").logits(phrase_features(phrases)))
    scores = tagged_share * phrases.documents.lengths() ** _SIZE_POWER
    for phrase in np.argsort(-scores, kind="stable").tolist():
        documents, _ = phrases.documents.row(phrase)
        if len(documents) <= _LARGEST_SHARE * phrases.tokens.documents + 2:
            tag, *variants = choose_name(phrases.spellings(phrase), spelling, phrases.language)
            name = Name.of(tag, phrases.language)
            yield _Candidate(phrase, name, scores[phrase], documents, variants)


def _follows_a_tag(candidate: _Candidate, pages: Sequence[Page]) -> bool:
    tags = Counter(fold_tag(tag) for row in candidate.documents.tolist() for tag in pages[row].tags)
    return max(tags.values(), default=0) >= _SAME_DOCUMENTS * len(candidate.documents)


def _cover(candidates: list[_Candidate], worth: np.ndarray, count: int) -> list[_Candidate]:
    """Greedily, by score and by the worth of the documents that each would add."""
    chosen: list[_Candidate] = []
    while candidates and len(chosen) < count:
        best = max(candidates, key=lambda each: each.score * worth[each.documents].mean())
        best = next((other for other in candidates if _completes(other, best)), best)
        chosen.append(best)
        held = np.zeros(len(worth), bool)
        held[best.documents] = True
        remaining = []
        for other in candidates:
            shared = held[other.documents].sum()
            larger = max(len(other.documents), int(held.sum()))
            if other is not best and other.name.is_same(best.name):
                best.variants += [other.name.tag, *other.variants]
                best.documents = np.union1d(best.documents, other.documents)
            elif not other.name.is_like(best.name) and shared < _SAME_DOCUMENTS * larger:
                remaining.append(other)
        candidates = remaining
        worth[best.documents] = np.minimum(worth[best.documents], _COVERED_WORTH)
    return chosen


def _completes(longer: _Candidate, shorter: _Candidate) -> bool:
    """As "cast iron" does "cast", if that is seldom found without it."""
    mostly = len(longer.documents) >= _SAME_DOCUMENTS * len(shorter.documents)
    return mostly and shorter.name.stems < longer.name.stems


def _describe(topic: _Candidate, phrases: Phrases, pages: Sequence[Page]) -> Discovered:
    rows = topic.documents.tolist()
    starts = phrases.start[phrases.offsets[topic.phrase] : phrases.offsets[topic.phrase + 1]]
    titled = set(phrases.tokens.document[starts[phrases.tokens.field[starts] == TITLE]].tolist())
    rows.sort(key=lambda row: (pages[row].private, row not in titled, -row))
    titles = (title_or_opening(pages[row].title, pages[row].text) for row in rows[:20])
    # A public document that has only an abbreviation does not make the name public.
    private = all(pages[row].private for row in phrases.documents.row(topic.phrase)[0].tolist())
    variants = list(dict.fromkeys(topic.variants))[:_VARIANTS]
    examples = list(dict.fromkeys(titles))[:_EXAMPLES]
    return Discovered(topic.name.tag, len(rows), variants, examples, private)
