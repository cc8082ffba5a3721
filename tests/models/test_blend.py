import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from msgspec import structs

from graffiti_ray.arrays import Rows
from graffiti_ray.models import storage
from graffiti_ray.models.blend import ridge, routing
from graffiti_ray.models.blend.network import Network
from graffiti_ray.models.blend.tuning import gradients
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.spelling import learn_spelling
from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.suggestion import Query
from graffiti_ray.text.tokenizer import split_words
from tests.models.topics import named_after_products, topic_posts, trained_on
from tests.support.corpus import train_tagger


def tags(suggestions):
    return [suggestion.tag for suggestion in suggestions]


def rows_of(dense):
    return Rows.of(*dense.nonzero(), dense[dense != 0], len(dense))


@pytest.mark.parametrize("fading", [0, 0.03])
def test_ridge_matches_a_plain_solve_from_any_cutoff_and_without_any_member(fading, monkeypatch):
    monkeypatch.setattr(ridge, "_ROWS_AT_ONCE", 32)
    rng = np.random.default_rng(0)
    vectors = rng.integers(128, size=(90, 200)) / 255
    vectors *= rng.random((90, 200)) < np.linspace(0.005, 0.2, 200)
    labels = (rng.random((90, 4)) < 0.4) * 1.0
    labels[0] = 1
    block = ridge.fit_block(np.arange(90), rows_of(vectors), rows_of(labels), fading, 90)

    def kernel(document, time, rows):
        closeness = np.exp(-fading * abs(time - rows))
        share = ridge.LASTING + (1 - ridge.LASTING) * closeness
        return vectors[rows] @ vectors[document] * share + ridge.INTERCEPT * (1 + closeness)

    def solved(rows, time, within):
        system = [kernel(row, row, rows) for row in rows] + ridge.PENALTY * np.eye(len(rows))
        weights = np.linalg.solve(system, labels[rows])
        return pytest.approx(kernel(70, time, rows) @ weights, abs=within)

    def scored(block, cutoff, own=-1):
        similarities = block.postings.similarities(rows_of(vectors[70:71]))
        asked = np.arange(4)[None], np.array([cutoff if own < 0 else own]), np.array([own])
        return block.scores(similarities, *asked)[0]

    assert scored(block, cutoff=40) == solved(np.arange(40), 40, 1e-3)
    assert scored(block.for_serving(), cutoff=90) == solved(
        np.arange(90), 90, 0.02
    )  # a byte a weight
    others = np.delete(np.arange(90), 70)
    assert scored(block.for_serving(), cutoff=90, own=70) == solved(others, 70, 0.02)


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    shapes = [(5, 4), (4,), (4, 3), (4, 3), (3,), (3,), (1,)]
    network = Network(*(rng.normal(size=shape) for shape in shapes))
    table, filled, right = rng.normal(size=(2, 6, 5)), *(rng.random((2, 2, 6)) < 0.7)

    def loss():
        logits = network.logits(table, filled)
        return (np.logaddexp(0, np.where(right, -logits, logits)) * filled).sum() / 2

    slopes = gradients(network, table, filled, right)
    for weights, slope in zip(structs.astuple(network), slopes, strict=True):
        for at in np.ndindex(weights.shape):
            before = loss()
            weights[at] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[at], abs=1e-3)


@pytest.mark.parametrize(
    ("known", "glued", "expected"),
    [
        (["web-design", "python"], [], "machine-learning"),
        (["web_design", "python"], [], "machine_learning"),
        (["web design", "python"], [], "machine learning"),
        (["WebDesign", "python", "Ray"], ["WebDesign"], "MachineLearning"),
        (["webdesign", "python"], ["webdesign"], "machinelearning"),
        (["Web Design", "Python"], [], "Machine Learning"),
        (["old habit"] * 100 + ["new-habit"] * 20, [], "machine-learning"),
    ],
)
def test_new_tags_are_spelled_like_the_users(known, glued, expected):
    assert learn_spelling(known, glued).spell(split_words("Machine learning")) == expected


@pytest.mark.parametrize("name", ["C++", ".NET", "Node.js", "用户体验", "Web 2.0", "GTK"])
def test_spelling_keeps_names_whole(name):
    assert learn_spelling(["Web Design"], []).spell(split_words(name)) == name


def test_new_tags_are_likely_only_for_a_user_who_coins_them(tmp_path):
    query = {"text": "We tried Zephyra. A rocket launch to orbit.", "title": "Zephyra is out"}
    coining = train_tagger(named_after_products(120), tmp_path / "coining")
    assert [s.tag for s in coining.suggest(**query) if s.new] == ["zephyra"]
    assert not any(s.new for s in coining.suggest(**query, k=9, known_only=True))
    assert tags(train_tagger(topic_posts(200), tmp_path).suggest(**query)) == ["space-travel"]


def test_no_new_tag_resembles_a_known_or_banned_one(tmp_path):
    tagger = train_tagger(topic_posts(20), tmp_path, banned=["Sourdough"])
    text = "Sourdoughs, Foods, SpaceTravel, Machine Learning. Zopf."
    assert [s.tag for s in tagger.suggest(text, title=text, k=30) if s.new and "z" in s.tag] == [
        "zopf"
    ]
    new = {s.tag for s in tagger.suggest(text, title=text, k=30) if s.new}
    assert not new & {"sourdoughs", "foods", "spacetravel", "machine-learning"}


def test_a_tag_first_used_on_three_documents_is_suggested_for_a_fourth(tmp_path):
    texts = ["hive queen nectar swarm", "the swarm left its hive for pollen", "queen, comb, pollen"]
    bees = [{"text": text, "tags": ["apiary"], "date": "2024-01-01"} for text in texts]
    tagger = train_tagger(topic_posts(200) + bees, tmp_path)
    assert tags(tagger.suggest("A new queen for the hive, and pollen in the comb."))[0] == "apiary"


def test_a_given_tag_is_evidence(tmp_path):
    tagger = train_tagger(topic_posts(200), tmp_path)

    def food(given):
        return next(
            s.score for s in tagger.suggest("a story", given=given, k=20) if s.tag == "food"
        )

    assert food(["baking"]) > food(["gardening"])


def test_a_stored_document_is_not_its_own_evidence():
    posts = topic_posts(200)
    odd = posts[100]  # on baking
    odd["tags"] = ["gardening"]
    query = Query(odd["text"], odd["title"], odd["url"], key=odd["url"])
    [suggestions] = Suggester(trained_on(posts)).suggest_batch([query], explain=True)
    assert sorted(tags(suggestions)) == ["baking", "food"]
    similar = {doc.key for s in suggestions for doc in s.explanation.similar}
    assert similar and key_hashes([odd["url"]])[0] not in similar


def test_with_no_tags_there_are_keywords_and_a_notice(tmp_path):
    tagger = train_tagger([post | {"tags": []} for post in topic_posts(5)], tmp_path)
    text = "Kubernetes runs containers. With Kubernetes you can scale them."
    assert tags(tagger.suggest(text, title="Getting started with Kubernetes"))[0] == "kubernetes"
    assert "keywords" in tagger.notice


@pytest.mark.parametrize("count", [10, 20, 50])
def test_a_small_collection_is_useful_and_says_that_it_is_small(tmp_path, count):
    tagger = train_tagger(topic_posts(count), tmp_path)
    for post in topic_posts(8, seed=1):
        assert set(tags(tagger.suggest(post["text"], title=post["title"], k=2))) & set(post["tags"])
    assert f"{count} tagged documents" in tagger.notice


def test_languages_mix_without_a_setting(tmp_path):
    lines = {
        "数据库": ["查询优化和索引设计", "事务与索引的原理", "慢查询和事务日志", "索引让查询更快"],
        "料理": [
            "味噌汁のレシピと出汁",
            "出汁で煮るレシピ",
            "味噌と醤油のレシピです",
            "醤油と出汁の味噌汁",
        ],
        "Fahrrad": [
            "Die Kette und die Bremsen",
            "Bremse am Sattel",
            "Ketten ölen",
            "Kette und Bremse",
        ],
    }
    posts = [{"text": text, "tags": [tag]} for tag in lines for text in lines[tag][:3]]
    tagger = train_tagger(topic_posts(20) + posts, tmp_path)
    for tag, texts in lines.items():
        assert tags(tagger.suggest(texts[3], k=1, known_only=True)) == [tag]


def test_a_collection_of_several_blocks_routes_each_document_to_its_topic(tmp_path, monkeypatch):
    monkeypatch.setattr(routing, "BLOCK_SIZE", 80)
    tagger = train_tagger(topic_posts(240), tmp_path)
    for post in topic_posts(12, seed=1):
        assert sorted(tags(tagger.suggest(post["text"], title=post["title"]))) == post["tags"]


class DistantPool:
    """Like Ray's: tasks run in any order, on copies with read-only arrays."""

    def share(self, value):
        buffers = []
        data = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])

    def map(self, function, tasks):
        return [self.share(function(*self.share(task))) for task in reversed(tasks)][::-1]


def test_the_model_depends_on_neither_pool_nor_hash_seed(tmp_path):
    storage.write(trained_on(topic_posts(60), DistantPool()), tmp_path / "a")
    script = (
        "import sys, pathlib; from tests.models.topics import *;"
        "from graffiti_ray.models import storage;"
        "storage.write(trained_on(topic_posts(60)), pathlib.Path(sys.argv[1]))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script, tmp_path / "b"], env=environment, check=True)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
