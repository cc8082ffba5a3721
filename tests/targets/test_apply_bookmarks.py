import pytest

from graffiti_ray.errors import SourceError
from graffiti_ray.operations import applying
from graffiti_ray.targets.plans import diff_entry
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
    user.decide(BREAD, ['"rye" & co'])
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


def test_they_still_arrive_after_a_run_that_wrote_only_some(user, original):
    user.apply(original)
    newer = original.with_name("later.html")
    newer.write_bytes(export(other="x,z"))
    user.decide(BREAD, ["baking"])
    user.apply(newer, accepted_only=True)
    copy = newer.with_name("later-tagged.html")
    assert copy.read_bytes() == export(' TAGS="baking"', other="x,z")
    user.apply(newer)
    assert copy.read_bytes() == export(' TAGS="baking"', ' TAGS="astronomy"', "x,z")


def test_no_other_file_is_overwritten(user, original, copy):
    copy.write_text("mine")
    user.apply(original)
    assert copy.read_text() == "mine"
    assert copy.with_name("bookmarks-tagged-2.html").read_bytes() == TAGGED


@pytest.mark.parametrize(("other", "spelled"), [("#x #y", "slow-food"), ("x", "slow food")])
def test_a_tag_with_a_space_reads_back_as_one(user, original, copy, other, spelled):
    original.write_bytes(export(other=other))
    user.add(original)
    user.decide(BREAD, ["slow food"])
    user.apply(original)
    assert [d.tags for d in documents(copy)] == [[spelled], ["astronomy"], other.split()]


def test_folders_that_were_added_as_tags_are_not_lost(user, original):
    user.add(original, folders_as_tags=True)
    user.apply(original, complete=True)
    assert user.states(BREAD) == {"Things": "given", "baking": "written"}


def test_a_rejected_tag_leaves_the_copy_and_undo_brings_it_back(user, original, copy):
    user.apply(original)
    user.decide(BREAD, ["baking"], "rejected")
    user.decide("https://a.test/other", ["y"], "rejected")
    user.apply(original)
    assert copy.read_bytes() == export("", ' TAGS="astronomy"', "x")
    user.undo()
    assert copy.read_bytes() == TAGGED
    user.add(copy)
    assert user.states(BREAD) == {"baking": "rejected"}
    assert user.states("https://a.test/other") == {"x": "given", "y": "rejected"}


def test_the_copy_itself_can_be_named(user, original, copy):
    user.apply(original)
    user.decide(BREAD, ["rye"])
    user.apply(copy)
    assert copy.read_bytes() == export(' TAGS="baking,rye"', ' TAGS="astronomy"')


@pytest.mark.parametrize("touched", ["bookmarks.html", "bookmarks-tagged.html"])
def test_a_file_that_changed_while_the_prompt_waited_is_left(user, original, copy, touched):
    plan = applying.plan(user.store, [str(original)])
    original.with_name(touched).write_bytes(newer := export(other="z"))
    outcome = applying.carry_out(user.store, plan)
    assert (outcome.done, user.states(BREAD)) == (0, {})
    assert touched in outcome.problems[0].cause
    assert not copy.exists() or copy.read_bytes() == newer


def test_nothing_is_written_in_a_guessed_encoding(user, original, copy):
    original.write_bytes(export(other="bäckerei,crème brûlée").decode().encode("cp1252"))
    with pytest.raises(SourceError, match="UTF-8"):
        user.apply(original)
    assert not copy.exists()


def test_a_declared_encoding_is_kept(user, original, copy):
    def encoded(content):
        meta = '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=windows-1252"><DL>'
        return content.decode().replace("<DL>", meta, 1).encode("cp1252")

    original.write_bytes(encoded(export(other="bäckerei,y")))
    user.add(original)
    user.decide(BREAD, ["é茶"])
    user.apply(original, accepted_only=True)
    assert copy.read_bytes() == encoded(export(' TAGS="é&#33590;"', other="bäckerei,y"))


def test_no_diff_or_message_shows_a_secret(user, original, capsys):
    url = b"https://me:hunter2@a.test/stars?token=hunter2hunter2hunter2"
    original.write_bytes(export().replace(STARS.encode(), url))
    assert "hunter2" not in str(list(map(diff_entry, user.plan(original).changes)))
    user.apply(original)
    user.undo()
    printed = "".join(capsys.readouterr())
    assert "+ astronomy" in printed
    assert "hunter2" not in printed


def test_the_next_step_says_what_importing_does(user, original, capsys):
    user.apply(original)
    assert "adds every bookmark a second time" in capsys.readouterr().err


def test_other_formats_are_pointed_to_export(user, tmp_path):
    (tmp_path / "a.csv").write_text("url,tags\nhttps://a.test,x\n")
    done = user.command("apply", tmp_path / "a.csv", check=False)
    assert done.returncode == 2
    assert "export --suggest" in done.stderr
