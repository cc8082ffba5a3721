"""Other ways to write a folded tag. Looking these up replaces comparing every pair of tags."""

import re
import unicodedata
from collections.abc import Iterator

# Not between digits, where it matters (1.10, 11.0), nor in front (.NET).
SEPARATORS = re.compile(r"(?<=[^\W\d_])[-‐–_ ./]+(?=[^\W_])|(?<=\d)[-‐–_ ./]+(?=[^\W\d_])")
LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
NOT_LETTERS = re.compile(r"[^\w\u0300-\u036f]+|[\d_]+")
VERSION = re.compile(r"\d\.\d+\b")
WORD = re.compile(r"[a-z]{5,}")  # shorter words are too often one letter from another word
PLURALS = (
    (re.compile(r"(?<=...)(?<!s)s$"), ""),
    (re.compile(r"(?<=..)ies$"), "y"),
    (re.compile(r"(?<=..[sxzo]|.ch|.sh)es$"), ""),
    (re.compile(r"(?<=..[al])ves$"), "f"),
    (re.compile(r"(?<=i)ves$"), "fe"),
)
NOT_PLURALS = {"canvas", "https", "news", "pandas", "rails", "windows"}
NOT_PLURALS |= {"chaos", "cors", "economics", "lens", "mars", "physics", "politics", "redis"}
LONGEST_ACRONYM = 4
# Those that people do put in the plural, and then often write in lower case.
COUNTED_ACRONYMS = {"api", "cdn", "cpu", "faq", "gif", "gpu", "ide", "llm", "pdf", "sdk", "url"}
# What tells a programming language from a letter or a word: R语言, golang, "C (language)".
QUALIFIER = re.compile(
    r"(?<=[a-z+#])[-_ ]?(?:(?:编程)?语言|(?:程式)?語言|言語|언어)$"
    r"|[-_ ]\(?programming[-_ ]language\)?$|(?<=^.)[-_ ]\(?language\)?$"
    r"|(?:[-_ ]|(?<=^go)|(?<=\w{4}))lang$"
)
BRITISH = (
    (re.compile(r"(?<=...)our"), "or"),
    (re.compile(r"(?<=...[iy])s(?=e|ing|ation)"), "z"),
    (re.compile(r"(?<=..[bt])re$"), "er"),
    (re.compile(r"(?<=...e)ll(?=ing|ed|er)"), "l"),
    (re.compile(r"(?<=...)ogue$"), "og"),
    (re.compile(r"(?<=...)ence$"), "ense"),
)
VOWELS = "aeiou"


def unseparated(tag: str) -> str:
    return SEPARATORS.sub("", tag)


def letters(tag: str) -> str:
    return NOT_LETTERS.sub("", tag)


def singulars(tag: str) -> list[str]:
    """By the rules of English."""
    if not tag.endswith("s") or tag in NOT_PLURALS:
        return []
    return [ending.sub(singular, tag) for ending, singular in PLURALS if ending.search(tag)]


def capitals_agree(plural: str, singular: str) -> bool:
    """As tags are spelt: `LARs` is the plural of `LAR`, but not `lars`; nor `CMS` of `cm`."""
    if len(singular) > LONGEST_ACRONYM or singular.lower() in COUNTED_ACRONYMS:
        return True
    return plural.startswith(singular + "s") if singular.isupper() else not plural.isupper()


def unqualified(tag: str) -> str:
    return QUALIFIER.sub("", tag)


def could_stand_for(one: str, other: str) -> bool:
    """A translation into another script, a version's code name, or an abbreviation like `k8s`."""
    short, long = sorted((one, other), key=len)
    if _scripts(short).isdisjoint(_scripts(long)) or len(VERSION.findall(f"{one},{other}")) == 1:
        return True
    rest = iter(long)
    # With "docker" in it as a word, "docker compose" is something else.
    is_part = short in re.split(r"\W+", long)
    return short[0] == long[0] and not is_part and all(letter in rest for letter in letters(short))


def _scripts(tag: str) -> set[str]:
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in tag if letter.isalpha()}
    return scripts or {"LATIN"}


def plainly_spelt(tag: str) -> str:
    """Without accents, and in American spelling."""
    if not tag.isascii():
        tag = LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", tag))
    for british, american in BRITISH:
        tag = british.sub(american, tag)
    return tag


def _inner_places(tag: str) -> Iterator[int]:
    """A word's first letter is seldom mistyped, and often all that tells two words apart."""
    return (place for word in WORD.finditer(tag) for place in range(word.start() + 1, word.end()))


def shortened(tag: str) -> Iterator[str]:
    """With a letter left out."""
    if tag not in NOT_PLURALS:
        yield from (tag[:place] + tag[place + 1 :] for place in _inner_places(tag))


def mistyped(tag: str) -> Iterator[str]:
    """With a letter left out, two letters swapped or a wrong vowel."""
    yield from shortened(tag)
    for place in _inner_places(tag):
        head, letter, tail = tag[:place], tag[place], tag[place + 1 :]
        if tail[:1].isalpha():
            yield head + tail[0] + letter + tail[1:]
        if letter in VOWELS:
            yield from (head + vowel + tail for vowel in VOWELS)
