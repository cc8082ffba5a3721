import random

import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from graffiti_ray.operations.topics import adopt_topics, discover_topics
from tests.support.cli import graffiti, json_lines
from tests.support.filled_store import filled_store

SUBJECTS = ["Node.js", "NodeJS", "Node", "sourdough", "Kubernetes", "machine learning", "tomatoes"]
TITLES = [
    "Introducing {} in October",
    "A guide to {}",
    "What I wish I had known about {}",
    "{}: tips for Tuesday",
    "Why {} is not for everyone",
]


def bookmarks(subjects, count=70, **fields):
    rng = random.Random(count)
    return [
        Document(
            f"https://news.test/{subjects[0]}/{n}",
            rng.choice(TITLES).format(subjects[n % len(subjects)]) + " - Daily Bugle",
            **fields,
        )
        for n in range(count)
    ]


def discovered(store, count=30):
    return {topic.tag: topic for topic in discover_topics(store, count).topics}


def test_topics_have_their_variants_folded_and_no_filler(tmp_path):
    topics = discovered(filled_store(tmp_path, bookmarks(SUBJECTS)))
    [node] = [topic for tag, topic in topics.items() if tag.startswith("node")]
    assert {node.tag, *node.variants} == {"node", "nodejs", "node.js"} and node.documents == 30
    assert set(topics) == {node.tag, "sourdough", "kubernetes", "machine learning", "tomatoes"}
    assert all("sourdough" in title for title in topics["sourdough"].examples)


def test_the_order_of_arrival_changes_nothing(tmp_path):
    documents = bookmarks(SUBJECTS)
    one, other = (filled_store(tmp_path / str(step), documents[::step]) for step in (1, -1))
    assert list(discovered(one, 4)) == list(discovered(other, 4))


def test_it_proposes_what_the_tags_leave_uncovered_in_their_style(tmp_path):
    tagged = bookmarks(["Django", "Flask"], 20, tags=["web-frameworks", "tomato"])
    store = filled_store(tmp_path, tagged + bookmarks(SUBJECTS[3:]))
    assert set(discovered(store)) == {"sourdough", "kubernetes", "machine-learning"}
    adopt_topics(store, [discovered(store)["sourdough"]])
    assert set(discovered(store)) == {"kubernetes", "machine-learning"}


def test_a_word_of_a_few_tagged_documents_is_no_topic(tmp_path):
    documents = [
        Document(f"https://a.test/{n}", f"{subject} {n}", tags=[f"tag{n}"])
        for n, subject in enumerate(SUBJECTS * 4)
    ]
    assert discovered(filled_store(tmp_path, documents)) == {}


def test_a_topic_of_private_documents_alone_is_marked(tmp_path):
    private = bookmarks(["divorce", "sourdough"], 12, private=True)
    topics = discovered(filled_store(tmp_path, bookmarks(SUBJECTS) + private))
    assert [tag for tag, topic in topics.items() if topic.private] == ["divorce"]


def test_a_public_abbreviation_does_not_make_a_private_name_public(tmp_path):
    private = bookmarks(["multiple sclerosis"], 25, private=True)
    topics = discovered(filled_store(tmp_path, bookmarks([*SUBJECTS, "MS"], 24) + private))
    assert "multiple sclerosis" not in topics or topics["multiple sclerosis"].private
    assert {"ms", "multiple sclerosis"} & topics.keys()


def test_chinese_topics(tmp_path):
    titles = [
        f"{verb}{noun}的方法"
        for noun in ("算法", "数据库", "浏览器")
        for verb in ("介绍", "使用", "更新")
    ]
    documents = [Document(f"https://a.test/{n}", title) for n, title in enumerate(titles)]
    assert {"算法", "数据库", "浏览器"} <= set(discovered(filled_store(tmp_path, documents)))


@pytest.mark.parametrize("titles", [["one"], ["", "!!!"], ["the", "the", "the"], ["rye"] * 9])
def test_a_collection_with_nothing_to_sort_has_no_topics(tmp_path, titles):
    documents = [Document(f"https://a.test/{n}", title) for n, title in enumerate(titles)]
    assert discovered(filled_store(tmp_path, documents)) == {}


def test_the_command_prints_and_adopts(tmp_path):
    store = filled_store(tmp_path, bookmarks(SUBJECTS))
    with pytest.raises(UsageError, match="1 to 200"):
        discover_topics(store, 0)
    done = graffiti("tags", "discover", "-n", 3, "--adopt", "--json", "--store", tmp_path)
    rows = json_lines(done.stdout)
    assert len(rows) == 3 and {"tag", "documents", "variants", "examples"} <= rows[0].keys()
    with store.documents.reading() as view:
        assert set(view.book().declared) == {row["tag"] for row in rows}
        assert view.tag_uses() == {}
