import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graffiti_ray.models import storage
from graffiti_ray.models.blend import recent
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.learnt import Learnt
from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.suggestion import Example, Query
from tests.models.topics import topic_posts, trained_on
from tests.support.corpus import examples_of

POSTS = topic_posts(200)
BEES = [
    "The hive swarmed in May, and the queen left with half the bees.",
    "A new queen for the hive: the bees took to her and built comb.",
    "Pollen and nectar are coming in, and the comb in the hive is full of bees.",
    "I opened the hive, found the queen on the comb, and the bees had stored pollen.",
]
PROBES = [Query(post["text"], post["title"]) for post in topic_posts(8, seed=5)] + [Query(BEES[3])]


@pytest.fixture(scope="module")
def trained():
    return trained_on(POSTS)


@pytest.fixture
def part(trained):
    return Suggester(trained)


def scores(part, query, **options):
    return {s.tag: s.score for s in part.suggest_batch([query], k=20, **options)[0]}


def answers(part):
    return [scores(part, query) for query in PROBES]


def assert_same(one, other):
    for found, expected in zip(answers(one), answers(other), strict=True):
        assert found == pytest.approx(expected, abs=2e-3)


def bees(count):
    return [Example(f"bees {n}", BEES[n], tags=["apiary"]) for n in range(count)]


def shown(part, text):
    return [suggestion.tag for suggestion in part.suggest_batch([Query(text)])[0]]


@pytest.mark.parametrize("posts", [POSTS, POSTS[:12], [post | {"tags": []} for post in POSTS[:9]]])
def test_a_new_tag_is_offered_on_the_same_text_and_then_on_a_similar_one(posts):
    part = Suggester(trained_on(posts))
    part.learn(bees(1))
    assert shown(part, BEES[0])[0] == "apiary"
    part.learn(bees(3))
    [[best, *_]] = part.suggest_batch([Query(BEES[3])], explain=True)
    assert (best.tag, best.new) == ("apiary", False)
    assert {"hive", "queen", "comb", "bees"} & set(best.explanation.terms)
    assert {s.key for s in best.explanation.similar} == set(key_hashes(e.key for e in bees(3)))
    assert "apiary" in part.tags


def test_a_new_tag_stays_off_other_topics_and_is_found_by_its_name(part):
    part.learn(bees(3))
    assert all("apiary" not in shown(part, post["text"]) for post in topic_posts(8, seed=1))
    [[best]] = part.suggest_batch([Query("The apiary was large.", "Apiaries")], k=1, explain=True)
    assert best.tag == "apiary"
    assert [mention.text for mention in best.explanation.mentions] == ["Apiaries", "apiary"]


def test_a_changed_habit_is_followed(part):
    later = [p | {"tags": ["astronautics"]} for p in topic_posts(48, seed=2)[3::4]]
    part.learn(examples_of(later))
    assert shown(part, topic_posts(4, seed=3)[3]["text"])[0] == "astronautics"


def test_a_closed_vocabulary_learns_no_other_tag():
    uris = {tag: f"urn:{tag}" for post in POSTS for tag in [*post["tags"], "insects"]}
    part = Suggester(trained_on(POSTS[:40], uris=uris))
    part.learn([Example(str(n), BEES[n], tags=["apiary", "Insects"]) for n in range(3)])
    [[best, *_]] = part.suggest_batch([Query(BEES[3])])
    assert (best.tag, best.uri) == ("insects", "urn:insects")
    assert sorted(part.tags) == sorted(uris)


def test_a_learnt_document_is_not_its_own_evidence(part):
    query = Query(POSTS[0]["text"], key="odd")
    before = scores(part, query)
    part.learn([Example("odd", POSTS[0]["text"], tags=["gardening", "oddity"])])
    after = scores(part, query)
    assert after["gardening"] == pytest.approx(before["gardening"], abs=0.02)
    assert after["oddity"] < 0.05
    assert scores(part, Query(query.text))["oddity"] > 0.2


def test_a_trained_document_can_be_retagged_forgotten_and_put_back():
    part = Suggester(trained_on([*POSTS, {"url": "b", "text": BEES[0], "tags": ["wasps"]}]))
    before = answers(part)
    part.learn([Example("b", BEES[0], tags=["apiary"])])
    assert shown(part, BEES[0])[0] == "apiary"
    assert "wasps" not in [*part.tags, *scores(part, Query(BEES[0]))]
    assert part.tagged_documents == 201
    part.forget(["b"])
    assert not {"wasps", "apiary"} & {*part.tags, *scores(part, Query(BEES[0]))}
    assert part.tagged_documents == 200
    part.revert(["b"])
    assert answers(part) == before
    assert part.learnt is None


@pytest.mark.parametrize("seed", range(4))
def test_the_state_depends_only_on_what_is_left(trained, seed, monkeypatch):
    monkeypatch.setattr(recent, "_MOST_FITTED", 6)
    monkeypatch.setattr(recent, "_DROPPED_AT_ONCE", 2)
    rng, posts = random.Random(seed), topic_posts(14, seed=9)
    keys = [*"abcdefghij", POSTS[0]["url"], POSTS[1]["url"]]
    part, left = Suggester(trained), {}
    for _ in range(30):
        key = rng.choice(keys)
        if rng.random() < 0.25:
            part.revert([key])
            left.pop(key, None)
        else:
            post = posts[keys.index(key) + rng.randrange(2)]
            left[key] = Example(key, post["text"], tags=rng.choice([post["tags"], ["novel"]]))
            part.learn([left[key]])
    at_once = Suggester(trained)
    at_once.learn(list(left.values()))
    assert_same(part, at_once)


def test_the_ridge_on_errors_has_the_factor_of_a_plain_solve(part):
    examples = examples_of(topic_posts(150, seed=4))
    part.learn(examples[:140])
    for example in examples[140:]:
        part.learn([example])
    vectors, inverse = part.learnt.examples.vectors, part.learnt.inverse_factor
    times = np.arange(150)
    nearness = recent.closeness(times, times, recent._FADING)
    system = recent.kernel(part.learnt.postings.similarities(vectors), nearness)
    expected = np.linalg.inv(system + recent._PENALTY * np.eye(150))
    assert inverse.T @ inverse == pytest.approx(expected, abs=0.02)


def test_what_was_learnt_survives_a_file(part, trained, tmp_path):
    part.learn([*bees(2), Example("no", POSTS[0]["text"], rejected=["food"])])
    part.forget([POSTS[1]["url"]])
    storage.write(part.learnt, tmp_path / "learnt")
    loaded = Suggester(trained, storage.read(Learnt, tmp_path / "learnt"))
    assert answers(loaded) == answers(part)
    for each in (part, loaded):
        each.learn(bees(3))
    assert answers(loaded) == answers(part)
    assert b"hive" not in (tmp_path / "learnt").read_bytes()


def test_threads_learn_and_suggest_at_once(part):
    def work(number):
        part.learn([Example(str(number), BEES[number % 4], tags=[f"tag{number}"])])
        return f"tag{number}" in part.tags and part.suggest_batch([Query(BEES[0])], explain=True)

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(work, range(16)))
    assert part.tagged_documents == 216


def test_empty_documents_and_tags_are_harmless(part):
    part.learn([Example("a", tags=["🙂", " "]), Example("b"), Example("c", "?", rejected=["🙂"])])
    assert set(part.tags) - set(Suggester(part._trained).tags) == {"🙂"}
    assert sorted(shown(part, POSTS[0]["text"])) == ["baking", "food"]
    assert part.suggest_batch([Query(), Query("?")], explain=True) == [[], []]


def test_the_papers_models_stay_as_trained(part):
    before = scores(part, PROBES[0], model="similar")
    part.learn(bees(3))
    assert scores(part, PROBES[0], model="similar") == before


@pytest.mark.parametrize("step", [200, 10])
@pytest.mark.parametrize("renamed", [False, True])
def test_learning_the_trained_documents_again_changes_little(part, step, renamed):
    before = answers(part)[:-1]
    for start in range(0, len(POSTS), step):
        posts = POSTS[start : start + step]
        part.forget([post["url"] for post in posts if renamed])
        part.learn(examples_of([post | {"url": post["url"] + "?" * renamed} for post in posts]))
    for found, expected in zip(answers(part), before, strict=False):
        assert all(found[tag] > 0.85 for tag, score in expected.items() if score > 0.9)


def test_a_retagged_document_is_not_its_own_evidence_in_either_version():
    odd = {"url": "odd", "text": BEES[0], "tags": ["gardening"]}
    part, query = Suggester(trained_on([*POSTS, odd])), Query(BEES[0], key="odd")
    before = scores(part, query)
    part.learn([Example("odd", BEES[0], tags=["food"])])
    after = scores(part, query)
    assert all(after[tag] == pytest.approx(before[tag], abs=0.05) for tag in ("gardening", "food"))
