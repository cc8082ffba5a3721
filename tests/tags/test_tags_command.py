import pytest
from typer.testing import CliRunner

from graffiti_ray.cli.tags import tags as command
from graffiti_ray.document import Document
from graffiti_ray.errors import UsageError
from tests.support.cli import graffiti, json_lines, posts
from tests.support.filled_store import filled_store
from tests.support.stores import train_in_process

URL = "https://a.test/0"
TAGS = [["js", "misc"], ["JavaScript", "js"], ["JavaScript", "recipe"], ["javascript", "recipes"]]


@pytest.fixture
def store(tmp_path):
    documents = [Document(f"https://a.test/{n}", "A page", tags=t) for n, t in enumerate(TAGS)]
    return filled_store(tmp_path, documents)


def tags(store, *arguments):
    typed = map(str, (*arguments, "--store", store.path))
    done = CliRunner().invoke(command, list(typed), catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done


def rows(store, *arguments):
    return json_lines(tags(store, *arguments, "--json").stdout)


def taught(store, url=URL):
    with store.documents.reading() as view:
        return view.book().topics(view.find(url))


def fingerprint(store):
    with store.documents.reading() as view:
        return view.fingerprint()


def test_list_and_duplicates_work_before_any_training(store):
    done = tags(store, "list")
    assert done.stdout.splitlines()[1].split() == ["JavaScript", "3", "-", "0"]
    assert "graffiti train" in done.stderr
    assert [(row["tag"], row["into"], row["reason"]) for row in rows(store, "duplicates")] == [
        ("recipes", "recipe", "plural"),
        ("javascript", "JavaScript", "case"),
    ]


def test_list_tells_a_predictable_tag_from_a_random_one(tmp_path):
    collection = posts(400)
    for number, post in enumerate(collection):
        post["tags"] += ["at random"] * (number * 7919 % 19 < 6)
    documents = [Document(post["url"], page=post["text"], tags=post["tags"]) for post in collection]
    store = filled_store(tmp_path, documents)
    train_in_process(store.path)
    listed = {row["tag"]: row for row in rows(store, "list")}
    assert 0 < listed["baking"]["tested"] <= listed["baking"]["documents"]
    assert listed["baking"]["found"] > 0.9 > 0.2 > listed["at random"]["found"]


@pytest.mark.parametrize("undo", [["JS"], ["js", "javascript"]])
def test_a_merge_holds_for_later_imports_and_is_undone(store, undo):
    merged = {"tag": "js", "into": "JavaScript", "documents": 2, "changed": True}
    assert rows(store, "merge", "JS", "javascript") == [merged]
    assert rows(store, "merge", "js", "javascript") == [merged | {"changed": False}]
    filled_store(store.path, [Document("https://b.test/", tags=["Js"])], "/later.jsonl")
    assert taught(store, "https://b.test/") == ["JavaScript"]
    first = rows(store, "list")[0]
    assert (first["tag"], first["documents"], first["merged"]) == ("JavaScript", 5, ["js"])

    tags(store, "merge", "--undo", *undo)
    assert taught(store) == ["js", "misc"]


def test_ignoring_reaches_the_next_model_and_undo_leaves_no_trace(store):
    before = fingerprint(store)
    assert "“misc” is ignored (1 document)" in tags(store, "ignore", "Misc", "recipes").stdout
    assert taught(store) == ["js"] and fingerprint(store) != before
    assert [row["tag"] for row in rows(store, "list") if row["ignored"]] == ["misc", "recipes"]
    assert [row["reason"] for row in rows(store, "duplicates")] == ["case"]
    done = graffiti("tags", "accept", URL, "misc", "--store", store.path, check=False)
    assert done.returncode == 2 and "is ignored" in done.stderr

    tags(store, "ignore", "--undo", "misc", "recipes")
    assert fingerprint(store) == before


def test_accept_and_reject_are_stored_and_undone(store):
    tags(store, "accept", URL, "JAVASCRIPT", " web  2.0 ")
    assert rows(store, "reject", URL + "?utm_source=mail", "misc") == [
        {"url": URL, "tags": ["js", "JavaScript", "web 2.0"], "rejected": ["misc"]}
    ]
    assert taught(store) == ["js", "JavaScript", "web 2.0"]
    tags(store, "accept", "--undo", URL, "javascript", "web 2.0")
    tags(store, "reject", "--undo", URL, "misc")
    assert taught(store) == ["js", "misc"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("merge", "js"), "the one that stays"),
        (("merge", "misc", "javascript", "js"), "undo that first"),
        (("merge", "misc", "unwanted"), "is ignored"),
        (("accept", URL, "bread,", "rye"), "not commas"),
        (("merge", "--undo", "misc"), "was not merged"),
        (("ignore", "misc", "js"), "was merged into"),
        (("ignore", "--undo", "misc"), "is not ignored"),
        (("ignore", " "), "cannot be empty"),
        (("accept", "https://a.test/missing", "a"), "No stored document"),
        (("accept", URL, "a" * 201), "up to 200 characters"),
        (("accept", URL, *range(200)), "up to 200 tags"),
        (("accept", "--undo", URL, "misc"), "was not accepted"),
    ],
)
def test_a_refusal_changes_nothing(store, arguments, message):
    with store.documents.editing_book() as book:
        book.merge("js", "javascript")
        book.ignored = ["unwanted"]
    before = fingerprint(store)
    with pytest.raises(UsageError, match=message):
        tags(store, *arguments)
    assert fingerprint(store) == before


def test_tags_cannot_steer_the_terminal(tmp_path):
    store = filled_store(tmp_path, [Document(URL, tags=["\x1b[2Jtag", "\x1b[2Jtags"])])
    for arguments in (["list"], ["duplicates"], ["accept", URL, "new"]):
        output = tags(store, *arguments).stdout
        assert "[2Jtag" in output and "\x1b" not in output
