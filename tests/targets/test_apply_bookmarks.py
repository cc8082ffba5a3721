import pytest

from graffiti_ray.store.corrections import review
from tests.support.cli import TOPICS
from tests.support.sources import documents

BREAD, STARS = "https://a.test/bread?a=1&copy=2", "https://a.test/stars"


def export(bread="", stars="", other="x,y"):
    return f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><p>
<DT><H3>Things</H3>
<DL><p>
<DT><A HREF="{BREAD}" ICON="data:image/png;base64,AA=="{bread}>Bread</A>
<DD>{TOPICS["baking"]}
<DT><A HREF="javascript:go()">Go</A>
<DT><A HREF="{STARS}"{stars}>Stars</A>
<DD>{TOPICS["astronomy"]}
<DT><A HREF="https://a.test/other" TAGS="{other}">Other</A>
</DL><p>
</DL><p>
""".replace("\n", "\r\n").encode()


TAGGED = export(' TAGS="baking"', ' TAGS="astronomy"')


@pytest.fixture
def original(tmp_path):
    (tmp_path / "bookmarks.html").write_bytes(export())
    return tmp_path / "bookmarks.html"


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "bookmarks-tagged.html"


def test_the_copy_differs_only_in_its_tags_and_undo_deletes_it(user, original, copy):
    user.apply(original)
    assert (original.read_bytes(), copy.read_bytes()) == (export(), TAGGED)
    user.add(copy)
    assert user.states(BREAD) == {"baking": "written"}
    user.undo()
    assert not copy.exists()
    assert user.states(BREAD) == {}


def test_a_second_run_goes_on_with_the_copy_and_its_edits(user, original, copy):
    user.apply(original)
    copy.write_bytes(export(' TAGS="baking"'))
    with user.store.documents.editing() as edit:
        review(edit, edit.find(BREAD), ['"rye" & co'], "accepted")
    user.apply(original)
    assert copy.read_bytes() == export(' TAGS="baking,&quot;rye&quot; &amp; co"')
    assert user.states(STARS) == {"astronomy": "rejected"}


def test_a_tag_deleted_in_the_browser_does_not_return(user, original, copy):
    user.apply(original)
    original.write_bytes(export(' TAGS="baking"'))
    user.apply(original, complete=True)
    assert sorted(path.name for path in copy.parent.iterdir()) == [copy.name, original.name]
    assert user.states(BREAD) == {"baking": "written"}


def test_written_tags_are_not_learnt_whichever_export_is_added_last(user, original, copy):
    user.apply(original)
    for content in (TAGGED, export(), TAGGED):
        original.write_bytes(content)
        user.add(original)
        user.add(copy)
    assert user.states(BREAD) == {"baking": "written"}


def test_tags_that_were_never_imported_reach_the_next_copy(user, original, copy):
    user.apply(original)
    newer = original.with_name("later.html")
    newer.write_bytes(export(other="x,z"))
    user.apply(newer)
    expected = export(' TAGS="baking"', ' TAGS="astronomy"', "x,z")
    assert newer.with_name("later-tagged.html").read_bytes() == expected


def test_no_other_file_is_overwritten(user, original, copy):
    copy.write_text("mine")
    user.apply(original)
    assert copy.read_text() == "mine"
    assert copy.with_name("bookmarks-tagged-2.html").read_bytes() == TAGGED


@pytest.mark.parametrize(("other", "spelled"), [("x y", "slow-food"), ("x", "slow food")])
def test_a_tag_with_a_space_reads_back_as_one(user, original, copy, other, spelled):
    original.write_bytes(export(other=other))
    user.add(original)
    with user.store.documents.editing() as edit:
        review(edit, edit.find(BREAD), ["slow food"], "accepted")
    user.apply(original)
    assert [d.tags for d in documents(copy)] == [[spelled], ["astronomy"], other.split()]


def test_folders_that_were_added_as_tags_are_not_lost(user, original):
    user.add(original, folders_as_tags=True)
    user.apply(original, complete=True)
    assert user.states(BREAD) == {"Things": "given", "baking": "written"}


def test_other_formats_are_pointed_to_export(user, tmp_path):
    (tmp_path / "a.csv").write_text("url,tags\nhttps://a.test,x\n")
    done = user.command("apply", tmp_path / "a.csv", check=False)
    assert done.returncode == 2
    assert "export --suggest" in done.stderr
