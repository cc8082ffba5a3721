"""Put a model's evidence into words."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from graffiti_ray.models.batch import NEW, Batch, Model
from graffiti_ray.models.spelling import Spelling
from graffiti_ray.models.suggestion import Explanation, Field, Mention, Query, SimilarDocument
from graffiti_ray.models.trained import Trained
from graffiti_ray.text.locate import Locator
from graffiti_ray.text.spans import ALL_STEMMED
from graffiti_ray.text.tokenizer import SITE

TERMS_SHOWN, SIMILAR_SHOWN, _MENTIONS = 5, 3, 10
_CONTEXT = 80  # characters on either side of a mention
_SENTENCE_END = regex.compile(r"[.!?]\s|[。！？]|\n\s*\n")
_AS_WRITTEN = Spelling(lower=False)

_locator = lru_cache(maxsize=2)(Locator)  # one document's title and text, for all its tags

Range = tuple[int, int]  # of tokens


def explain_tags(
    model: Model,
    trained: Trained,
    query: Query,
    batch: Batch,
    words: list[str],
    tags: list[tuple[int, Range]],
) -> list[Explanation]:
    """For a batch of one document, given each token's word. A new tag comes with its tokens."""
    evidence = model.explain(batch, [tag for tag, _ in tags if tag != NEW])
    term_lists = iter(evidence.terms)
    explanations = []
    for tag, span in tags:
        named = _named_at(batch, tag, span)
        terms = [span] if tag == NEW else next(term_lists)
        similar = [
            SimilarDocument("", "", round(similarity, 4), int(trained.keys.hashes[row]))
            for row, similarity in evidence.neighbours
            if tag in trained.labels.row(row)[0].tolist()
        ]
        explanations.append(
            Explanation(
                distinct_terms(words[start:stop] for start, stop in terms or named),
                find_mentions([words[start:stop] for start, stop in named], query),
                similar[:SIMILAR_SHOWN],
            )
        )
    return explanations


def _named_at(batch: Batch, tag: int, span: Range) -> list[Range]:
    if tag == NEW:
        size = span[1] - span[0]
        keys = batch.spans.keys[ALL_STEMMED, size - 1]
        starts = ((keys == keys[span[0]]) & batch.spans.whole[size - 1]).nonzero()[0]
        return [(start, start + size) for start in starts]
    mentions = batch.mentions
    starts, sizes = mentions.start[mentions.tag == tag], mentions.size[mentions.tag == tag]
    return list(zip(starts, starts + sizes, strict=True))


def distinct_terms(phrases: Iterable[list[str]]) -> list[str]:
    terms: dict[str, str] = {}
    for phrase in phrases:
        term = _AS_WRITTEN.spell(phrase).removeprefix(SITE)
        terms.setdefault(term.casefold(), term)
    return list(terms.values())[:TERMS_SHOWN]


def find_mentions(phrases: list[list[str]], query: Query) -> list[Mention]:
    """Where the title and the text have these runs of the tokenizer's words."""
    fields: dict[Field, str] = {"title": query.title, "text": query.text}
    return [
        _mention(field, text, start, end)
        for field, text in fields.items()
        for start, end in _locator(text).find(phrases, _MENTIONS)
    ][:_MENTIONS]


def _mention(field: Field, text: str, start: int, end: int) -> Mention:
    before = _SENTENCE_END.split(text[max(start - _CONTEXT - 1, 0) : start])[-1]
    after = text[end : end + _CONTEXT + 1]
    if stop := _SENTENCE_END.search(after):
        after = after[: stop.end()].rstrip()
    if len(before) > _CONTEXT:  # the cut may have gone through a word
        before = "…" + before.split(" ", 1)[-1]
    if len(after) > _CONTEXT and not stop:
        after = after.rsplit(" ", 1)[0] + "…"
    sentence = " ".join((before + text[start:end] + after).split())
    return Mention(field, start, end, text[start:end], sentence)
