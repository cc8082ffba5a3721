import pickle
from collections import Counter

import pytest
from msgspec.structs import replace

from graffiti_ray.errors import StoreError
from graffiti_ray.models.corpus import TagRules
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.parts import dividing
from graffiti_ray.models.parts.dividing import SharedPiece, divide
from graffiti_ray.models.parts.mixing import mix
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.pools import InlinePool
from graffiti_ray.models.suggestion import Example, Query, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.settings.models import ModelSettings
from tests.models.communities import FINNISH, community, topic_words

COOKS = community("cook", 150)
LIBRARY = community("kirja", 120, dated=False, filler=FINNISH)


def parts_of(examples, pieces=1):
    """Each part's keys."""
    pool = InlinePool()
    shared = [SharedPiece.of(Piece.of(examples[n::pieces]), pool) for n in range(pieces)]
    _, shares = divide(shared, pool)
    return [sorted(key for piece in share.handles for key in piece.keys) for share in shares]


def origins(examples):
    counts = (Counter(key.split("/")[0] for key in keys) for keys in parts_of(examples))
    return sorted(sorted(count.items()) for count in counts)


def about(name, *topics):
    return " ".join(word for topic in topics for word in topic_words(name, topic))


def best(model, text, **options):
    return [s.tag for s in model.suggest_batch([Query(text)], k=2, **options)[0]]


@pytest.fixture(scope="module")
def trained():
    return fit_model(COOKS + LIBRARY)


@pytest.fixture
def model(trained):
    return TagModel(trained.files)


@pytest.mark.parametrize(
    "other",
    [
        community("other", 400),
        community("other", 400, site=False, dated=False),
        community("other", 400, site=False, filler=FINNISH),
        community("other", 400, site=False),
    ],
    ids=["site", "dates", "language", "only tags"],
)
def test_communities_with_their_own_tags_become_parts(other):
    examples = community("links", 450, site=False) + other
    assert origins(examples) == [[("links", 450)], [("other", 400)]]


@pytest.mark.parametrize(
    "other",
    [
        community("de", 300, site=False, filler=FINNISH, tags="links"),
        community("forge", 300, tags="links"),
        community("undated", 300, site=False, dated=False, tags="links", words="links"),
        community("renamed", 300, words="links"),
        community("few", 40, filler=FINNISH),
    ],
    ids=["two languages", "a large site", "some undated", "the same texts", "a tiny group"],
)
def test_an_ordinary_collection_stays_whole(other):
    assert len(parts_of(community("links", 400, site=False) + other)) == 1


def test_the_parts_do_not_depend_on_how_the_documents_were_dealt(monkeypatch):
    monkeypatch.setattr(dividing, "_LEAST_SAMPLE", 200)
    examples = COOKS + LIBRARY
    assert len(parts_of(examples)) == 2
    assert parts_of(examples) == parts_of(examples[::-1], pieces=7)


@pytest.mark.parametrize("same_text", [False, True])
def test_a_large_community_is_cut_into_even_shares(monkeypatch, same_text):
    monkeypatch.setattr(dividing, "PART_LOAD", 600)
    examples = community("big", 2000)
    if same_text:
        examples = [replace(example, text="all alike") for example in examples]
    sizes = list(map(len, parts_of(examples)))
    assert (len(sizes), sum(sizes)) == (4, 2000)
    assert max(sizes) < 650


def test_untagged_documents_are_thinned_but_those_with_rejections_stay(monkeypatch):
    monkeypatch.setattr(dividing, "MOST_UNTAGGED", 50)
    untagged = [replace(example, tags=()) for example in community("plain", 500)]
    rejecting = [replace(e, tags=(), rejected=["cook-1"]) for e in community("not", 30)]
    [counts] = map(dict, origins(COOKS + untagged + rejecting))
    assert (counts["cook"], counts["not"]) == (150, 30)
    assert 25 < counts["plain"] < 75


@pytest.mark.parametrize("name", ["blend", "graffiti", "atr", "similar"])
@pytest.mark.parametrize(("alone", "options"), [("cook", {}), ("kirja", {"filler": FINNISH})])
def test_each_part_answers_as_if_it_were_alone_from_text_only(model, alone, options, name):
    queries = [Query(example.text) for example in community(alone, 10, seed=1, **options)]
    own = fit_model(COOKS if alone == "cook" else LIBRARY)
    expected = own.suggest_batch(queries, k=4, model=name)
    assert model.suggest_batch(queries, k=4, model=name) == expected


def test_the_collection_is_described_as_a_whole(model):
    assert sorted(model.part_sizes) == [120, 150]
    assert model.tagged_documents == 270
    assert len(model.tags) == 24
    assert {"cook-1", "kirja-1"} <= model.held_out.keys()
    assert model.notice is None


def test_a_tag_of_another_part_is_not_new():
    library = [replace(LIBRARY[0], tags=["SAUNA"]), *LIBRARY[1:]]
    query = Query(about("cook", 1, 2) + " Sauna. Sauna. Tundra.", "Sauna")
    [suggestions] = fit_model(COOKS + library).suggest_batch([query], k=30)
    new = {suggestion.tag: suggestion.new for suggestion in suggestions}
    assert (new["SAUNA"], new["tundra"]) == (False, True)
    assert "sauna" not in new


def test_a_vocabulary_and_max_tags_hold_for_all_parts():
    uris = {f"{name}-{n}": f"urn:{name}:{n}" for name in ("cook", "kirja") for n in range(13)}
    model = fit_model(COOKS + LIBRARY, rules=TagRules(uris))
    assert dict(zip(model.tags, model.uris, strict=True)) == uris
    [[first]] = model.suggest_batch([Query(about("kirja", 3))], k=1)
    assert (first.tag, first.uri) == ("kirja-3", "urn:kirja:3")
    few = fit_model(COOKS + LIBRARY, ModelSettings(max_tags=3))
    assert len(few.tags) == 3
    assert {*best(few, about("kirja", 3)), *best(few, about("cook", 3))} <= set(few.tags)


def test_mixed_answers_are_weighted_means():
    first = [Suggestion("a", 0.9, "yes"), Suggestion("b", 0.8, "yes")]
    second = [Suggestion("c", 0.9, "yes"), Suggestion("b", 0.6, "unsure")]
    mixed = mix([(0.6, first), (0.4, second)], margin=0.15)
    assert [(s.tag, s.score, s.verdict) for s in mixed] == [
        ("b", 0.72, "yes"),
        ("a", 0.54, "unsure"),
        ("c", 0.36, "unsure"),
    ]


def test_a_text_between_two_communities_gets_tags_of_both(model):
    texts = (f"{about('cook', 1)} {about('kirja', 2)} {'the and ' * n}" for n in range(2))
    assert any(set(best(model, text)) == {"cook-1", "kirja-2"} for text in texts)


def test_what_is_learnt_counts_at_once_and_is_kept_and_reverted(model, tmp_path):
    text = about("kirja", 5) + " revontulet taivas"
    before = model.suggest_batch([Query(text)], k=5)
    keys = [f"new {n}" for n in range(4)]
    model.learn([Example(key, text, tags=["aurora"]) for key in keys])
    assert "aurora" in best(model, text)
    assert ("aurora" in model.tags, model.tagged_documents) == (True, 274)

    model.save(tmp_path / "model")
    model.save_learnt(tmp_path / "learnt")
    follower = TagModel(model.files)
    follower.load_learnt(tmp_path / "learnt")
    for copy in (follower, TagModel.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert copy.suggest_batch([Query(text)]) == model.suggest_batch([Query(text)])

    for copy in (model, follower):
        copy.revert(keys)
        assert copy.suggest_batch([Query(text)], k=5) == before
        assert ("aurora" in copy.tags, copy.packed_learnt()) == (False, b"")


def test_a_document_that_changes_community_leaves_its_old_part(model):
    model.learn([replace(COOKS[0], text=LIBRARY[0].text, url=None, tags=["kirja-1"])])
    assert model.tagged_documents == 270
    model.forget([COOKS[0].key, LIBRARY[0].key, "never seen"])
    assert model.tagged_documents == 268


def test_what_was_learnt_over_another_model_is_refused(model):
    model.learn([Example("new", about("cook", 1), tags=["x"])])
    with pytest.raises(StoreError, match="another model"):
        TagModel(fit_model(COOKS).files, model.packed_learnt())
