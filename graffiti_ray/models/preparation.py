"""From the collated corpus to the examples that every model learns from."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows
from graffiti_ray.models.batch import Examples
from graffiti_ray.models.corpus import Corpus
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.names import index_names, name_words
from graffiti_ray.text.language import Language, detect_language
from graffiti_ray.text.lexicon import build_lexicon, fold_word
from graffiti_ray.text.tokens import Texts

_SAMPLE_DOCUMENTS, _SAMPLE_WORDS = 200, 200  # enough to tell the language


class Rejected(Struct):
    """The documents, tagged or not, that had tags taken off them."""

    keys: np.ndarray
    texts: Texts
    tags: list[list[str]]


class Prepared(Struct):
    language: Language
    tags: list[str]
    uris: list[str] | None
    uses: np.ndarray  # of each tag
    keys: np.ndarray  # the hash of each example's identity
    examples: Examples
    untagged: Texts
    rejected: Rejected
    dated: bool  # so that the examples' order is that of time


def prepare(corpus: Corpus, max_tags: int) -> Prepared:
    """The corpus has only the `max_tags` commonest tags already; then no new one is proposed."""
    tags, uses = corpus.tags, np.bincount(corpus.tag_ids, minlength=len(corpus.tags))
    labels = Rows(corpus.tag_offsets, corpus.tag_ids, np.ones(len(corpus.tag_ids), np.float32))
    rows = labels.lengths().nonzero()[0]
    language = sample_language(len(corpus.keys), partial(_words, corpus), tags)
    offsets = corpus.word_offsets
    lexicon = build_lexicon(corpus.words, language)
    texts = Texts(lexicon, corpus.word_ids, offsets[:-1], np.diff(offsets))
    names = index_names(tags, corpus.banned_tags, uses, language, corpus.aliases)
    open_vocabulary = corpus.uris is None and not max_tags
    examples = Examples(texts.select(rows), labels.select(rows), names, open_vocabulary)
    rejecting = np.array(sorted(corpus.rejected), np.int64)
    return Prepared(
        language=language,
        tags=tags,
        uris=corpus.uris,
        uses=uses,
        keys=key_hashes(corpus.keys)[rows],
        examples=examples,
        untagged=texts.select(labels.lengths() == 0),
        rejected=Rejected(
            key_hashes([corpus.keys[row] for row in rejecting]),
            texts.select(rejecting),
            [corpus.rejected[row] for row in rejecting.tolist()],
        ),
        dated=corpus.dated,
    )


def _words(corpus: Corpus, row: int) -> Iterator[str]:
    start, stop = corpus.word_offsets[row : row + 2]
    return (corpus.words[word] for word in corpus.word_ids[start:stop])


def sample_language(
    documents: int, words_of: Callable[[int], Iterable[str]], tags: Iterable[str]
) -> Language:
    """From the starts of some documents. A word that is a whole tag is no stop word."""
    rows = range(0, documents, documents // _SAMPLE_DOCUMENTS + 1)
    return detect_language(
        (list(map(fold_word, islice(words_of(row), _SAMPLE_WORDS))) for row in rows),
        keep={words[0] for words in map(name_words, tags) if len(words) == 1},
    )
