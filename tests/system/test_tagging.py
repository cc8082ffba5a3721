"""Tagging on other processes and hosts gives what one process gives."""

import shutil
import subprocess
import sys

import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.models.all_cores import suggest_on_all_cores
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.store import published
from graffiti_ray.system import tagging
from graffiti_ray.system.model_copies import ModelCopies
from tests.models.communities import community
from tests.support.filled_store import filled_store
from tests.support.local_training import local_trainer

QUERIES = [Query(example.text) for example in community("cook", 300, seed=1)]


class Head:
    def __init__(self, store):
        self.store, self.largest_chunk = store, 0

    def listing(self, version):
        return published.model_listing(self.store, version)

    def chunk(self, folder, name, start):
        chunk = published.model_chunk(self.store, folder, name, start)
        self.largest_chunk = max(self.largest_chunk, len(chunk))
        return chunk


def train_more(path, name):
    posts = [Document(url=e.url, page=e.text, tags=e.tags) for e in community(name, 30)]
    store = filled_store(path, posts, f"/{name}.jsonl")
    local_trainer(store).train()
    return store


@pytest.fixture
def store(tmp_path):
    return train_more(tmp_path / "store", "cook")


@pytest.fixture
def model(store):
    loaded = TagModel.load(store.path)
    loaded.learn([Example(f"new {n}", QUERIES[0].text, tags=["just-learnt"]) for n in range(3)])
    return loaded


def test_forked_processes_know_what_was_learnt(model):
    answers = suggest_on_all_cores(model, QUERIES, k=3, processes=2)
    assert answers == model.suggest_batch(QUERIES, k=3)
    assert "just-learnt" in [suggestion.tag for suggestion in answers[0]]
    assert suggest_on_all_cores(model, []) == []


def test_a_refusal_is_the_same_on_all_cores():
    blend_alone = fit_model(community("cook", 30), ModelSettings(paper_models=False))
    with pytest.raises(UsageError, match="'atr' was left out"):
        suggest_on_all_cores(blend_alone, QUERIES, model="atr", processes=2)


@pytest.mark.parametrize("head_has_it", [True, False])
def test_a_host_tags_with_its_copy_of_the_model(store, model, tmp_path, monkeypatch, head_has_it):
    monkeypatch.setattr(tagging, "WORTH_THE_HOSTS", 1)
    monkeypatch.setattr(published, "CHUNK_BYTES", 10_000)
    head, answered = Head(store), []
    copies = ModelCopies(tmp_path / "host", head)

    def ask(request, batches):
        found = copies.folder(request.version if head_has_it else 99)
        answered.extend(tagging.suggest_packed(found and found[1], request, b) for b in batches)
        return answered

    answers = tagging.suggest_on_hosts(ask, model, QUERIES, k=3)
    assert answers == model.suggest_batch(QUERIES, k=3)
    assert list(map(bool, answered)) == [head_has_it] * 3
    assert head.largest_chunk == 10_000 * head_has_it


def test_a_host_keeps_a_few_versions_and_never_mistakes_one(store, tmp_path):
    copies = ModelCopies(tmp_path / "host", Head(store))
    assert copies.folder(0)[0] == 1
    for name in ("second", "third"):
        train_more(store.path, name)
        copies.folder(0)
    assert TagModel.load(copies.folder(1)[1]).tagged_documents == 30  # the head's has gone
    shutil.rmtree(store.models_path)
    train_more(store.path, "fourth")
    assert TagModel.load(copies.folder(1)[1]).tagged_documents == 120
    assert len(list((tmp_path / "host" / "models").iterdir())) == 3


COUNT_FORKS = """
import os, threading
from graffiti_ray import Tagger
from tests.support.cli import posts

tagger, forks = Tagger.fit(posts(30)), []
os.register_at_fork(before=lambda: forks.append(1))
thread = threading.Thread(target=tagger.suggest, args=["dough"])
thread.start()
thread.join()
print(len(tagger.suggest_batch(["dough"] * 300)), len(forks))
"""


def test_nothing_is_forked_once_another_thread_may_hold_a_lock_of_a_model(pytestconfig):
    command = [sys.executable, "-c", COUNT_FORKS]
    printed = subprocess.check_output(command, text=True, cwd=pytestconfig.rootpath)
    assert printed.split() == ["300", "0"]
