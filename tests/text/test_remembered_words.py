from msgspec.structs import astuple

from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import build_lexicon

WORDS = ["Houses", "python3", "through"]


def described(words, language):
    return [column[: len(WORDS)].tolist() for column in astuple(build_lexicon(words, language))]


def test_remembered_words_take_each_collections_own_stop_words_and_stemmer():
    too_many_to_remember = WORDS + [f"w{number}" for number in range(66_000)]
    for stemmer, stop_words in ("en", ["houses"]), ("en", []), ("fi", []):
        language = Language(stemmer, frozenset(stop_words))
        assert described(WORDS, language) == described(too_many_to_remember, language)
