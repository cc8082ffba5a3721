"""Find words that the tokenizer saw in the text as it was written."""

from collections.abc import Iterable, Sequence
from itertools import islice

import regex

from graffiti_ray.text.lexicon import is_dot_net
from graffiti_ray.text.tokenizer import HANGUL, LETTER, LINKS, clean

_LETTER = regex.compile(LETTER, regex.V1)
_HANGUL = regex.compile(f"[{HANGUL}]")
_PLAIN_RUN_OR_LETTER = regex.compile(r"[ -~]+(?!\p{M})|\X")


def _pattern(words: Sequence[str]) -> str:
    first, *rest = words
    first = first if is_dot_net(first) else first.lstrip(LINKS)
    before = f"(?<!{LETTER})" if _LETTER.match(first) else ""
    before += f"(?<![{HANGUL}])" if _HANGUL.match(first) else ""
    after = rf"(?!{LETTER}|\+\+|#)" if _LETTER.match(words[-1][-1]) else ""
    return before + r"\s*".join(map(regex.escape, [first, *rest])) + after


class Locator:
    def __init__(self, text: str) -> None:
        self._cleaned = clean(text)
        # Where each cleaned character starts and ends in the text.
        self._starts: Sequence[int] = range(len(text))
        self._ends: Sequence[int] = range(1, len(text) + 1)
        if self._cleaned != text:
            self._align(text)

    def _align(self, text: str) -> None:
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        for match in _PLAIN_RUN_OR_LETTER.finditer(text):
            (start, end), part = match.span(), clean(match[0])
            same = part == match[0]
            starts += range(start, end) if same else [start] * len(part)
            ends += range(start + 1, end + 1) if same else [end] * len(part)
            parts.append(part)
        self._cleaned, self._starts, self._ends = "".join(parts), starts, ends

    def find(self, phrases: Iterable[Sequence[str]], limit: int) -> list[tuple[int, int]]:
        """The start and end of the first places that have one of these runs of words."""
        patterns = sorted(map(_pattern, set(map(tuple, phrases))), key=lambda p: (-len(p), p))
        matches = regex.finditer("|".join(patterns), self._cleaned, regex.V1) if patterns else ()
        return [(self._starts[m.start()], self._ends[m.end() - 1]) for m in islice(matches, limit)]
