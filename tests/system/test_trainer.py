"""The Trainer's decisions, on real shards and term tables, with no Ray."""

import shutil

import numpy as np
import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import GraffitiError, StoreError, UsageError
from graffiti_ray.identity import url_key
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.pools import InlinePool, ProcessPool, SharedValueLostError
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.store.baseline import Baseline
from graffiti_ray.store.pending import next_pending, point_to_shard, requeue_if_stale
from graffiti_ray.store.published import is_current, read_published
from graffiti_ray.store.shards import Shard
from graffiti_ray.store.terms import TermCache, TermStore
from graffiti_ray.system.batches import collate_shard
from graffiti_ray.system.collation import packed_rows
from graffiti_ray.system.indexing import TokenizedBatch
from graffiti_ray.system.trainer import ShardCollector, Trainer
from tests.models.communities import FINNISH, community
from tests.support.filled_store import filled_store
from tests.support.local_training import TextCollector, local_trainer

EXAMPLES = community("cook", 110) + community("kirja", 100, dated=False, filler=FINNISH)


def documents(examples):
    return [Document(url=e.url, page=e.text, tags=e.tags, date=e.date) for e in examples]


def contents(path):
    return {name: data[:] for name, data in TagModel.load(path).files.contents.items()}


class Hosts:
    """One worker on each host, all driven by hand."""

    def __init__(self, store, folder):
        self.store, self.folder, self.names = store, folder, ["head", "one", "two"]
        self.unanswered = 0

    def tokenise(self):
        for worker, host in enumerate(self.names):
            with self.store.documents.reading() as view:
                pending = next_pending(view, worker, len(self.names), 0)
            batch = TokenizedBatch(pending)
            ids = TermStore(self.store.terms_path).register(batch.words)
            TermCache(self.folder / host / "cache").remember(
                dict(zip(batch.words, ids, strict=True))
            )
            Shard(self.folder / host / "shard").put(batch.with_ids(np.array(ids, np.uint32)))
            with self.store.documents.editing() as edit:
                point_to_shard(edit, f"{host}/0", [(d.id, d.digest) for d in pending])

    def ask(self, manifest, collation):
        for shard, ids in manifest.items():
            if self.unanswered:
                self.unanswered -= 1
                continue
            host = self.folder / shard.partition("/")[0]
            with self.store.documents.reading() as view:
                records = packed_rows(view, "records", ids.tolist())
            tiers = Shard(host / "shard"), TermCache(host / "cache")
            yield collate_shard(*tiers, records, collation.packed_book, InlinePool())

    def wait_until_none(self, step, count_left):
        for _ in range(10):
            if not count_left():
                return
            self.tokenise()
        raise GraffitiError(f"{step} made no progress")

    def trainer(self, pool=None):
        collector = ShardCollector(self.ask, lambda: self.names, self.wait_until_none)
        return Trainer(self.store, collector, pool or InlinePool())


class LosingPool(InlinePool):
    def __init__(self, losses):
        self.losses = losses

    def coordinate(self, function, tasks):
        self.losses -= 1
        if self.losses >= 0:
            raise SharedValueLostError
        return super().coordinate(function, tasks)


@pytest.fixture(scope="module")
def expected():
    examples = [Example(url_key(e.url), e.text, "", e.url, e.date, e.tags) for e in EXAMPLES]
    model = fit_model(examples)
    assert len(model.part_sizes) == 2
    return {name: data[:] for name, data in model.files.contents.items()}


@pytest.fixture
def store(tmp_path):
    return filled_store(tmp_path / "store", documents(EXAMPLES))


@pytest.fixture
def hosts(store, tmp_path):
    made = Hosts(store, tmp_path / "hosts")
    made.tokenise()
    return made


def test_a_store_trains_in_this_process_to_the_model_of_its_examples(store, expected):
    published = local_trainer(store).train()
    assert (published.documents, published.tagged, published.tags) == (210, 210, 24)
    assert contents(store.path) == expected
    assert is_current(store)
    assert local_trainer(store).train() == published
    baseline = Baseline.load(store.model_path)
    with store.documents.reading() as view:
        assert not any(map(baseline.differs, view.records()))


def test_several_processes_give_the_same_model(store, expected):
    pool = ProcessPool(2)
    Trainer(store, TextCollector(pool), pool).train()
    assert contents(store.path) == expected


@pytest.mark.parametrize("fault", ["none", "host", "shard", "cache", "answers", "collator"])
def test_the_shards_give_the_same_model_whatever_is_lost(hosts, expected, fault):
    if fault == "host":
        hosts.names.remove("one")
    elif fault in ("shard", "cache"):
        shutil.rmtree(hosts.folder / "two" / fault)
    hosts.unanswered = 4 * (fault == "answers")
    hosts.trainer(LosingPool(2 * (fault == "collator"))).train()
    assert contents(hosts.store.path) == expected
    assert is_current(hosts.store)


def test_a_failed_training_leaves_the_last_model_in_service(hosts, expected):
    first = hosts.trainer().train()
    filled_store(hosts.store.path, documents(community("cook", 1, seed=1)), "/more.jsonl")
    with pytest.raises(GraffitiError, match="keep dying"):
        hosts.trainer(LosingPool(100)).train()
    hosts.unanswered = 1000
    with pytest.raises(GraffitiError, match="no progress"):
        hosts.trainer().train()
    assert (read_published(hosts.store), contents(hosts.store.path)) == (first, expected)
    assert len(list(hosts.store.models_path.iterdir())) == 1


def test_a_document_that_comes_during_training_waits_for_the_next(hosts):
    ask = hosts.ask

    def add_and_ask(*arguments):
        filled_store(hosts.store.path, documents(community("cook", 1, seed=1)), "/more.jsonl")
        return ask(*arguments)

    hosts.ask = add_and_ask
    assert hosts.trainer().train().documents == 210
    assert not is_current(hosts.store)


def test_some_documents_are_fitted_into_a_folder_and_nothing_is_published(store, tmp_path):
    assert local_trainer(store).fit(range(20), tmp_path / "trial").documents == 20
    assert all(tag.startswith("cook") for tag in TagModel.load(tmp_path / "trial").tags)
    assert read_published(store) is None
    with pytest.raises(StoreError, match="no documents"):
        local_trainer(store).fit([], tmp_path / "empty")


def test_a_model_in_an_old_format_is_trained_again(store):
    local_trainer(store).train()
    (store.model_path / "model.json").write_text('{"format": 1, "tokenizer": 1, "model": {}}')
    assert not is_current(store)
    assert local_trainer(store).train().version == 2
    assert is_current(store)


def test_a_new_generation_of_shards_has_every_document_tokenised_again(hosts):
    def pending_after(generation):
        with hosts.store.documents.editing() as edit:
            requeue_if_stale(edit, generation)
            return edit.count("pending")

    assert pending_after("first") == 210
    hosts.tokenise()
    assert (pending_after("first"), pending_after("a copy")) == (0, 210)


def test_the_papers_models_can_be_left_out(store, expected):
    (store.path / "graffiti.toml").write_text("[models]\npaper_models = false\n")
    local_trainer(store.reloaded()).train()
    assert len(contents(store.path)["parts/0.bin"]) < len(expected["parts/0.bin"])
    model, queries = TagModel.load(store.path), [Query(EXAMPLES[0].text)]
    assert {s.tag for s in model.suggest_batch(queries, k=2)[0]} == set(EXAMPLES[0].tags)
    with pytest.raises(UsageError, match="paper_models = true"):
        model.suggest_batch(queries, model="atr")
