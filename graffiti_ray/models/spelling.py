"""How this user writes tags, so that a new one looks like the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex
from msgspec import Struct

from graffiti_ray.text.lexicon import is_dot_net
from graffiti_ray.text.tokenizer import LINKS, UNSPACED

_LATEST_JOINTS = 25  # a habit of spelling can change
_JOINT = regex.compile(r"(?<=\p{L})[ _-](?=\p{L})")
_HUMP = regex.compile(r"\p{Ll}\p{Lu}")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


class Spelling(Struct, frozen=True):
    joint: str = " "
    lower: bool = True
    capitals: bool = False  # every word starts with one

    def spell(self, words: Sequence[str]) -> str:
        """A tag from the tokenizer's words."""
        name = ""
        for word in words:
            link = word[0] if word[0] in LINKS and not is_dot_net(word) else ""
            word = word.removeprefix(link)
            if self.capitals and not link and word.islower():
                word = word[0].upper() + word[1:]
            name += self._between(name, link, word) + word
        return name.lower() if self.lower else name

    def _between(self, name: str, link: str, word: str) -> str:
        if not name or word[0] == "." or _UNSPACED.match(name[-1]) or _UNSPACED.match(word):
            return ""
        if self.joint == " " or (link == "." and (self.joint or not self.lower)):
            return link or self.joint
        return self.joint if link in ("", "-", "_", ".") else ""


def is_piece(name: str, others: Iterable[str]) -> bool:
    """Whether a name in a script without spaces lies within one of the others."""
    return bool(_UNSPACED.match(name)) and any(name in other for other in others)


def learn_spelling(tags: Sequence[str], glued: Iterable[str]) -> Spelling:
    """`tags` run from oldest to newest, and `glued` are those that texts write as several words."""
    glued_tags = {tag for tag in glued if tag.isalpha() and tag.isascii()}
    matches = ((tag, _JOINT.search(tag)) for tag in tags)
    used = [match[0] if match else "" for tag, match in matches if match or tag in glued_tags]
    joints = Counter(used[-_LATEST_JOINTS:])
    joint = max(" ", "-", "_", "", key=lambda joint: joints[joint])
    cased = [tag for tag in tags if tag.lower() != tag.upper()]
    humped = sum(bool(_HUMP.search(tag)) for tag in glued_tags)
    capitals = sum(tag[0].isupper() for tag in cased) > 0.6 * len(cased)
    capitals |= not joint and 2 * humped > len(glued_tags)
    lower = not capitals and sum(tag.islower() for tag in cased) >= 0.95 * len(cased)
    return Spelling(joint, lower, capitals)
