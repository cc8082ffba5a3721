import pickle

import pytest

from graffiti_ray.errors import StoreError, UsageError
from graffiti_ray.models.corpus import TagRules
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.models.tag_model import TagModel
from tests.models.topics import topic_posts
from tests.support.corpus import examples_of, joined

QUERIES = [Query(post["text"], post["title"]) for post in topic_posts(8, seed=5)]


@pytest.fixture(scope="module")
def model():
    return fit_model(examples_of(topic_posts(60)))


def test_a_saved_or_pickled_model_suggests_the_same(model, tmp_path):
    expected = model.suggest_batch(QUERIES, k=3)
    assert expected[0][0].tag in ("baking", "food")
    model.save(tmp_path)
    loaded = TagModel.load(tmp_path)
    loaded.save(tmp_path)  # over the files that it has mapped
    for copy in (loaded, TagModel.load(tmp_path), pickle.loads(pickle.dumps(model))):
        assert copy.suggest_batch(QUERIES, k=3) == expected


def test_the_order_of_the_examples_decides_nothing(model):
    backwards = fit_model(examples_of(topic_posts(60))[::-1])
    assert backwards.suggest_batch(QUERIES, k=5) == model.suggest_batch(QUERIES, k=5)


def test_a_cut_part_is_refused_on_loading(model, tmp_path):
    model.save(tmp_path)
    part = tmp_path / "parts" / "0.bin"
    part.write_bytes(part.read_bytes()[:-1])
    with pytest.raises(StoreError, match="cannot be read"):
        TagModel.load(tmp_path)


def test_no_examples_are_refused():
    with pytest.raises(UsageError, match="no documents"):
        fit_model([])


def test_undated_documents_are_spread_among_the_dated():
    dated = [Example(f"dated {n}", date=f"20{n:02}-01-01", tags=["a"]) for n in range(30)]
    undated = [Example(f"undated {n}", tags=["a"]) for n in range(10)]
    corpus = joined([Piece.of(undated), Piece.of(dated[::-1])], TagRules())
    assert corpus.dated
    assert [key for key in corpus.keys if key.startswith("dated")] == [e.key for e in dated]
    assert sum(key.startswith("undated") for key in corpus.keys[20:]) == 5


def test_rejections_reach_the_corpus_even_without_a_tag():
    examples = [Example("a", tags=["Ray", "ray"]), Example("b", rejected=["LMDB"])]
    corpus = joined([Piece.of(examples)], TagRules())
    assert corpus.rejected == {corpus.keys.index("b"): ["lmdb"]}
    assert corpus.tags == ["Ray"]
    assert corpus.tag_ids.tolist() == [0]
