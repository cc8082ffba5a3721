"""From the collated corpus to the examples that every model learns from."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows
from graffiti_ray.models.batch import Examples
from graffiti_ray.models.corpus import Corpus
from graffiti_ray.models.names import index_names, name_words
from graffiti_ray.text.language import Language, detect_language
from graffiti_ray.text.lexicon import build_lexicon, fold_word
from graffiti_ray.text.tokens import Texts

_LANGUAGE_SAMPLE = 200


class Prepared(Struct):
    language: Language
    tags: list[str]
    uris: list[str] | None
    uses: np.ndarray  # of each tag
    rows: np.ndarray  # each example's place in the corpus
    examples: Examples
    untagged: Texts
    dated: bool  # so that the examples' order is that of time


def prepare(corpus: Corpus, max_tags: int) -> Prepared:
    uses = np.bincount(corpus.tag_ids, minlength=len(corpus.tags))
    kept = np.sort(np.argsort(-uses, kind="stable")[: max_tags or None])
    tags = [corpus.tags[tag] for tag in kept]
    numbers = np.full(len(uses), -1)
    numbers[kept] = np.arange(len(kept))
    all_labels = Rows(corpus.tag_offsets, numbers[corpus.tag_ids], np.ones(len(corpus.tag_ids)))
    rows = all_labels.lengths().nonzero()[0]
    on = all_labels.columns >= 0
    labels = Rows.of(all_labels.owners()[on], all_labels.columns[on], on[on], len(all_labels))

    language = _language(corpus, tags)
    offsets = corpus.word_offsets
    lexicon = build_lexicon(corpus.words, language)
    texts = Texts(lexicon, corpus.word_ids, offsets[:-1], np.diff(offsets))
    names = index_names(tags, corpus.banned_tags, uses[kept], language, corpus.aliases)
    open_vocabulary = corpus.uris is None and not max_tags
    examples = Examples(texts.select(rows), labels.select(rows), names, open_vocabulary)
    uris = None if corpus.uris is None else [corpus.uris[tag] for tag in kept]
    untagged = texts.select(all_labels.lengths() == 0)
    return Prepared(language, tags, uris, uses[kept], rows, examples, untagged, corpus.dated)


def _language(corpus: Corpus, tags: list[str]) -> Language:
    offsets, count = corpus.word_offsets, len(corpus.keys)
    sample = (
        corpus.word_ids[offsets[row] : offsets[row + 1]][:200].tolist()
        for row in range(0, count, count // _LANGUAGE_SAMPLE + 1)
    )
    return detect_language(
        ([fold_word(corpus.words[word]) for word in words] for words in sample),
        keep={words[0] for words in map(name_words, tags) if len(words) == 1},
    )
