"""How each kind of site spells a tag in its URLs."""

import re
import unicodedata
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from graffiti_ray.errors import UsageError

# Latin letters that are not a plain letter with a mark on it.
PLAIN_LETTERS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i"}
)
NAMED_BY_SYMBOLS = re.compile(r"\w(?:\+\+|#)|^\.\w")  # C++, C#, .NET


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _keeping(text: str, is_kept: Callable[[str], bool]) -> str:
    """Its words, joined by hyphens."""
    words = ("".join(filter(is_kept, word)) for word in re.split(r"[\s-]+", text))
    return "-".join(filter(None, words))


def _without_accents(text: str) -> str:
    """Only Latin ones: й and ά are letters of their own."""
    decomposed = unicodedata.normalize("NFD", text.lower()).translate(PLAIN_LETTERS)
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", decomposed))


def wordpress(tag: str) -> str:
    text = re.sub(r"[./–—]", "-", re.sub(r"[‘’“”«»¡¿…°©®™]", "", _without_accents(tag)))
    return _keeping(text, lambda c: c.isalnum() or c == "_" or not c.isascii())


def slug(tag: str) -> str:
    """Ghost's and Medium's: an apostrophe vanishes, and other punctuation parts words."""
    text = re.sub(r"['’]", "", _without_accents(tag))
    return _keeping(re.sub(r"[!-/:-@\[-^`{-~]", " ", text), lambda character: True)


def hugo(tag: str) -> str:
    return _keeping(tag.lower(), lambda c: _is_letter(c) or c in "./\\_#+~@")


def hyphenated(tag: str) -> str:
    return "-".join(tag.lower().split())


def devto(tag: str) -> str:
    spelled = tag.lower().lstrip("#").replace("++", "pp").replace("#", "sharp")
    return "".join(filter(_is_letter, re.sub(r"^\.", "dot", spelled)))


def hashtag(tag: str) -> str:
    if NAMED_BY_SYMBOLS.search(tag):
        raise UsageError(
            f"Mastodon drops the symbols of “{tag}”, and would give another tag's posts: follow it"
            " with its hashtag's own feed, as in --feed https://SITE/tags/cpp.rss."
        )
    return "".join(c for c in tag if _is_letter(c) or c == "_")


def names_tag(url: str, tag: str) -> bool:
    """Whether the URL's path or query has the tag as whole words, in any site's spelling."""
    parts = urlsplit(url)
    words = slug(unquote(f"{parts.path}?{parts.query}"))
    spellings = (slug(spell(tag)) for spell in (str, wordpress, hugo, devto))
    return any(f"-{name}-" in f"-{words}-" for name in spellings if name)
