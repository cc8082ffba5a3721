"""Each paper model against a case worked out on paper, and against its formula written naively."""

import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.models import storage
from graffiti_ray.models.batch import NEW, Batch
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.log_odds import logistic
from graffiti_ray.models.papers import training
from graffiti_ray.models.papers.calibration import fit_calibration
from graffiti_ray.models.papers.training import train_papers
from graffiti_ray.models.pools import InlinePool
from graffiti_ray.models.preparation import prepare
from graffiti_ray.models.suggestion import Query
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.text.tokenizer import document_words
from graffiti_ray.text.tokens import number_words
from tests.models.topics import topic_posts
from tests.support.corpus import build_corpus, examples_of

WORDS = ["oak", "elm", "fir", "yew", "ash", "fig"]
texts = st.lists(st.sampled_from([*WORDS, "the", "\n\n"]), min_size=1, max_size=12).map(" ".join)
tag_sets = st.sets(st.sampled_from(["oak", "elm", "fir", "tree", "wood"]), min_size=1, max_size=3)
collections = st.lists(st.tuples(texts, tag_sets), min_size=2, max_size=10)
quick = settings(derandomize=True, deadline=None, max_examples=40)


def raw_values(name, examples, text, **options):
    """Tag to raw value, best first."""
    documents = [{"text": t, "tags": tags, "date": "2020-01-01"} for t, tags in examples]
    prepared, chosen = prepare(build_corpus(documents), 0), ModelSettings(**options)
    model = train_papers(prepared.examples, chosen)[("graffiti", "atr", "similar").index(name)]
    numbered, words = number_words([document_words("", text, None)], prepared.language)
    batch = Batch(numbered.tokens(), prepared.examples.names, new_tags=True)
    [ranking] = model.rank(batch, 15)
    assert (np.diff(ranking.scores) <= 0).all()
    return {
        words[batch.tokens.word[ranking.spans[n, 0]]] if tag == NEW else prepared.tags[tag]: raw
        for n, (tag, raw) in enumerate(zip(ranking.tags, ranking.raw, strict=True))
    }


def terms_of(text):
    words = [word for word in text.split() if word != "the"]
    return Counter(tuple(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1))


def test_graffiti_on_paper():
    examples = [("oak", "a"), ("oak", "ab"), ("elm", "b"), ("fig", "c")]
    # oak weighs 1 * log 2 and says a: 1, b: 1/2; elm weighs 1 * log 4 and says b: 1.
    values = raw_values("graffiti", examples, "oak elm", min_term_documents=1)
    assert values == pytest.approx({"b": (0.5 + 2) / 3, "a": 1 / 3})
    assert raw_values("graffiti", examples, "oak elm", min_term_documents=2) == {"a": 1, "b": 0.5}


@quick
@given(collections, texts, st.integers(1, 3))
def test_graffiti_follows_its_formula(examples, text, threshold):
    sums, total = defaultdict(float), 0.0
    for term, count in terms_of(text).items():
        having = [tags for other, tags in examples if term in terms_of(other)]
        if threshold <= len(having) < len(examples):
            weight = count * math.log(len(examples) / len(having))
            total += weight
            for tag in (tag for tags in having for tag in tags):
                sums[tag] += weight / len(having)
    expected = {tag: value / total for tag, value in sums.items()}
    values = raw_values("graffiti", examples, text, min_term_documents=threshold)
    assert values == pytest.approx(expected, abs=1e-5)


def test_similar_on_paper():
    examples = [("oak", "a"), ("elm", "b"), ("fig", "c")]
    # The words weigh the same, so the cosines are 3 : 1 : 0.
    assert raw_values("similar", examples, "oak oak oak elm") == pytest.approx(
        {"a": 0.75, "b": 0.25}
    )
    assert raw_values("similar", examples, "oak oak oak elm", neighbours=1) == {"a": 1}


@quick
@given(collections, texts)
def test_similar_follows_its_formula(examples, text):
    having = Counter(term for other, _ in examples for term in terms_of(other))

    def vector(text):
        weights = {
            term: count * (1 + math.log((1 + len(examples)) / (1 + having[term])))
            for term, count in terms_of(text).items()
            if having[term] >= min(len(term), 2)
        }
        return {term: weight / math.hypot(*weights.values()) for term, weight in weights.items()}

    cosines = [
        sum(weight * vector(other).get(term, 0) for term, weight in vector(text).items())
        for other, _ in examples
    ]
    expected = defaultdict(float)
    for cosine, (_, tags) in zip(cosines, examples, strict=True):
        for tag in tags if cosine else ():
            expected[tag] += cosine / sum(cosines)
    values = raw_values("similar", examples, text, min_term_documents=2)
    assert values == pytest.approx(expected, abs=1e-5)


def test_atr_on_paper():
    examples = [("oak oak elm", ["oak", "tree"])]
    # Tags occur twice and other words once, alike in all else: the odds are 2^count / e.
    values = raw_values("atr", examples, "fig fig oak oak oak yew")
    assert list(values) == ["oak", "fig", "tree"]
    assert values == pytest.approx({"oak": 8 / (8 + math.e), "fig": 4 / (4 + math.e), "tree": 1})


def attributes_of(text):
    paragraphs = [part.split() for part in text.split("\n\n") if part.strip()]
    places = {w: [n for n, part in enumerate(paragraphs, 1) if w in part] for w in WORDS}
    return {w: (text.split().count(w), len(at), at[0]) for w, at in places.items() if at}


def naive_tags_in(examples, text):
    seen = defaultdict(list)
    for other, tags in examples:
        for word, attributes in attributes_of(other).items():
            seen[word in tags].append(attributes)
    if len(seen) < 2:
        return None

    def likelihood(attributes, is_tag):
        pairs = zip(attributes, np.mean(seen[is_tag], axis=0), strict=True)
        return math.prod(math.exp(-mean) * mean**a / math.factorial(a) for a, mean in pairs)

    odds = {w: likelihood(a, True) / likelihood(a, False) for w, a in attributes_of(text).items()}
    if any(math.isclose(value, 1) for value in odds.values()):
        return None
    return {word: value / (1 + value) for word, value in odds.items() if value > 1}


@settings(quick, max_examples=100)
@given(collections, texts)
def test_atr_follows_its_formula(examples, text):
    expected = naive_tags_in(examples, text)
    if expected is None:
        return
    edges = Counter(
        (inside, outside)
        for other, tags in examples
        for inside in tags & set(other.split())
        for outside in tags - set(other.split())
    )
    outs = sorted({outside for inside, outside in edges if inside in expected})

    def degree(side, tag):
        return sum(weight for edge, weight in edges.items() if edge[side] == tag) or 1

    if outs:
        matrix = [
            [edges[i, o] / math.sqrt(degree(0, i) * degree(1, o)) for o in outs] for i in expected
        ]
        left, singular, right = np.linalg.svd(matrix)
        rank = np.linalg.matrix_rank(matrix)
        query = np.ones(len(expected)) @ left[:, :rank] / singular[:rank]
        for tag, vertex in zip(outs, right[:rank].T, strict=True):
            expected.setdefault(
                tag, query @ vertex / np.linalg.norm(query) / np.linalg.norm(vertex)
            )
    assert raw_values("atr", examples, text) == pytest.approx(expected, abs=1e-4)


def test_calibration_recovers_known_odds():
    rng = np.random.default_rng(0)
    values = -np.sort(rng.normal(size=(2000, 5)))
    right = rng.random(values.shape) < logistic(2 * values - 1)
    calibration = fit_calibration(list(zip(values, right, strict=True)))
    assert calibration.weights == pytest.approx((-1, 2, 0), abs=0.2)


def test_sums_over_many_chunks_give_the_models_of_one(monkeypatch):
    examples, chosen = prepare(build_corpus(topic_posts(120)), 0).examples, ModelSettings()
    whole = train_papers(examples, chosen)
    monkeypatch.setattr(training, "_CHUNK_WORDS", 200)
    monkeypatch.setattr(training, "_WORDS_FOR_THE_POOL", 0)
    function, *arguments = training.papers_call(examples, examples, chosen, InlinePool())
    assert len(arguments[-1]) > 10
    for summed, expected in zip(function(*arguments), whole, strict=True):
        assert b"".join(storage.pack(summed)) == b"".join(storage.pack(expected))


def test_atr_fills_up_to_k_for_a_text_that_names_nothing():
    model = fit_model(examples_of(topic_posts(40)))
    [suggestions] = model.suggest_batch([Query("the")], k=3, model="atr", known_only=True)
    assert len(suggestions) == 3
    assert {suggestion.verdict for suggestion in suggestions} == {"no"}
