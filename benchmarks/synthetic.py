"""A synthetic corpus in the shape of the ATR paper's. It measures cost, and never quality."""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

PAPER_POSTS = 85_120
PAPER_TAGS = 51_946
TAGS_IN_TEXT = 0.43
VOCABULARY = 300_000
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprtvz" for vowel in "aeiou"]


def word(number: int) -> str:
    rest, last = divmod(number, len(SYLLABLES))
    return (word(rest - 1) if rest else "") + SYLLABLES[last]


def zipf(rng: np.random.Generator, kinds: int, count: int) -> np.ndarray:
    """Ranks from 0, each about as likely as one over the rank."""
    return (np.exp(rng.random(count) * np.log(kinds + 1)) - 1).astype(int)


def posts(count: int, words_per_post: int = 400) -> Iterator[dict]:
    """Tags grow in number with the posts. Each has 30 words of its own, a quarter of its text."""
    rng = np.random.default_rng(0)
    words = np.array([word(number) for number in range(VOCABULARY)], object)
    tag_count = min(PAPER_TAGS, count * PAPER_TAGS // PAPER_POSTS)
    names = words[1000 + rng.permutation(VOCABULARY - 1000)[:tag_count]]
    topics = rng.integers(500, VOCABULARY, (tag_count, 30))
    sure_tag = rng.permutation(count)  # so that every tag is used
    for number in range(count):
        tags = zipf(rng, tag_count, rng.integers(2, 5))
        tags = np.unique([*tags, sure_tag[number]] if sure_tag[number] < tag_count else tags)
        length = max(10, int(rng.gamma(4, words_per_post / 4)))
        text = words[zipf(rng, VOCABULARY, length)]
        topical = rng.integers(0, length, length // 4)
        text[topical] = words[topics[rng.choice(tags, len(topical)), zipf(rng, 30, len(topical))]]
        for tag in tags[rng.random(len(tags)) < TAGS_IN_TEXT]:
            text[rng.integers(0, length, 1 + length // 150)] = names[tag]
        yield {
            "url": f"https://blog{number % 500}.example/{number}",
            "title": " ".join(text[:6]),
            "text": "\n\n".join(" ".join(text[at : at + 60]) + "." for at in range(6, length, 60)),
            "tags": names[tags].tolist(),
            "date": (date(2006, 1, 1) + timedelta(1000 * number // count)).isoformat(),
        }


def write_posts(path: Path, documents: Iterator[dict]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)
    return path
