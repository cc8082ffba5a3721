"""With the real default encoder, which is fetched once."""

import pickle
import subprocess
import sys
from itertools import product

import pytest

from graffiti_ray import Tagger
from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.models.meaning.download import load_encoder
from graffiti_ray.models.meaning.encoder import Encoder, encoder_of
from graffiti_ray.models.topic import Topic
from graffiti_ray.operations.meaning import choose_meaning
from graffiti_ray.operations.meaning_hint import meaning_hint
from graffiti_ray.operations.topics import declare_tags
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import is_current
from graffiti_ray.system.retraining import why_train
from tests.support.cli import graffiti, json_lines
from tests.support.filled_store import filled_store
from tests.support.stores import train_in_process

TITLES = {
    "pets": "How to train a dog;Why cats purr;Feeding the rabbit;A cage for a hamster",
    "money": "Filing your taxes;How to save for a pension;The case for index funds;Bank fees",
    "space": "The rings of Saturn;How to spot a comet;A trip to the moon;Black holes",
}
ROWS = [
    {"url": f"https://a.test/{len(title)}/{n}", "title": title, "tags": [tag]}
    for tag, titles in TITLES.items()
    for n, title in enumerate(titles.split(";"), len(tag) * 10 + ord(tag[0]) * 100)
]
DISHES = list(product(["boil", "fry", "bake", "roast"], ["rice", "eggs", "fish", "leeks", "pork"]))
PUPPY = "My puppy keeps barking"  # no word of it is in any title


def score(tagger, title, tag):
    return {each.tag: each.score for each in tagger.suggest("", title=title, k=30)}.get(tag, 0)


@pytest.fixture
def store(tmp_path):
    return filled_store(tmp_path / "store", [Document(**row) for row in ROWS])


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the encoder in this process."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda *a: texts.extend(a[1]) or encode(*a))
    return texts


def test_meaning_finds_what_shares_no_word_and_travels_with_the_model(tmp_path):
    plain, tagger = Tagger.fit(ROWS), Tagger.fit(ROWS, meaning=True)
    best = tagger.suggest("", title=PUPPY, k=1, known_only=True, explain=True)[0]
    assert best.tag == "pets" and best.score > 1.5 * score(plain, PUPPY, "pets")
    assert best.explanation.similar[0].title == "How to train a dog"
    tagger.save(tmp_path)
    for copy in (Tagger.load(tmp_path), pickle.loads(pickle.dumps(tagger))):
        assert score(copy, PUPPY, "pets") == best.score
    assert not any(b"hamster" in path.read_bytes() for path in tmp_path.glob("meaning*"))
    plain.save(tmp_path)
    assert score(Tagger.load(tmp_path), PUPPY, "pets") == score(plain, PUPPY, "pets")


@pytest.mark.parametrize(
    "text", ["小狗一直在叫怎么办", "Koiranpentu haukkuu jatkuvasti öisin", "Щенок постоянно лает"]
)
def test_a_language_that_the_encoder_lacks_is_scored_as_without(text):
    without, with_it = (Tagger.fit(ROWS, meaning=meaning) for meaning in (False, True))
    assert with_it.suggest(text, k=5) == without.suggest(text, k=5)


def test_one_tag_on_every_document_is_no_yes_for_an_unrelated_text():
    cooking = [{"title": f"How to {verb} {food}", "tags": ["food"]} for verb, food in DISHES]
    tagger = Tagger.fit(cooking, meaning=True)
    assert score(tagger, "Parliament debates the budget", "food") < 0.65
    assert score(tagger, "How to boil lentils", "food") > 0.65


def test_three_rejections_still_halve_a_score():
    tagger = Tagger.fit(ROWS, meaning=True)
    before = score(tagger, "How to train a neural network", "pets")
    for kind in ("deep", "small", "convolutional"):
        tagger.learn("", title=f"How to train a {kind} neural network", rejected=["pets"])
    assert score(tagger, "How to train a neural network", "pets") <= before / 2


def test_a_text_has_one_vector_whatever_is_encoded_with_it():
    encode = encoder_of(load_encoder()).encode
    assert (encode([PUPPY])[0] == encode(["Black holes " * 80, PUPPY])[1]).all()


def test_the_choice_is_remembered_and_each_text_is_encoded_once(store, encoded):
    train_in_process(store.path)
    choose_meaning(store, True)
    assert not is_current(store) and why_train(store) == "other settings"
    train_in_process(store.path)
    later = [Document("https://b.test/", "Grafting apple trees", tags=["garden"])]
    filled_store(store.path, later, "/later.jsonl")
    tagger = Tagger.load(store.path)
    assert tagger.suggest("", title="Pruning an orchard", known_only=True)[0].tag == "garden"
    choose_meaning(store, None)
    train_in_process(store.path)
    assert is_current(store) and len(encoded) == len(set(encoded)) > len(ROWS)

    with_meaning = score(tagger, PUPPY, "pets")
    choose_meaning(store, False)
    train_in_process(store.path)
    assert score(tagger, PUPPY, "pets") < with_meaning and not list(store.path.glob("encoder*"))


def test_declared_tags_go_by_meaning(tmp_path):
    store = filled_store(tmp_path, [Document(row["url"], row["title"]) for row in ROWS])
    declare_tags(store, [Topic("pets"), Topic("money"), Topic("up", "astronomy and the planets")])
    assert "--meaning" in meaning_hint(store)
    choose_meaning(store, True)
    train_in_process(store.path)
    tagger = Tagger.load(store.path)
    titles = [PUPPY, "Paying off a mortgage", "Jupiter at opposition"]
    assert [tagger.suggest("", title=t, k=1)[0].tag for t in titles] == ["pets", "money", "up"]
    assert meaning_hint(store) is None


def test_the_setting_names_a_folder(store):
    files, folder = load_encoder(), store.path / "mine"
    folder.mkdir()
    (store.path / "graffiti.toml").write_text('[models]\nencoder = "mine"\n')
    store = Store(store.path)
    with pytest.raises(UsageError, match=r"lacks tokenizer\.json"):
        choose_meaning(store, True)
    files.network.tofile(folder / "model.onnx")
    files.tokenizer.tofile(folder / "tokenizer.json")
    choose_meaning(store, True)
    train_in_process(store.path)
    assert Tagger.load(store.path).suggest("", title=PUPPY, known_only=True)[0].tag == "pets"


def test_without_the_flag_nothing_of_the_extra_is_imported(store):
    declare_tags(store, [Topic("garden")])
    train_in_process(store.path)
    program = (
        "import sys; from graffiti_ray import Tagger; Tagger.load(sys.argv[1]).suggest('a dog');"
        "assert not {'onnxruntime', 'tokenizers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, store.path], check=True)


def test_the_workers_encode_as_this_process_does(store, tmp_path):
    twin = filled_store(tmp_path / "twin", [Document(**row) for row in ROWS])
    choose_meaning(twin, True)
    train_in_process(twin.path)
    graffiti("train", "--meaning", "--store", store.path)
    indexes = [(each.model_path / "meaning.bin").read_bytes() for each in (store, twin)]
    assert indexes[0] == indexes[1]
    done = graffiti("suggest", "--text", PUPPY, "--known-only", "--json", "--store", store.path)
    assert json_lines(done.stdout)[0]["tags"][0]["tag"] == "pets"
