"""Glob patterns over paths, in which only `**` crosses a slash."""

import re
import unicodedata
from functools import lru_cache

PART = re.compile(r"\*\*/|\*+|\[!?[^]\\[]+\]|\\?.", re.S)
WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}


def matches(glob: str, path: str) -> bool:
    """`*`, `**`, `?`, `[a-z]` and `{a,b}`. A glob that is malformed matches only itself."""
    return bool(_compiled(glob).fullmatch(composed(path)))


def composed(name: str) -> str:
    """macOS may store a file's accents apart from their letters."""
    return unicodedata.normalize("NFC", name)


@lru_cache(maxsize=1024)
def _compiled(glob: str) -> re.Pattern[str]:
    pattern, open_braces = "", 0
    for part in PART.findall(composed(glob)):
        if part in WILDCARDS or part.startswith("**"):
            pattern += WILDCARDS.get(part, ".*")
        elif part[0] == "[" and len(part) > 1:
            pattern += "[^" + part[2:] if part[1] == "!" else part
        elif part == "{" or (open_braces and part in ",}"):
            open_braces += (part == "{") - (part == "}")
            pattern += {"{": "(?:", ",": "|", "}": ")"}[part]
        else:
            pattern += re.escape(part[-1])
    try:
        return re.compile(pattern, re.S)
    except re.error:
        return re.compile(re.escape(composed(glob)))
