"""The one tokenizer: a document as its words, in their own case, with punctuation and marks.

A word that hangs on the one before keeps its link: "apt-get" is "apt" and "-get".
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from urllib.parse import unquote

import regex

TOKENIZER_VERSION = 2

# A document is: sites, URL words, FIELD, title, FIELD, text. No text can spell these marks.
FIELD = "\x01"
PARAGRAPH = "\x02"
SITE = "\x03"  # starts the word for a host, and for a host with its first folder
LINKS = "-._'’"

# For use inside the brackets of a pattern.
HANGUL = "가-힣"
_SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
UNSPACED = rf"\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー{_SOUTHEAST_ASIAN}"

# Hangul stands apart because its particles also hang on foreign words: "Python을".
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}{HANGUL}]]"
_SIGN = rf"[\p{{P}}\p{{S}}{PARAGRAPH}]"
_ASCII = "\0-\x7f"
# Latin, Greek and Cyrillic, with their punctuation, currencies and arrows.
_EUROPEAN = "\0-\u052f\u1e00-\u21ff"
_LONGEST_WORD = 48

_NOT_EUROPEAN = re.compile(f"[^{_EUROPEAN}]")
_SOUTHEAST_ASIAN_LETTER = re.compile(f"[{_SOUTHEAST_ASIAN}]")
_HAN = regex.compile(r"\p{Han}")
_HIRAGANA = regex.compile(r"\p{Hiragana}.{0,9}\p{Hiragana}")  # Chinese may borrow a lone one
_KANJI_WORD = re.compile("..?")  # Japanese compounds are mostly built from pairs
_BLANK_LINE = re.compile(r"\n\s*\n")
_ADDRESS = re.compile(r"https?://[!-~]+")
_INVISIBLE = "\x02\xad\u200c\u200d\u2060\ufeff\ufe0f"
# NFKC is many times quicker on a text that it need not change, so its usual changes come first.
_COMMON_SIGNS = {sign: unicodedata.normalize("NFKC", sign) for sign in "\xa0\u3000…，：；！？（）"}
_COMMON_SIGNS |= dict.fromkeys(_INVISIBLE, "")
# NFKC takes these Thai and Lao letters apart, and the dictionaries have them whole.
_WHOLE_LETTERS = {unicodedata.normalize("NFKC", whole): whole for whole in "ำຳໜໝ"}
_URL_PARTS = re.compile(r"(?i)https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:\s]+)[^/?#]*([^?#]*)")
_PAGE_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp)$")


def _word_pattern(letter: str, others: str) -> str:
    version = "[0-9]{1,4}"
    # As in "C++", "C++20", "C#", "C#10" (but not "issue#10") and "Python3.11".
    tail = rf"\+\+(?:{version})?|#(?:(?<=\b[CFcf]#){version})?|(?<=[0-9])(?:\.[0-9]{{1,3}}){{1,2}}"
    words = (
        r"\d{1,9}(?:\.\d{1,9}){1,3}"
        rf"|(?:[{LINKS}](?<={letter}.))?{letter}{{1,{_LONGEST_WORD}}}"
        rf"(?:(?:{tail})(?!{letter}))?"
        rf"|\.(?:NET|Net|net)(?:{version})?(?!{letter})"
        rf"|{others}"
    )
    # The space and the plain word change no result, but save a third of the time.
    return rf" ?([A-Za-z]{{1,{_LONGEST_WORD}}}+(?=[ ,])|{words})"


@cache
def _word_finder(ranges: str | None) -> Callable[[str], list[str]]:
    """For text within these ranges of characters, or for any. All find the same words."""
    if ranges is None:
        scripts = (r"\p{Han}", r"[\p{Katakana}ー]", r"\p{Hiragana}", f"[{HANGUL}]")
        runs = [f"{script}{{1,{_LONGEST_WORD}}}" for script in scripts]
        runs += [_SIGN, f"[[{_SOUTHEAST_ASIAN}]--{_SIGN}]+"]
        return regex.compile(_word_pattern(LETTER, "|".join(runs)), regex.V1).findall
    # `re` is far quicker than `regex`, but must be given the characters of each class.
    characters = "".join(map(chr, range(ord(ranges[-1]) + 1)))

    def spelled_out(kind: str) -> str:
        runs = regex.findall(f"[{kind}&&[{ranges}]]+", characters, regex.V1)
        return f"[{''.join(f'{re.escape(run[0])}-{re.escape(run[-1])}' for run in runs)}]"

    return re.compile(_word_pattern(spelled_out(LETTER), spelled_out(_SIGN))).findall


def clean(text: str) -> str:
    """The characters that words are made of."""
    if text.isascii():
        return text.replace(PARAGRAPH, "")
    for sign, plain in _COMMON_SIGNS.items():
        text = text.replace(sign, plain)
    text = unicodedata.normalize("NFKC", text)
    for parts, whole in _WHOLE_LETTERS.items():
        if parts[0] in text:
            text = text.replace(parts, whole)
    return text


def split_words(text: str) -> list[str]:
    text = _ADDRESS.sub(" / ", clean(text).strip())
    text = _BLANK_LINE.sub(PARAGRAPH, text if "\n" in text else text.replace("\r", "\n"))
    if text.isascii():
        return _word_finder(_ASCII)(text)
    if not _NOT_EUROPEAN.search(text):
        return _word_finder(_EUROPEAN)(text)
    words = _word_finder(None)(text)
    if _SOUTHEAST_ASIAN_LETTER.search(text):
        words = list(_cut_southeast_asian(words))
    return _cut_han(words, bool(_HIRAGANA.search(text))) if _HAN.search(text) else words


@lru_cache(maxsize=1 << 13)
def _is_han(character: str) -> bool:
    return bool(_HAN.match(character))


def _cut_han(words: list[str], japanese: bool) -> list[str]:
    cut: Callable[[str], list[str]]
    if japanese:
        cut = _KANJI_WORD.findall
    else:
        import rjieba  # its dictionary takes a while to load

        cut = rjieba.cut
    parts: list[str] = []
    for word in words:
        if len(word) > 2 and not word.isascii() and _is_han(word[0]):
            parts += cut(word)
        else:
            parts.append(word)
    return parts


def _cut_southeast_asian(words: list[str]) -> Iterator[str]:
    from icu4py.breakers import WordBreaker

    for word in words:
        if _SOUTHEAST_ASIAN_LETTER.match(word):
            # ICU picks the dictionary by the script, whatever the locale.
            yield from (part[:_LONGEST_WORD] for part in WordBreaker(word, "th"))
        else:
            yield word


def url_words(url: str) -> list[str]:
    parts = _URL_PARTS.match(url.strip())
    if parts is None:
        return []
    host, path = parts[1].lower(), _PAGE_SUFFIX.sub("", unquote(parts[2][:300]))
    folder = "".join(path.split()).lstrip("/").partition("/")[0].lower()
    sites = [host, f"{host}/{folder}"] if folder and not folder.isdigit() else [host]
    names = split_words(f"{host.rpartition('.')[0]} / {path}")
    return [SITE + site.encode(errors="ignore")[:190].decode(errors="ignore") for site in sites] + [
        word for word in names if word != PARAGRAPH
    ]


def document_words(title: str, text: str, url: str | None) -> list[str]:
    title_words = split_words(" ".join(title.split()))
    return [*url_words(url or ""), FIELD, *title_words, FIELD, *split_words(text)]
