from graffiti_ray.text.language import Language, detect_language
from graffiti_ray.text.lexicon import build_lexicon, hash_texts
from graffiti_ray.text.spans import ALL_STEMMED, EXACT, LAST_STEMMED, find_spans
from graffiti_ray.text.tokenizer import document_words
from graffiti_ray.text.tokens import TEXT, TITLE, number_words

ENGLISH = Language("en", frozenset({"the"}))


def tokens_of(*documents):
    return number_words([document_words(*d, None) for d in documents], ENGLISH)[0].tokens()


def test_tokens_know_their_field_paragraph_and_neighbour():
    tokens = tokens_of(("a b", "c, d\n\ne"), ("", "f"))
    assert tokens.document.tolist() == [0, 0, 0, 0, 0, 1]
    assert tokens.field.tolist() == [TITLE, TITLE, TEXT, TEXT, TEXT, TEXT]
    assert tokens.paragraph.tolist() == [0, 0, 1, 1, 2, 1]
    assert tokens.position.tolist() == [0, 1, 0, 1, 2, 0]
    assert tokens.follows.tolist() == [False, True, False, False, False, False]


def test_a_span_hashes_like_its_words_glued_together():
    spans = find_spans(tokens_of(("", "Running Web-servers. Stop")))
    assert spans.whole[:, 0].tolist() == [True, True, True, False]
    glued = hash_texts(["runningwebservers", "runningwebserver", "runwebserver"])
    assert spans.keys[[EXACT, LAST_STEMMED, ALL_STEMMED], 2, 0].tolist() == glued.tolist()


def test_a_compound_shares_pieces_with_its_parts():
    words = ["kirjastot", "kansalliskirjaston", "kirjastonhoitaja"]
    part, ending, beginning = build_lexicon(words, Language("fi", frozenset())).pieces.tolist()
    assert part[2] == ending[2] != 0
    assert part[:2] == beginning[:2]


def test_the_language_is_the_commonest_and_tags_are_never_stop_words():
    german = ["das", "ist", "nicht", "der", "hund", "und", "die", "katze"]
    english = ["this", "is", "not", "the", "dog", "and", "that", "cat"]
    language = detect_language([german, german, english], keep={"microsoft"})
    assert language.stemmer == "de"
    assert {"nicht", "the"} <= language.stop_words
    assert not {"microsoft", "r", "c"} & language.stop_words
