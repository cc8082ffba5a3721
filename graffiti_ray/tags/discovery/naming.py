"""What to call a topic, and when two names are too alike for one list."""

import re
from collections import Counter

from msgspec import Struct

from graffiti_ray.models.names import forms_of_words, name_words
from graffiti_ray.models.spelling import Spelling
from graffiti_ray.tags.variants import unqualified
from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import stem_words

# People file under "baking" and "eggs" though they write "bake" and "egg" more often.
_ENDING_WEIGHTS = {"ion": 6.0, "ions": 6.0, "ing": 3.0, "s": 1.5, "ed": 0.2}
_TECHNICAL_ENDING = re.compile(r"(?<=..)(?:js|db|lang)$|(?<=.{5}s)ql$")  # node.js, postgresql
_EACH_LETTER = 5.0  # how much commoner a form must be for each letter more
_SHORTEST_ROOT = 4
_RAREST_VARIANT = 0.02  # of a phrase's occurrences


class Name(Struct, frozen=True):
    tag: str
    forms: frozenset[str]  # glued together
    root: str  # the most stemmed of those
    stems: frozenset[str]
    initials: str  # of several words

    @classmethod
    def of(cls, tag: str, language: Language) -> Name:
        words = name_words(tag)
        forms = forms_of_words(words, language)
        bare = _TECHNICAL_ENDING.sub("", unqualified(forms[0]))
        stems = frozenset(stem_words(words, language))
        initials = "".join("x" if word.startswith("ex") else word[0] for word in words)
        return cls(tag, frozenset([*forms, bare]), forms[-1], stems, initials * (len(words) > 1))

    def is_same(self, other: Name) -> bool:
        """Two ways to write one thing."""
        abbreviated = self.initials == other.tag.lower() or other.initials == self.tag.lower()
        return abbreviated or not self.forms.isdisjoint(other.forms)

    def is_like(self, other: Name) -> bool:
        """Also "iron" and "cast iron", "investor" and "investment"; not "java" and "javascript"."""
        fewer, more = sorted((self.stems, other.stems), key=len)
        if self.is_same(other) or (fewer and fewer <= more):
            return True
        short, long = sorted((self.root, other.root), key=len)
        if not short.isascii() and len(short) > 1 and short in long:
            return True
        close = len(long) - len(short) <= len(short) // 2 + 1
        return len(short) >= _SHORTEST_ROOT and close and long.startswith(short)


def choose_name(
    spellings: Counter[tuple[str, ...]], spelling: Spelling, language: Language
) -> list[str]:
    """The name and then its variants, from the ways in which texts write a phrase."""
    uses: Counter[str] = Counter()
    for words, count in spellings.items():
        uses[spelling.spell(words)] += count
    folded: Counter[str] = Counter()
    commonest: dict[str, str] = {}
    for name, count in sorted(uses.items(), key=lambda item: (-item[1], item[0])):
        folded[commonest.setdefault(name.casefold(), name)] += count

    def weight(name: str) -> float:
        if language.stemmer != "en":  # where words have cases, the plain one is mostly the shortest
            return folded[name] / _EACH_LETTER ** len(name)
        endings = (weight for end, weight in _ENDING_WEIGHTS.items() if name.endswith(end))
        return folded[name] * (next(endings, 1) if folded[name] > 2 else 1)

    common = (name for name in folded if folded[name] >= _RAREST_VARIANT * folded.total())
    return sorted(common, key=lambda name: (-weight(name), name)) or [min(folded)]
