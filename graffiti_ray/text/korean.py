"""Korean words without their particles and endings. Snowball has no stemmer for them."""

import re
from functools import lru_cache

# Some particles have two forms, and the syllable before decides. That keeps 사과 and 마을 whole.
_AFTER_CONSONANT = (
    "이 은 을 과 으로 이나 이랑 이란 이라 이라고 이라는 이라면 이며 이고 이다 이야 이에요 이든 "
    "이었다 이었던 이었어요 이었습니다 이지만"
)
_AFTER_VOWEL = "가 는 를 와 랑 라고 라는 라면 예요 였다 였던 였어요 였습니다"
_AFTER_ANY = (
    "에 에서 에게 께서 한테 부터 까지 처럼 보다 마다 조차 마저 밖에 만큼 대로 입니다 인데 인가 인지"
)
# These also end many nouns of two syllables (지도, 회의, 도로), so two must be left.
_AFTER_TWO = "의 도 만 로 로서 로써 들 나 란 다 뿐 적 적인"
# A noun made a verb by 하다, 되다 or 시키다, in any conjugation.
_VERB_ENDING = re.compile("(?<=..)(?:[하한할함합해했되된될됨됩돼됐]|시[키킨킬켜켰]).{0,5}$")

_FIRST_SYLLABLE, _FINALS = ord("가"), 28  # Unicode orders syllables by their final consonant last
_ENDINGS = {
    ending: kind
    for kind in (_AFTER_CONSONANT, _AFTER_VOWEL, _AFTER_ANY, _AFTER_TWO)
    for ending in kind.split()
}
_LONGEST_ENDING = max(map(len, _ENDINGS))


@lru_cache(maxsize=1 << 14)
def stem_korean(word: str) -> str:
    """Endings go until none is left, so 고양이 and 고양이들에게는 meet, if only at 고양."""
    word = _VERB_ENDING.sub("", word)
    while length := _ending_length(word):
        word = word[:-length]
    return word


def _ending_length(word: str) -> int:
    for length in range(min(_LONGEST_ENDING, len(word) - 1), 0, -1):
        rest, kind = word[:-length], _ENDINGS.get(word[-length:])
        ends_in_vowel = (ord(rest[-1]) - _FIRST_SYLLABLE) % _FINALS == 0
        fitting = _AFTER_VOWEL if ends_in_vowel else _AFTER_CONSONANT
        if kind in (_AFTER_ANY, fitting) or (kind == _AFTER_TWO and len(rest) > 1):
            return length
    return 0
