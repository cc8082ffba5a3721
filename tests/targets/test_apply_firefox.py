import json

import pytest
from lz4 import block

from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.operations import applying
from tests.support import firefox
from tests.support.cli import TOPICS, posts
from tests.support.sources import documents

BREAD, STARS, OLD = "https://a.test/bread", "https://a.test/stars", "https://a.test/old"


def mark(url, title, **fields):
    return {"type": "text/x-moz-place", "uri": url, "title": title} | fields


def folder(title, *children, **fields):
    numbered = [child | {"index": index} for index, child in enumerate(children)]
    return {"type": "text/x-moz-place-container", "title": title, "children": numbered} | fields


def backup(*other, menu=(), more_roots=()):
    return folder(
        "",
        folder("menu", *menu, root="bookmarksMenuFolder", guid="menu________"),
        folder("unfiled", *other, root="unfiledBookmarksFolder", guid="unfiled_____"),
        *more_roots,
        root="placesRoot",
        guid="root________",
    )


def loose(bread=None, stars=None, old="x,wrong"):
    def tags(value):
        return {"tags": value} if value else {}

    return (
        mark(BREAD, TOPICS["baking"], keyword="b", **tags(bread)),
        {"type": "text/x-moz-place-separator"},
        mark("javascript:go()", "Go"),
        mark(STARS, TOPICS["astronomy"], **tags(stars)),
        mark(OLD, "Old é", **tags(old)),
    )


def filed():
    by_topic = {"baking": [], "astronomy": [], "cycling": []}
    for post in posts(200):
        if len(post["tags"]) == 1 and post["tags"][0] in by_topic:
            by_topic[post["tags"][0]].append(mark(post["url"], post["text"][:80]))
    return [folder(f"My {topic}", *marks) for topic, marks in by_topic.items()]


def saved(path, tree):
    path.write_text(json.dumps(tree))
    return path


def test_the_copy_differs_only_in_its_tags(user, tmp_path):
    original, copy = saved(tmp_path / "b.json", backup(*loose())), tmp_path / "b-tagged.json"
    user.add(original)
    user.decide(OLD, ["wrong"], "rejected")
    user.apply(original)
    assert json.loads(copy.read_bytes()) == backup(*loose("baking", "astronomy", "x"))
    assert json.loads(original.read_bytes()) == backup(*loose())
    user.add(copy)
    assert user.states(BREAD) == {"baking": "written"}
    user.undo()
    assert not copy.exists()


def test_moves_go_on_in_the_same_copy_and_are_undone_alone(user, tmp_path):
    original = saved(tmp_path / "b.json", backup(*loose(), menu=filed()))
    copy = tmp_path / "b-tagged.json"
    user.apply(original)
    tagged = copy.read_bytes()
    user.apply(original, refile=True)
    folders = {document.url: document.extras.get("folder") for document in documents(copy)}
    assert [folders[url] for url in (BREAD, STARS, OLD)] == [["My baking"], ["My astronomy"], None]
    user.undo()
    assert copy.read_bytes() == tagged


def test_an_old_backup_loses_a_rejected_tag_from_its_tag_folder(user, tmp_path):
    tags = folder("Tags", folder("x", mark(OLD, "")), folder("y", mark(OLD, "")), root="tagsFolder")
    original = saved(tmp_path / "b.json", backup(mark(OLD, "Old"), more_roots=[tags]))
    user.add(original)
    user.decide(OLD, ["y"], "rejected")
    user.apply(original)
    assert [document.tags for document in documents(tmp_path / "b-tagged.json")] == [["x"]]


def test_half_a_character_in_a_title_stays_as_it_was(user, tmp_path):
    user.apply(saved(tmp_path / "b.json", backup(mark(BREAD, TOPICS["baking"] + " \ud83d"))))
    assert b'starter \\ud83d"' in (tmp_path / "b-tagged.json").read_bytes()


@pytest.mark.parametrize("damage", [lambda b: b[:-20], lambda b: b[:8] + b"\xff" * 4 + b[12:]])
def test_a_damaged_compressed_backup_is_refused(user, tmp_path, damage):
    packed = b"mozLz40\0" + block.compress(json.dumps(backup(*loose())).encode())
    (tmp_path / "b.jsonlz4").write_bytes(damage(packed))
    with pytest.raises(SourceError, match=r"cut short|max_file_bytes"):
        user.apply(tmp_path / "b.jsonlz4")


def test_the_copy_needs_a_name_that_firefox_restores(user, tmp_path):
    original = saved(tmp_path / "b.json", backup(*loose()))
    with pytest.raises(UsageError, match=r"\.json"):
        applying.plan(user.store, [str(original)], output=tmp_path / "b.html")


@pytest.mark.skipif(not firefox.PROGRAM, reason="needs Firefox")
def test_in_real_firefox_restoring_doubles_nothing_and_importing_html_does(user, tmp_path):
    def seen(path):
        return sorted((d.url, d.title, d.tags, d.extras) for d in documents(path))

    (tmp_path / "profile").mkdir()
    with firefox.Firefox(tmp_path / "profile") as browser:
        browser.restore(saved(tmp_path / "start.json", backup(*loose(), menu=filed())))
        before = seen(browser.back_up(tmp_path / "before.json"))
        original = browser.back_up(tmp_path / "b.jsonlz4")
        user.add(original)
        user.decide(OLD, ["wrong"], "rejected")
        user.decide(OLD, ["slow food"])
        user.apply(original)
        user.apply(original, refile=True)
        browser.restore(tmp_path / "b-tagged.json")
        after = seen(browser.back_up(tmp_path / "after.json"))
        assert len(after) == len(before)
        assert [row for row in after if row not in before] == [
            (BREAD, TOPICS["baking"], ["baking"], {"folder": ["My baking"], "keyword": "b"}),
            (OLD, "Old é", ["slow food", "x"], {}),
            (STARS, TOPICS["astronomy"], ["astronomy"], {"folder": ["My astronomy"]}),
        ]
        assert b"javascript:go()" in (tmp_path / "after.json").read_bytes()

        link = f'<DT><A HREF="{OLD}" TAGS="new">Old</A>'
        html = tmp_path / "b.html"
        html.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{link}\n</DL><p>\n")
        browser.import_html(html)
        imported = seen(browser.back_up(tmp_path / "imported.json"))
        assert [row[2] for row in imported if row[0] == OLD] == [["new", "slow food", "x"]] * 2
