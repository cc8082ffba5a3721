"""The one tokenizer: a document as its words, in their own case, with punctuation and marks.

A word that hangs on the one before keeps its link: "apt-get" is "apt" and "-get".
"""

import unicodedata
from urllib.parse import unquote

import regex

TOKENIZER_VERSION = 1

# A document is: sites, URL words, FIELD, title, FIELD, text. No text can spell these marks.
FIELD = "\x01"
PARAGRAPH = "\x02"
SITE = "\x03"  # starts the word for a host, and for a host with its first folder
LINKS = "-._'’"

LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]"
_ASCII_LETTER = "[A-Za-z0-9]"


def _word_pattern(letter: str) -> regex.Pattern[str]:
    return regex.compile(
        r"\d{1,9}(?:\.\d{1,9}){1,3}"
        rf"|(?:(?<={letter})[{LINKS}])?{letter}{{1,48}}(?:(?:\+\+|#)(?!{letter}))?"
        rf"|\.(?:NET|Net|net)(?!{letter})"
        r"|\p{Han}{1,48}|[\p{Katakana}ー]{1,48}|\p{Hiragana}{1,48}"
        rf"|[\p{{P}}\p{{S}}{PARAGRAPH}]",
        regex.V1,
    )


_WORD = _word_pattern(LETTER)
_ASCII_WORD = _word_pattern(_ASCII_LETTER)  # the same on ASCII, and quicker
_HAN = regex.compile(r"\p{Han}")
_HIRAGANA = regex.compile(r"\p{Hiragana}.{0,9}\p{Hiragana}")  # Chinese may borrow a lone one
_KANJI_WORD = regex.compile("..?")  # Japanese compounds are mostly built from pairs
_BLANK_LINE = regex.compile(r"\n\s*\n")
_ADDRESS = regex.compile(r"https?://[!-~]+")
_INVISIBLE = regex.compile("[\x02\xad\u200c\u200d\u2060\ufeff\ufe0f]")
_URL_PARTS = regex.compile(r"(?i)https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:\s]+)[^/?#]*([^?#]*)")
_PAGE_SUFFIX = regex.compile(r"\.(?:s?html?|php|aspx?|jsp)$")


def clean(text: str) -> str:
    """The characters that words are made of."""
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def split_words(text: str) -> list[str]:
    text = _ADDRESS.sub(" / ", clean(text).strip())
    text = _BLANK_LINE.sub(PARAGRAPH, text if "\n" in text else text.replace("\r", "\n"))
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words = _WORD.findall(text)
    if not _HAN.search(text):
        return words
    if _HIRAGANA.search(text):
        cut = _KANJI_WORD.findall
    else:
        import rjieba  # its dictionary takes a while to load

        cut = rjieba.cut
    return [
        part
        for word in words
        for part in (cut(word) if len(word) > 2 and _HAN.match(word) else (word,))
    ]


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
