import pickle

import pytest

from graffiti_ray import Tagger
from graffiti_ray.document import Document
from graffiti_ray.errors import NoModelError, UsageError
from graffiti_ray.models.suggestion import Query
from graffiti_ray.models.topic import Topic
from graffiti_ray.operations.suggesting import stored_documents
from graffiti_ray.operations.tags import decide_tags, ignore_tags, list_tags, merge_tags
from graffiti_ray.operations.topics import declare_tags, undeclare_tags
from tests.support.cli import TOPICS, graffiti, json_lines, posts
from tests.support.filled_store import filled_store
from tests.support.stores import train_in_process

DECLARED = ["python", "bread", "telescope"]
UNNAMED = "A decorator for asyncio, with typing, as a pip wheel"


def untagged(count=120):
    """Half of the posts on a subject name it in their titles, and no text does."""
    documents = []
    for number, post in enumerate(posts(count)):
        words = [word for word in post["text"].split() if word not in DECLARED]
        names = [name for name in DECLARED if any(name in TOPICS[t].split() for t in post["tags"])]
        title = " and ".join(names) if number % 2 else ""
        documents.append(Document(post["url"], title, page=" ".join(words)))
    return documents


@pytest.fixture(params=["no model", "trained before", "trained after"])
def store(tmp_path, request):
    store = filled_store(tmp_path, untagged())
    if request.param == "trained before":
        train_in_process(tmp_path)
    declare_tags(store, [Topic(tag) for tag in DECLARED])
    if request.param == "trained after":
        train_in_process(tmp_path)
    return store


@pytest.fixture
def plain_store(tmp_path):
    store = filled_store(tmp_path, untagged())
    declare_tags(store, [Topic(tag) for tag in DECLARED])
    return store


def scores(tagger, text, **options):
    return {each.tag: each.score for each in tagger.suggest(text, k=10, **options)}


def test_declared_tags_are_suggested_at_once_and_no_new_ones(store):
    tagger = Tagger.load(store.path)
    [best, *_] = tagger.suggest(UNNAMED, title="Python tricks", known_only=True)
    assert (best.tag, best.verdict, best.new) == ("python", "yes", False)
    assert set(scores(tagger, "Zanzibar has spices, and Zanzibar has beaches")) == set(DECLARED)
    assert max(scores(tagger, "Zanzibar has spices").values()) < 0.35
    assert sorted(tagger.tags) == sorted(DECLARED) and tagger.suggest("") == []
    with store.documents.reading() as view:
        assert view.tag_uses() == {}


def test_a_document_gets_the_tag_that_documents_like_it_name(plain_store):
    [best, second, _] = Tagger.load(plain_store.path).suggest(UNNAMED, k=3, explain=True)
    assert best.tag == "python" and best.score > 3 * second.score
    assert set(best.explanation.terms) & {"decorator", "asyncio", "typing", "pip", "wheel"}
    assert best.explanation.mentions == []


def test_a_description_and_variants_name_the_tag(plain_store):
    about = Topic("money", "Articles about taxes, pensions and investing")
    declare_tags(plain_store, [about, Topic("Kubernetes", variants=("k8s",))])
    tagger = Tagger.load(plain_store.path)
    [best, *_] = tagger.suggest("Your pension is taxed too", title="Tax returns", explain=True)
    assert best.tag == "money" and best.verdict != "no"
    assert "pension" in [mention.text for mention in best.explanation.mentions]
    assert scores(tagger, "An article about frogs")["money"] < 0.2
    assert tagger.suggest("", title="Debugging K8s")[0].tag == "Kubernetes"


def test_three_rejections_halve_the_score_on_a_similar_document_alone(store):
    similar = [
        Document(f"https://zoo.test/{n}", f"The {kind} python", page="A snake swallows its prey")
        for n, kind in enumerate(["Burmese", "reticulated", "ball"])
    ]
    filled_store(store.path, similar, "/zoo.jsonl")
    tagger = Tagger.load(store.path)

    def python():
        snake = scores(tagger, "This snake swallows its prey whole", title="The carpet python")
        return snake["python"], scores(tagger, UNNAMED, title="Python tricks")["python"]

    snake, language = python()
    for document in similar:
        decide_tags(store, document.url, ["python"], "rejected")
    assert python()[0] <= snake / 2 and python()[1] > 0.9 * language
    assert "python" not in scores(tagger, "", url=similar[0].url, title=similar[0].title)
    train_in_process(store.path)
    assert python()[0] <= snake / 2


def test_decisions_take_over(plain_store):
    declare_tags(plain_store, [Topic("outdoors")])
    tagger, text = Tagger.load(plain_store.path), "Compost and mulch make good soil for a tomato"
    assert scores(tagger, text)["outdoors"] < 0.2
    for post in posts(120):
        tags = ["outdoors" if tag == "gardening" else tag for tag in post["tags"]]
        decide_tags(plain_store, post["url"], tags, "accepted")
    assert scores(tagger, text)["outdoors"] > 0.5


def test_a_stored_document_is_scored_alike_in_any_batch_and_by_a_copy(plain_store, tmp_path):
    tagger = Tagger.load(plain_store.path)
    queries = [asked.query for asked in stored_documents(plain_store, untagged=True)][:70]
    together = tagger.suggest_batch(queries, k=3)
    assert together[::9] == [tagger.suggest_batch([query], k=3)[0] for query in queries[::9]]
    tagger.save(tmp_path / "copy")
    for copy in (Tagger.load(tmp_path / "copy"), pickle.loads(pickle.dumps(tagger))):
        assert copy.suggest_batch(queries, k=3) == together


def test_a_private_topic_stays_off_public_documents(plain_store):
    declare_tags(plain_store, [Topic("divorce", private=True)])
    asked = [Query(title="Divorce law", public=public) for public in (False, True)]
    private, public = Tagger.load(plain_store.path).suggest_batch(asked, k=4)
    assert private[0].tag == "divorce" and "divorce" not in [each.tag for each in public]


def test_rules_and_undo_count_at_once(plain_store):
    tagger = Tagger.load(plain_store.path)
    merge_tags(plain_store, ["bread"], "Baking")
    ignore_tags(plain_store, ["telescope"])
    assert list(scores(tagger, "", title="Bread")) == ["Baking", "python"]
    assert [row.tag for row in list_tags(plain_store).rows if row.declared] == ["Baking", "python"]
    undeclare_tags(plain_store, ["BREAD", "python", "telescope"])
    with pytest.raises(NoModelError):
        Tagger.load(plain_store.path)


@pytest.mark.parametrize(
    ("topics", "message"),
    [
        ([Topic("a, b")], "not commas"),
        ([Topic(" ")], "cannot be empty"),
        ([Topic("status/*")], "is a subtree"),
        ([Topic("a", "word " * 300)], "1,000 characters"),
        ([Topic(f"tag {n}") for n in range(500)], "Up to 500"),
    ],
)
def test_a_refusal_declares_nothing(plain_store, topics, message):
    with pytest.raises(UsageError, match=message):
        declare_tags(plain_store, topics)
    assert len(list_tags(plain_store).rows) == len(DECLARED)


def test_the_command_works_before_there_is_any_document(tmp_path):
    graffiti("tags", "add", "C++", "🙂", "--about", "templates", "--store", tmp_path / "s")
    asked = ("suggest", "--text", "Moving to C++20", "--json", "--store", tmp_path / "s")
    assert json_lines(graffiti(*asked).stdout)[0]["tags"][0]["tag"] == "C++"
