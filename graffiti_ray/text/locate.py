"""Find words that the tokenizer saw in the text as it was written."""

from collections.abc import Iterable, Sequence

import regex

from graffiti_ray.text.tokenizer import LETTER, LINKS, clean

_LETTER = regex.compile(LETTER, regex.V1)


def _pattern(words: Sequence[str]) -> str:
    first, *rest = words
    first = first.lstrip(LINKS) if first.lower() != ".net" else first
    before = f"(?<!{LETTER})" if _LETTER.match(first) else ""
    after = rf"(?!{LETTER}|\+\+|#)" if _LETTER.match(words[-1][-1]) else ""
    return before + r"\s*".join(map(regex.escape, [first, *rest])) + after


def locate(phrases: Iterable[Sequence[str]], text: str) -> list[tuple[int, int]]:
    """The start and end in `text` of each place that has one of these runs of words."""
    patterns = sorted(set(map(_pattern, phrases)), key=lambda pattern: (-len(pattern), pattern))
    if not patterns:
        return []
    finder = regex.compile("|".join(patterns), regex.V1)
    if clean(text) == text:
        return [match.span() for match in finder.finditer(text)]
    letters = [(clean(match[0]), match.span()) for match in regex.finditer(r"\X", text)]
    origins = [span for cleaned, span in letters for _ in cleaned]
    matches = finder.finditer("".join(cleaned for cleaned, _ in letters))
    return [(origins[match.start()][0], origins[match.end() - 1][1]) for match in matches]
