"""The words and phrases that several documents share, each with all its occurrences."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graffiti_ray.arrays import Rows, distinct, group, offsets_of
from graffiti_ray.text.filler import FILLER, NOISE, SUBJECT_WORDS
from graffiti_ray.text.language import Language, detect_language
from graffiti_ray.text.lexicon import NUMBER, STOP, WORD, build_lexicon, fold_word
from graffiti_ray.text.spans import EXACT, LAST_STEMMED, find_spans
from graffiti_ray.text.tokens import URL, Tokens, number_words

_LONGEST = 3  # words
_MOST_PHRASES = 2500
_LANGUAGE_SAMPLE = 200
# Japanese endings, versions and Chinese counts.
_NO_SUBJECT = re.compile(r"[ぁ-ゟ]|[vV]\d+\.\d|[一二三四五六七八九十几]+[个种条]$")


@dataclass
class Phrases:
    """Spellings and inflections are one phrase. Occurrences are ordered by phrase, then start."""

    tokens: Tokens
    words: list[str]  # of the lexicon
    language: Language
    offsets: np.ndarray  # (phrases + 1,) into the occurrences
    start: np.ndarray  # each occurrence's first token
    size: np.ndarray
    documents: Rows  # phrases by the documents whose title or text has them

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def spellings(self, phrase: int) -> Counter[tuple[str, ...]]:
        """The tokenizer's words for it, outside URLs."""
        at = slice(self.offsets[phrase], self.offsets[phrase + 1])
        written = self.tokens.field[self.start[at]] != URL
        starts, sizes = self.start[at][written].tolist(), self.size[at][written].tolist()
        word = self.tokens.word
        numbers = Counter(
            tuple(word[a : a + n].tolist()) for a, n in zip(starts, sizes, strict=True)
        )
        return Counter({tuple(self.words[n] for n in key): uses for key, uses in numbers.items()})


def find_phrases(documents: Sequence[list[str]], least_documents: int) -> Phrases:
    """`documents` are as the tokenizer gives them."""
    sample = documents[:: len(documents) // _LANGUAGE_SAMPLE + 1]
    folded = ([fold_word(word) for word in words[:200]] for words in sample)
    language = detect_language(folded, keep=set(SUBJECT_WORDS.split()))
    texts, words = number_words(documents, language)
    tokens = texts.tokens()
    spans = find_spans(tokens)
    more, start = (spans.whole[:_LONGEST] & _could_be_topics(tokens, words, language)).nonzero()

    # "Node.js" and "NodeJS" are stemmed apart, and meet under their exact key.
    _, form = group(spans.keys[EXACT, more, start])
    stems = np.full(form.max(initial=-1) + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(stems, form, spans.keys[LAST_STEMMED, more, start])
    phrase = group(stems)[1][form]

    written = tokens.field[start] != URL
    pairs = distinct(phrase[written] * tokens.documents + tokens.document[start[written]])
    owners, holders = np.divmod(pairs, tokens.documents)
    counts = np.bincount(owners, minlength=len(stems))
    kept = np.argsort(-counts, kind="stable")[:_MOST_PHRASES]
    kept = kept[counts[kept] >= least_documents]
    numbers = np.full(len(counts), -1)
    numbers[kept] = np.arange(len(kept))
    phrase = numbers[phrase]
    order = (phrase >= 0).nonzero()[0]
    order = order[np.lexsort((start[order], phrase[order]))]
    offsets = offsets_of(np.bincount(phrase[order], minlength=len(kept)))
    held = Rows.of(owners, holders, np.ones(len(pairs)), len(counts)).select(kept)
    return Phrases(tokens, words, language, offsets, start[order], more[order] + 1, held)


def _could_be_topics(tokens: Tokens, words: list[str], language: Language) -> np.ndarray:
    """(sizes, tokens): the spans of content words that are not just filler."""
    lexicon = tokens.lexicon
    void = np.array([bool(_NO_SUBJECT.match(word)) for word in words], bool)
    content = (lexicon.kind == WORD) & (lexicon.shape & (STOP | NUMBER) == 0) & ~void
    noise, filler = (
        np.isin(lexicon.stem, build_lexicon(listed.split(), language).stem)
        for listed in (NOISE, FILLER)
    )
    content &= ~noise
    letter_name = np.array([word in ("C", "R") for word in words], bool)
    alone = content & ~filler & ((lexicon.length > 1) | letter_name)
    usable = np.zeros((_LONGEST, len(tokens.word)), bool)
    usable[0] = alone[tokens.word]
    content = content[tokens.word]
    usable[1, :-1] = content[:-1] & content[1:]
    usable[2, :-2] = usable[1, :-2] & content[2:]
    return usable
