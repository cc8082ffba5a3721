"""A Tagger that was saved or pickled."""

import pickle

import pytest

from graffiti_ray import GraffitiError, Tagger
from graffiti_ray.operations.tags import ignore_tags, merge_tags
from graffiti_ray.store.layout import Store
from tests.support.cli import posts
from tests.support.stores import trained_collection

BREAD = "Knead the dough with flour and yeast"


def tags(tagger, **options):
    return [suggestion.tag for suggestion in tagger.suggest(BREAD, k=9, **options)]


def test_a_saved_or_pickled_tagger_keeps_a_rejected_tag_off_that_document(tmp_path):
    tagger, url = Tagger.fit(posts(60)), "https://secret.test/"
    tagger.learn(BREAD, url=url, rejected=["baking"])
    tagger.save(tmp_path)
    pickled = pickle.dumps(tagger)
    for copy in (Tagger.load(tmp_path), pickle.loads(pickled)):
        assert "baking" not in tags(copy, url=url)
        assert "baking" in tags(copy, url="https://other.test/")
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"secret" not in saved + pickled

    tagger.learn(BREAD, ["baking"], url=url)
    tagger.save(tmp_path)
    assert "baking" in tags(Tagger.load(tmp_path), url=url)


def test_a_copy_of_a_stores_tagger_keeps_what_was_merged_or_ignored_since_training(tmp_path):
    collection, folder = trained_collection(tmp_path / "store", posts(60)), tmp_path / "model"
    merge_tags(Store(collection.path), ["baking"], "bread")
    ignore_tags(Store(collection.path), ["python"])
    tagger = collection.tagger
    assert tags(tagger)[0] == "bread"
    assert "python" not in tags(tagger)

    tagger.save(folder)
    Tagger.load(folder).save(folder)
    for copy in (Tagger.load(folder), pickle.loads(pickle.dumps(tagger))):
        assert (tags(copy, explain=True), copy.tags) == (tags(tagger), tagger.tags)

    Tagger.fit(posts(60)).save(folder)
    assert tags(Tagger.load(folder))[0] == "baking"


def test_a_tag_that_could_not_be_saved_is_refused(tmp_path):
    collection = trained_collection(tmp_path / "store", documents := posts(10))
    with pytest.raises(GraffitiError, match="not text"):
        collection.tagger.learn(BREAD, rejected=["\ud800"])
    with pytest.raises(GraffitiError, match="not text"):
        collection.accept(documents[0]["url"], "\ud800")
