"""The Collator pool of a started system, on real Ray."""

import signal

import psutil
import pytest

from graffiti_ray.models.suggestion import Query
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.operations import bulk_tagging
from graffiti_ray.store.layout import Store, create_store
from graffiti_ray.system import tagging
from tests.models.communities import FINNISH, community
from tests.support.cli import graffiti, launch, wait_for, write_jsonl
from tests.support.local_training import local_trainer

SETTINGS = "[system]\nauto_train = false\ncollators = 2\nworkers = 2\n"


def add(store, name, **options):
    examples = community(name, 150, **options)
    posts = ({"url": e.url, "text": e.text, "tags": e.tags} for e in examples)
    graffiti(
        "add",
        write_jsonl(store.path.with_name(name + ".jsonl"), posts),
        "--no-fetch",
        "--store",
        store.path,
    )


def collators(store):
    [keeper, *_] = (
        p
        for p in psutil.process_iter(["cmdline"])
        if str(store.path) in (p.info["cmdline"] or ())
        and "actors.runtime.keeper" in p.info["cmdline"]
    )
    family = (p for p in keeper.children(recursive=True) if p.status() != psutil.STATUS_ZOMBIE)
    return [process for process in family if "ray::Collator" in " ".join(process.cmdline())]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("collators") / "store"
    create_store(path)
    (path / "graffiti.toml").write_text(SETTINGS)
    graffiti("start", "--store", path)
    try:
        add(Store(path), "cook")
        add(Store(path), "kirja", filler=FINNISH)
        graffiti("train", "--store", path)
        yield Store(path)
    finally:
        graffiti("shutdown", "--store", path)


def assert_as_in_this_process(store, folder):
    local_trainer(store).fit(None, folder)
    published, local = TagModel.load(store.path), TagModel.load(folder)
    assert len(published.part_sizes) > 1
    assert [part[:] for part in published.files.parts] == [part[:] for part in local.files.parts]


def test_the_pool_tags_as_this_process_does(store, monkeypatch):
    monkeypatch.setattr(tagging, "WORTH_THE_HOSTS", 1)
    model = TagModel.load(store.path)
    model.learn(community("cook", 5, seed=2, tags="learnt"))
    queries = [Query(example.text) for example in community("cook", 300, seed=1)]
    expected = model.suggest_batch(queries, k=5)
    monkeypatch.setattr(model, "suggest_batch", None)  # so that only the Collators can answer
    assert bulk_tagging.BulkTagging(store).suggest_batch(model, queries, k=5) == expected


def test_killing_the_collators_that_hold_the_documents_changes_nothing(store, tmp_path):
    add(store, "star")
    with launch("train", "--store", store.path) as training:
        wait_for(lambda: list(store.models_path.glob("*/tmp*")) or training.poll() is not None)
        for collator in collators(store):
            collator.kill()
        assert training.wait() == 0, training.stderr.read()
    assert_as_in_this_process(store, tmp_path)


def test_collators_that_hang_end_the_training_at_the_deadline(store, tmp_path):
    add(store, "bike")
    before = store.model_path.resolve()
    (store.path / "graffiti.toml").write_text(SETTINGS + "deadline_s = 3\n")
    frozen = wait_for(lambda: len(found := collators(store)) == 2 and found)
    try:
        for collator in frozen:
            collator.send_signal(signal.SIGSTOP)
        failed = graffiti("train", "--store", store.path, check=False)
    finally:
        for collator in frozen:
            collator.send_signal(signal.SIGCONT)
        (store.path / "graffiti.toml").write_text(SETTINGS)
    assert failed.returncode == 1
    assert "Collators made no progress" in failed.stderr
    assert store.model_path.resolve() == before
    graffiti("train", "--store", store.path)
    assert_as_in_this_process(store, tmp_path)
