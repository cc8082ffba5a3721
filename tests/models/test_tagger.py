import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.errors import NoModelError, StoreError, UsageError
from graffiti_ray.models.suggestion import MODEL_NAMES, Query
from graffiti_ray.models.verdicts import worth_showing
from graffiti_ray.operations.tagger import Tagger
from graffiti_ray.settings.models import ModelSettings
from tests.models.topics import topic_posts
from tests.support.corpus import train_tagger

BREAD = "Knead the dough, add yeast and flour, and mind the crust in the oven."


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "model"
    train_tagger(topic_posts(200), path)
    return path


@pytest.fixture(scope="module")
def tagger(directory):
    return Tagger.load(directory.parent)


def tags(suggestions):
    return [suggestion.tag for suggestion in suggestions]


@pytest.mark.parametrize("model", ["blend", "graffiti", "similar"])
def test_only_the_likely_tags_are_shown(tagger, model):
    suggestions = tagger.suggest(BREAD, model=model)
    assert sorted(tags(suggestions)) == ["baking", "food"]
    assert {suggestion.verdict for suggestion in suggestions} == {"yes"}
    assert all((suggestion.raw is None) == (model == "blend") for suggestion in suggestions)


def test_k_gives_that_many_whatever_their_score(tagger):
    assert len(tagger.suggest("zzz", k=4, known_only=True)) == 4
    assert sorted(tags(tagger.suggest(BREAD, k=99, known_only=True))) == tagger.tags


@pytest.mark.parametrize("model", MODEL_NAMES)
@pytest.mark.parametrize("text", ["", " \n", "?!"])
def test_a_text_without_words_gets_no_tags(tagger, model, text):
    assert tagger.suggest(text, k=5, model=model) == []


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_given_and_rejected_tags_are_left_out(tagger, model):
    query = Query(BREAD + " Zopf Zopf Zopf", "Zopf", given=["BAKING"], rejected=["zopfs", "Food"])
    [suggestions] = tagger.suggest_batch([query], k=10, model=model)
    assert not {"baking", "food", "zopf"} & set(tags(suggestions))


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_neither_batch_nor_thread_changes_an_answer(tagger, model):
    queries = [Query(p["text"], p["title"], p["url"]) for p in topic_posts(70, seed=1)]
    queries += [Query(), Query("rocket", given=["food"])]
    with ThreadPoolExecutor(3) as threads:
        alone = threads.map(lambda q: tagger.suggest_batch([q], k=9, model=model)[0], queries)
        assert list(alone) == tagger.suggest_batch(queries, k=9, model=model)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.characters() | st.sampled_from(" \n.-語のa\ud800")), st.sampled_from(MODEL_NAMES))
def test_any_text_gets_distinct_tags_with_falling_probabilities(tagger, text, model):
    suggestions = tagger.suggest(
        text, title=text, url=f"http://{text}", k=9, model=model, explain=True
    )
    scores = [suggestion.score for suggestion in suggestions]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
    assert len(set(tags(suggestions))) == len(suggestions)


@pytest.mark.parametrize("model", ["blend", "similar"])
def test_an_explanation_shows_terms_mentions_and_similar_documents(model):
    tagger = Tagger.fit(topic_posts(200))
    text = "Ｍｙ ﬁrst… Machine Learning notes: a neural classifier, one gradient an epoch."
    [best] = tagger.suggest(text, title="machinelearning", k=1, model=model, explain=True)
    assert best.tag == "machine-learning"
    assert {"neural", "classifier", "gradient", "epoch"} & set(best.explanation.terms)
    in_title, in_text = best.explanation.mentions
    assert (in_title.field, in_title.start, in_title.end) == ("title", 0, 15)
    assert text[in_text.start : in_text.end] == in_text.text == "Machine Learning"
    carrying = {post["url"] for post in topic_posts(200) if best.tag in post["tags"]}
    assert len({similar.url for similar in best.explanation.similar} & carrying) == 3


def test_expected_f1_decides_how_many_are_shown():
    assert worth_showing([0.9, 0.8, 0.1, 0.05]) == 2
    assert worth_showing([0.3, 0.01]) == 1
    assert worth_showing([]) == 0


def test_held_out_counts_come_with_the_model(tagger):
    assert tagger.held_out["baking"] == (40, 40)


def test_max_tags_keeps_the_commonest(tmp_path):
    posts = topic_posts(41)  # one more on baking than on the rest
    tagger = train_tagger(posts, tmp_path, ModelSettings(max_tags=2))
    for model in MODEL_NAMES:
        assert set(tags(tagger.suggest("rocket orbit", k=9, model=model))) <= {"baking", "food"}


def test_a_vocabulary_gives_uris_reaches_unused_tags_and_allows_no_new_one(tmp_path):
    posts = topic_posts(40)
    uris = {tag: f"urn:{tag}" for post in posts for tag in [*post["tags"], "origami"]}
    tagger = train_tagger(posts, tmp_path, uris=uris)
    suggestions = tagger.suggest(
        "Folding origami cranes. Origami needs washi.", title="Origami", k=9
    )
    assert suggestions[0].tag == "origami"
    assert all(suggestion.uri == uris[suggestion.tag] for suggestion in suggestions)


def test_a_loaded_model_outlives_its_directory(directory, tmp_path):
    tagger = Tagger.load(shutil.copytree(directory, tmp_path / "copy"))
    shutil.rmtree(tmp_path / "copy")
    assert "baking" in tags(tagger.suggest(BREAD, explain=True))


def test_a_missing_damaged_or_newer_model_is_refused_by_name(directory, tmp_path):
    with pytest.raises(NoModelError, match="graffiti train"):
        Tagger.load(tmp_path)
    copy = shutil.copytree(directory, tmp_path / "copy")
    (copy / "parts/0.bin").write_bytes(b"short")
    with pytest.raises(StoreError, match="cannot be read"):
        Tagger.load(copy)
    (copy / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(StoreError, match="format 99"):
        Tagger.load(copy)


@pytest.mark.parametrize("options", [{"model": "oracle"}, {"k": 0}, {"k": 10**30}])
def test_wrong_options_are_usage_errors(tagger, options):
    with pytest.raises(UsageError):
        tagger.suggest(BREAD, **options)


def test_suggesting_imports_nothing_heavy(directory):
    script = (
        "import sys; from graffiti_ray.operations.tagger import Tagger;"
        "Tagger.load(sys.argv[1]).suggest('dough', explain=True);"
        "assert not {'scipy', 'ray', 'rjieba', 'stopwordsiso'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, directory], check=True)
