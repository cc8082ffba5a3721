"""Whatever is stored counts at the next suggestion of any process."""

import random
import shutil
import subprocess
import sys

import pytest

from graffiti_ray import Collection, Tagger
from graffiti_ray.operations import learning, tags
from graffiti_ray.operations.feedback import give_feedback
from graffiti_ray.operations.store_model import StoreModel
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import read_published
from tests.support.cli import graffiti, json_lines, posts, wait_for, write_jsonl
from tests.support.stores import train_in_process, trained_collection

BREAD = "Knead the dough with flour and yeast, and mind the crust of the loaf"
CRANE = "How to fold and crease a washi crane"
CRANES = [
    {"url": f"https://paper.test/{n}", "text": f"Fold the paper crane, crease the washi {n}"}
    for n in range(3)
]
RYE = [
    {"url": f"https://rye.test/{n}", "text": f"Rye pumpernickel caraway dough flour oven {n}"}
    for n in range(4)
]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    documents = [*posts(120), *CRANES, *RYE]
    return trained_collection(tmp_path_factory.mktemp("store") / "store", documents).path


@pytest.fixture
def collection(template, tmp_path):
    return Collection(shutil.copytree(template, tmp_path / "store", symlinks=True))


def scores(tagger, text, **options):
    return {s.tag: s.score for s in tagger.suggest(text, **{"k": 9, "known_only": True} | options)}


def test_an_accepted_new_tag_counts_at_once_and_undo_takes_it_back(collection):
    tagger = Tagger.load(collection.path)
    before = scores(tagger, CRANE)
    receipts = [collection.accept(crane["url"], "origami") for crane in CRANES]
    assert tagger.suggest(CRANE)[0].tag == "origami"
    printed = graffiti("suggest", "--text", CRANE, "--json", "--store", collection.path).stdout
    assert json_lines(printed)[0]["tags"][0]["tag"] == "origami"
    assert (collection.status().learnt, collection.status().training_due) == (3, None)

    give_feedback(Store(collection.path), [receipt.undo for receipt in receipts])
    assert scores(tagger, CRANE) == before
    assert collection.status().learnt == 0


def test_rejections_teach_before_and_after_the_next_training(collection):
    fourth, tagger = RYE[3]["text"], collection.tagger
    before, unrelated = scores(tagger, fourth)["baking"], scores(tagger, BREAD)["baking"]
    for document in RYE[:3]:
        collection.reject(document["url"], "baking")
    for _ in ("learnt", "trained"):
        assert scores(tagger, fourth)["baking"] <= before / 2
        assert scores(tagger, BREAD)["baking"] >= 0.9 * unrelated
        assert "baking" not in scores(tagger, RYE[0]["text"], url=RYE[0]["url"] + "?utm_source=a")
        train_in_process(collection.path)


def test_a_merge_or_ignore_counts_at_once_and_so_does_its_undo(collection):
    store, tagger = Store(collection.path), collection.tagger
    before = scores(tagger, BREAD)
    tags.merge_tags(store, ["baking"], "bread")
    tags.ignore_tags(store, ["python"])
    after = scores(tagger, BREAD)
    assert after["bread"] == before["baking"]
    assert not {"baking", "python"} & {*after, *tagger.tags}

    train_in_process(collection.path)
    tags.unmerge_tags(store, ["baking"])
    tags.ignore_tags(store, ["python"], undo=True)
    assert [s.tag for s in tagger.suggest(BREAD)] == ["baking"]
    assert tagger.suggest("pip wheel asyncio decorator import module")[0].tag == "python"


def test_a_private_only_tag_stays_off_public_documents(collection):
    collection.add([crane | {"tags": ["origami"], "private": True} for crane in CRANES])
    collection.add({"url": "https://open.test/", "text": CRANE}, fetch=False)
    assert "origami" in scores(collection.tagger, CRANE)
    assert "origami" not in scores(collection.tagger, CRANE, url="https://open.test/")
    assert "origami" not in {s.tag for s in collection.suggest_stored(k=9)["https://open.test/"]}

    collection.accept(RYE[0]["url"], "origami")
    assert "origami" in scores(collection.tagger, CRANE, url="https://open.test/")


def test_similar_documents_are_named_by_the_store_and_not_by_the_model(collection):
    [best] = collection.suggest(BREAD, k=1, explain=True)
    titles = {post["url"]: post["title"] for post in posts(120)}
    assert [titles[each.url] for each in best.explanation.similar] == [
        each.title for each in best.explanation.similar
    ]
    assert best.explanation.similar
    [alone] = Tagger.load((collection.path / "model").resolve()).suggest(BREAD, k=1, explain=True)
    assert alone.explanation.similar == []


def test_a_new_process_starts_from_what_another_has_learnt(collection):
    collection.add(posts(40, seed=5), fetch=False)
    expected = scores(collection.tagger, BREAD)
    assert len(learning.Learner(Store(collection.path)).position.documents) == 40
    assert scores(Tagger.load(collection.path), BREAD) == expected

    for kept in (collection.path / "learnt").glob("*.state"):
        kept.write_bytes(b"damaged")
    assert scores(Tagger.load(collection.path), BREAD) == expected


def test_a_kept_state_that_a_power_cut_emptied_is_learnt_again(collection):
    for crane in CRANES:
        collection.accept(crane["url"], "origami")
    StoreModel(Store(collection.path)).keep()
    [state] = (collection.path / "learnt").glob("*.state")
    state.write_bytes(b"")
    assert "origami" in scores(Tagger.load(collection.path), CRANE)


def test_learning_in_memory_never_reaches_the_store(collection):
    for crane in CRANES:
        collection.tagger.learn(crane["text"], ["origami"])
    collection.add(posts(40, seed=5), fetch=False)
    assert "origami" in collection.tagger.tags
    assert "origami" not in Tagger.load(collection.path).tags


def test_run_learns_a_few_changes_without_ray_and_trains_on_many(collection, tmp_path):
    few = write_jsonl(tmp_path / "few.jsonl", [c | {"tags": ["origami"]} for c in CRANES])
    assert "Learnt from 3" in graffiti("run", few, "--store", collection.path).stderr
    assert not (collection.path / "ray.log").exists()
    assert "3 changed documents" in graffiti("status", "--store", collection.path).stdout

    many = write_jsonl(tmp_path / "many.jsonl", posts(30, seed=7))
    assert "Trained on 153" in graffiti("run", many, "--store", collection.path).stderr
    assert read_published(Store(collection.path)).version == 2


DECIDING = """
import sys
from graffiti_ray import Collection
collection = Collection(sys.argv[1])
for number in range(int(sys.argv[2]), 120, 2):
    collection.accept(f"https://blog.example/0/{number}", f"tag{number % 7}")
    print(number, flush=True)
    collection.suggest("dough")
"""


def test_two_learners_that_are_killed_lose_nothing_acknowledged(collection, tmp_path):
    logs = [tmp_path / "even", tmp_path / "odd"]
    processes = []
    for first, log in enumerate(logs):
        with log.open("w") as output:
            command = [sys.executable, "-c", DECIDING, collection.path, str(first)]
            processes.append(subprocess.Popen(command, stdout=output))
    for process, log in zip(processes, logs, strict=True):
        least = random.Random(log.name).randrange(20, 40)
        wait_for(lambda log=log, least=least: len(log.read_text().split()) >= least)
        process.kill()
        process.wait()

    collection.export(tmp_path / "all.jsonl")
    stored = {d["url"]: d["tags"] for d in json_lines((tmp_path / "all.jsonl").read_text())}
    for number in (int(word) for log in logs for word in log.read_text().split()):
        assert f"tag{number % 7}" in stored[f"https://blog.example/0/{number}"]
    assert "tag0" in Tagger.load(collection.path).tags
    train_in_process(collection.path)
    fresh = trained_collection(tmp_path / "fresh", tmp_path / "all.jsonl")
    assert scores(collection.tagger, BREAD) == scores(fresh.tagger, BREAD)
