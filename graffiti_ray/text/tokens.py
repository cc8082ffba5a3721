"""A batch of documents as flat arrays with one entry per word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import offsets_of, spread
from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import (
    FIELD_MARK,
    PARAGRAPH_MARK,
    SITE_WORD,
    WORD,
    Lexicon,
    build_lexicon,
)
from graffiti_ray.text.tokenizer import document_words

URL, TITLE, TEXT = range(3)
MAX_WORDS = 20_000  # the models read this far into a document
MAX_CHARACTERS = 10 * MAX_WORDS
CHUNK_DOCUMENTS = 1 << 10
_CHUNK_WORDS = 100_000


class Tokens(Struct):
    """Words and sites in reading order. Punctuation and marks have become attributes."""

    lexicon: Lexicon
    documents: int
    word: np.ndarray
    document: np.ndarray
    field: np.ndarray
    paragraph: np.ndarray  # 0 for the URL and title, then from 1
    position: np.ndarray  # within the field
    follows: np.ndarray  # nothing parts it from the word before

    def field_lengths(self) -> np.ndarray:
        """(fields, documents), in words."""
        cells = self.field * self.documents + self.document
        return np.bincount(cells, minlength=3 * self.documents).reshape(3, -1)


class Texts(Struct):
    """Documents as the tokenizer left them, with numbers for words."""

    lexicon: Lexicon
    word_ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def select(self, rows: np.ndarray | slice) -> Texts:
        return Texts(self.lexicon, self.word_ids, self.starts[rows], self.lengths[rows])

    def chunks(
        self, documents: int = CHUNK_DOCUMENTS, words: int = _CHUNK_WORDS
    ) -> Iterator[slice]:
        """Runs of documents that are small enough to work on at once."""
        ends = offsets_of(np.minimum(self.lengths, MAX_WORDS))
        start = 0
        while start < len(self):
            stop = min(int(ends.searchsorted(ends[start] + words)), start + documents, len(self))
            yield slice(start, stop)
            start = stop

    def tokens(self, title_only: np.ndarray | None = None) -> Tokens:
        lengths = np.minimum(self.lengths, MAX_WORDS)
        word = self.word_ids[spread(self.starts, lengths)]
        document = np.arange(len(self)).repeat(lengths)
        first = offsets_of(lengths)[document]
        kind = self.lexicon.kind[word]
        fields, breaks = offsets_of(kind == FIELD_MARK), offsets_of(kind == PARAGRAPH_MARK)
        field = fields[1:] - fields[first]
        keep = kind <= SITE_WORD
        if title_only is not None:
            keep &= (field != TEXT) | ~title_only[document]
        at = keep.nonzero()[0]
        document, field = document[at], field[at]
        first, section = first[at], document * 3 + field
        return Tokens(
            self.lexicon,
            len(self),
            word[at],
            document,
            field,
            paragraph=breaks[at] - breaks[first] + (field == TEXT),
            position=np.arange(len(at)) - offsets_of(np.bincount(section))[section],
            follows=(kind[at - 1] == WORD) & (at > first),
        )


def number_words(documents: Sequence[list[str]], language: Language) -> tuple[Texts, list[str]]:
    """Also gives the word for each number."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    lengths = np.fromiter(map(len, documents), np.int64, len(documents))
    word_ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(documents)), np.int64)
    words = list(numbers)
    return Texts(build_lexicon(words, language), word_ids, offsets_of(lengths)[:-1], lengths), words


def read_documents(
    documents: Sequence[tuple[str, str, str | None]], language: Language
) -> tuple[Texts, list[str]]:
    """From each one's title, text and URL. Also gives the word for each number."""
    cut = ((title[:MAX_CHARACTERS], text[:MAX_CHARACTERS], url) for title, text, url in documents)
    return number_words([document_words(*document) for document in cut], language)
