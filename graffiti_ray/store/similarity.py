"""How alike the texts of two files are."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os.path import basename, dirname

WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
ALIKE = 0.4  # one may be an edit of the other
NEARLY_THE_SAME = 0.8
LONGEST_COMPARED = 50_000  # characters
SAMPLE_TEXTS = 40
INDEXED_SHINGLES = 48  # of each text
MOST_CANDIDATES = 8


@dataclass(eq=False)
class Copy:
    """A file that is one post: as it was stored, or as it has just been read."""

    path: str
    owner: int | None  # the record that has it, or that once had its text
    title: str
    date: str | None
    url: str | None  # as a key
    text_digest: bytes
    read_text: Callable[[], str]

    @property
    def folder(self) -> str:
        return dirname(self.path)  # noqa: PTH120 (a Path costs ten times as much)

    @property
    def name(self) -> str:
        """A page bundle is named by its folder."""
        name = basename(self.path)  # noqa: PTH119
        return self.folder.rpartition("/")[2] if name.startswith("index.") else name


class Similarity:
    """By shingles: runs of three words. Those of a template that many posts share prove nothing."""

    def __init__(self, population: Sequence[Copy]) -> None:
        self._population = population
        self._shingles = lru_cache(256)(_shingles)

    def of(self, one: Copy, other: Copy) -> float:
        """Dice's coefficient, from 0 to 1."""
        ones, others = self._shingles(one).keys(), self._shingles(other).keys()
        shared = ones & others
        if not shared:
            return 0
        own = min(len(ones - self._template), len(others - self._template))
        if 2 * len(shared - self._template) < own or (not own and ones != others):
            return 0
        return 2 * len(shared) / (len(ones) + len(others))

    def pairs(self, olds: Sequence[Copy], news: Sequence[Copy]) -> list[tuple[Copy, Copy]]:
        """Old and new that are alike, the closest first. Takes time in proportion to their sum."""
        scored = [(self.of(old, new), old, new) for old, new in self._candidates(olds, news)]
        scored.sort(key=lambda pair: (-pair[0], pair[1].name != pair[2].name))
        return [(old, new) for score, old, new in scored if score >= ALIKE]

    def _candidates(
        self, olds: Sequence[Copy], news: Sequence[Copy]
    ) -> Iterator[tuple[Copy, Copy]]:
        index: defaultdict[int, list[Copy]] = defaultdict(list)
        for old in olds if news else ():
            own = [shingle for shingle in self._shingles(old) if shingle not in self._template]
            for shingle in own[:: len(own) // INDEXED_SHINGLES + 1]:
                if len(index[shingle]) < MOST_CANDIDATES:
                    index[shingle].append(old)
        for new in news if index else ():
            hits = Counter(old for key in self._shingles(new) for old in index.get(key, ()))
            yield from ((old, new) for old, _ in hits.most_common(MOST_CANDIDATES // 2))

    @cached_property
    def _template(self) -> set[int]:
        distinct = list({copy.text_digest: copy for copy in self._population}.values())
        sample = distinct[:: len(distinct) // SAMPLE_TEXTS + 1]
        uses = Counter(shingle for copy in sample for shingle in _shingles(copy))
        return {shingle for shingle, count in uses.items() if count >= 3}


def _shingles(copy: Copy) -> dict[int, None]:
    """A set that keeps the text's order."""
    words = ["", *WORD.findall(copy.read_text()[:LONGEST_COMPARED].lower())]
    return dict.fromkeys(map(hash, zip(words, words[1:], words[2:], strict=False)))
