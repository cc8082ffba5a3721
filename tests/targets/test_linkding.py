import pytest

from graffiti_ray.errors import GraffitiError, SourceError
from graffiti_ray.operations import applying
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from tests.support.cli import TOPICS, posts
from tests.support.linkding import TOKEN, FakeLinkding
from tests.support.sources import documents


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setenv("LINKDING_TOKEN", TOKEN)
    with FakeLinkding() as app:
        yield app


def untagged(app, *topics, **fields):
    return [app.add(f"https://a.test/{t}", description=TOPICS[t], **fields) for t in topics]


def patches(app):
    return [path for method, path in app.requests if method == "PATCH"]


def test_the_nightly_job(app, new_user, capsys):
    def night():
        user.add(app.spec)
        user.train()
        user.apply(app.spec, just_added=True)
        return "".join(capsys.readouterr())

    user = new_user()
    for post in posts(150):
        app.add(post["url"], post["title"], post["text"], post["tags"])
    (bread,) = untagged(app, "baking", notes="mine")
    (stars,) = untagged(app, "astronomy", is_archived=True)
    first = night()
    assert (bread["tag_names"], stars["tag_names"]) == (["baking"], ["astronomy"])

    stars["tag_names"] = []
    app.requests.clear()
    second = night()
    assert "tagged 0" in second
    assert len(app.requests) == 7 + 1  # the pages of both lists, once
    assert TOKEN not in first + second
    stored = (path.read_bytes() for path in user.store.path.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in content for content in stored)


def test_all_pages_and_the_archive_are_read(app):
    for number in range(60):
        app.add(f"https://a.test/{number}", is_archived=number % 2 == 0, shared=number == 59)
    found = documents(f"{app.spec}/api/")
    assert len({document.url for document in found}) == 60
    assert [d.url for d in found if not d.private] == ["https://a.test/59"]


def test_a_list_that_shifts_while_it_is_read_retires_nothing(app):
    for number in range(60):
        app.add(f"https://a.test/{number}")

    def delete_the_newest(method, path):
        if "offset=25" in path:
            del app.bookmarks[60]

    app.before = delete_the_newest
    source = open_source(app.spec, ReadOptions())
    list(source)
    assert not source.complete


def test_a_tag_added_meanwhile_survives(user, app):
    (bread,) = untagged(app, "baking")

    def edit(method, path):
        if (method, path) == ("GET", "/api/bookmarks/1/") and not bread["tag_names"]:
            bread["tag_names"] = ["mine"]

    app.before = edit
    user.apply(app.spec)
    assert bread["tag_names"] == ["mine", "baking"]
    user.undo()
    assert bread["tag_names"] == ["mine"]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_failure_midway_is_made_good_by_the_next_run(user, app, moment):
    topics = "baking", "python", "cycling"
    bookmarks = untagged(app, *topics)
    setattr(app, moment, lambda method, path: method == "PATCH" and "/2/" in path and 502)
    with pytest.raises(SourceError, match="502"):
        user.apply(app.spec)
    assert bookmarks[0]["tag_names"] == []
    setattr(app, moment, lambda method, path: None)
    user.add(app.spec)
    user.apply(app.spec, just_added=True)
    user.add(app.spec)
    for bookmark, topic in zip(bookmarks, topics, strict=True):
        assert bookmark["tag_names"] == [topic]
        assert user.states(bookmark["url"]) == {topic: "written"}


def test_a_bookmark_deleted_meanwhile_costs_only_itself(user, app):
    bread, _ = untagged(app, "baking", "python")
    user.add(app.spec)
    del app.bookmarks[2]
    with pytest.raises(SourceError, match="1 document"):
        user.apply(app.spec, just_added=True)
    assert bread["tag_names"] == ["baking"]


def test_linkdings_spelling_of_a_tag_is_not_learnt_nor_written_twice(user, app):
    bookmark = app.add("https://a.test", tags=["x"])
    user.add(app.spec)
    user.decide("https://a.test", ["slow food"])
    user.apply(app.spec)
    user.apply(app.spec)
    assert user.states("https://a.test")["slow-food"] == "written"
    bookmark["tag_names"] = ["x"]
    user.apply(app.spec)
    assert len(patches(app)) == 1


def test_a_written_tag_stays_graffitis_when_the_url_is_edited(user, app):
    (bread,) = untagged(app, "baking")
    user.apply(app.spec)
    bread["url"] = "https://b.test/moved"
    user.add(app.spec)
    assert user.states(bread["url"]) == {"baking": "written"}
    user.undo()
    assert (bread["tag_names"], user.states(bread["url"])) == ([], {})


def test_a_bookmark_whose_url_changed_while_the_prompt_waited_is_left(user, app):
    (bread,) = untagged(app, "baking")
    plan = applying.plan(user.store, [app.spec])
    bread["url"] = "https://a.test/taxes"
    [problem] = applying.carry_out(user.store, plan).problems
    assert ("URL has changed" in problem.cause, bread["tag_names"]) == (True, [])


@pytest.mark.parametrize("just_added", [False, True])
def test_bookmarks_that_differ_in_tracking_parameters_all_get_their_tags(user, app, just_added):
    def twin(source):
        return app.add(f"https://a.test/rye?utm_source={source}", description=TOPICS["baking"])

    def apply():
        user.add(app.spec)
        user.apply(app.spec, just_added=just_added)

    twins = [twin("mail"), twin("feed")]
    apply()
    assert [each["tag_names"] for each in twins] == [["baking"], ["baking"]]
    twins.append(twin("chat"))
    apply()
    assert twins[2]["tag_names"] == ["baking"]
    user.undo()
    user.undo()
    assert [each["tag_names"] for each in twins] == [[], [], []]


def test_tags_of_auto_tagging_rules_are_shown_and_not_learnt(user, app, capsys):
    (bread,) = untagged(app, "baking")
    app.rules["a.test"] = ["auto"]
    user.apply(app.spec)
    assert "rules also gave https://a.test/baking: auto" in capsys.readouterr().err
    user.add(app.spec)
    assert user.states(bread["url"]) == {"baking": "written", "auto": "written"}


@pytest.mark.parametrize(("rules", "left"), [({}, []), ({"a.test": ["auto"]}, ["auto"])])
def test_undo_takes_them_out_unless_the_rule_still_holds(user, app, capsys, rules, left):
    (bread,) = untagged(app, "baking")
    app.rules["a.test"] = ["auto"]
    user.apply(app.spec)
    app.rules = rules
    user.undo()
    assert ("rules put auto back" in capsys.readouterr().err) == bool(left)
    user.add(app.spec)
    assert bread["tag_names"] == left
    assert user.states(bread["url"]) == dict.fromkeys(left, "written")


def test_a_rules_tag_is_not_learnt_after_a_lost_answer(user, app):
    (bread,) = untagged(app, "baking")
    app.rules["a.test"] = ["auto"]
    app.after = lambda method, path: method == "PATCH" and 502
    with pytest.raises(SourceError):
        user.apply(app.spec)
    user.add(app.spec)
    user.apply(app.spec, just_added=True)
    assert user.states(bread["url"]) == {"baking": "written", "auto": "written"}


def test_a_rejected_tag_is_taken_out_or_its_rule_is_named(user, app, capsys):
    one, other = (app.add(f"https://{host}.test/", tags=["x", "wrong"]) for host in "ab")
    app.rules["b.test"] = ["wrong"]
    user.add(app.spec)
    for bookmark in (one, other):
        user.decide(bookmark["url"], ["wrong"], "rejected")
    user.apply(app.spec)
    assert (one["tag_names"], other["tag_names"]) == (["x"], ["x", "wrong"])
    assert "rules put wrong back on https://b.test/" in capsys.readouterr().err
    user.add(app.spec)
    assert user.states(other["url"])["wrong"] == "rejected"
    user.undo()
    assert one["tag_names"] == ["x", "wrong"]


def test_a_rejected_tag_is_found_in_linkdings_spelling(user, app):
    bookmark = app.add("https://a.test", tags=["x"])
    user.add(app.spec)
    for state, tags in (("accepted", ["x", "slow-food"]), ("rejected", ["x"])):
        user.decide("https://a.test", ["slow food"], state)
        user.apply(app.spec)
        assert bookmark["tag_names"] == tags


def test_merges_reach_the_app(user, app):
    bookmark = app.add("https://a.test", tags=["py", "web"])
    with user.store.documents.editing_book() as book:
        book.merge("py", "python")
    user.apply(app.spec, merges=True)
    assert bookmark["tag_names"] == ["web", "python"]


def test_a_redirect_is_not_followed_with_the_token(app):
    app.before = lambda method, path: 302
    with pytest.raises(SourceError, match="redirects"):
        documents(app.spec)
    assert len(app.requests) == 1


def test_the_token_can_be_in_a_file(app, monkeypatch, tmp_path):
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    monkeypatch.delenv("LINKDING_TOKEN")
    monkeypatch.setenv("LINKDING_TOKEN_FILE", str(tmp_path / "token"))
    app.add("https://a.test")
    assert len(documents(app.spec)) == 1


@pytest.mark.parametrize(
    ("token", "query"), [("", ""), ("hunter2", ""), ("hunter2\nX: y", ""), (TOKEN, "/?t=hunter2")]
)
def test_a_bad_token_is_explained_and_not_shown(app, monkeypatch, token, query):
    monkeypatch.setenv("LINKDING_TOKEN", token)
    with pytest.raises(GraffitiError, match="LINKDING_TOKEN") as raised:
        documents(app.spec + query)
    assert "hunter2" not in str(raised.value)
