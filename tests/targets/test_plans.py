"""A plan is shown first and carried out later, wholly or in part."""

import re

import pytest

from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.models.topic import Topic
from graffiti_ray.operations import applying, undoing
from graffiti_ray.operations.applying import WritableSource
from graffiti_ray.operations.topics import declare_tags
from graffiti_ray.targets.markdown import MarkdownFiles
from tests.support.cli import TOPICS, json_lines
from tests.support.sources import documents, saved

LINKS = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><p><DT><A HREF="https://a.test/stars">{TOPICS["astronomy"]}</A></DL>"""


def post(path, topic, matter=""):
    return saved(path, f"---\ntitle: {path.stem}\n{matter}---\n\n{TOPICS[topic]} {path.stem}\n")


def tags_in(*paths):
    return [documents(path)[0].tags for path in paths]


@pytest.fixture
def blog(tmp_path):
    return post(tmp_path / "blog/rye.md", "baking"), post(tmp_path / "blog/gears.md", "cycling")


def test_several_targets_are_one_run(user, tmp_path, blog):
    links, copy = saved(tmp_path / "links.html", LINKS), tmp_path / "links-tagged.html"
    other = post(tmp_path / "notes/pip.md", "python")
    plan = user.plan(blog[0], links, blog[0].parent, other, links)
    outcome = applying.carry_out(user.store, plan)
    assert (outcome.run, outcome.done, outcome.problems) == (1, 4, [])
    assert tags_in(*blog, other, copy) == [["baking"], ["cycling"], ["python"], ["astronomy"]]
    assert [(row.run, row.documents) for row in undoing.history(user.store)] == [(1, 3), (1, 1)]
    user.undo()
    assert (tags_in(*blog, other), copy.exists()) == ([[], [], []], False)


def test_a_plan_tells_reviewed_tags_from_suggestions(user, blog):
    user.add(blog[0].parent)
    user.decide(blog[0], ["rye"])
    plan = user.plan(blog[0].parent, complete=True)
    change = next(change for change in plan.changes if change.place == str(blog[0]))
    assert (list(change.added), list(change.unreviewed)) == (["rye", "baking"], ["baking"])
    assert change.unreviewed["baking"] > 0.5
    assert plan.reviewed().digest == user.plan(blog[0].parent, accepted_only=True).digest
    applying.carry_out(user.store, plan.reviewed())
    assert tags_in(*blog) == [["rye"], []]


def test_a_chosen_part_is_carried_out_and_then_the_rest(user, blog):
    plan = user.plan(blog[0].parent)
    applying.carry_out(user.store, plan.only([str(blog[1])]))
    assert tags_in(*blog) == [[], ["cycling"]]
    applying.carry_out(user.store, plan.only([str(blog[0])]))
    assert [user.states(path) for path in blog] == [{"baking": "written"}, {"cycling": "written"}]


@pytest.mark.parametrize("content", ["", "---\ntitle: Taxes\n---\nDue in April."])
def test_a_file_that_changed_while_the_prompt_waited_is_named_and_left(user, blog, content):
    plan = user.plan(blog[0].parent)
    blog[0].write_text(content)
    outcome = applying.carry_out(user.store, plan)
    assert [problem.where for problem in outcome.problems] == [str(blog[0])]
    assert (blog[0].read_text(), tags_in(blog[1])) == (content, [["cycling"]])
    assert user.states(blog[0]) == {}


def test_a_tag_that_was_rejected_while_the_diff_waited_is_not_written(user, blog):
    user.add(blog[0].parent)
    plan = user.plan(blog[0].parent)
    assert user.plan(blog[0].parent).digest == plan.digest
    user.decide(blog[0], ["baking"], "rejected")
    assert user.plan(blog[0].parent).digest != plan.digest
    assert len(applying.carry_out(user.store, plan).problems) == 1
    assert tags_in(*blog) == [[], ["cycling"]]


def test_a_plan_that_is_carried_out_twice_changes_nothing_more(user, blog):
    plan = user.plan(blog[0].parent)
    assert [applying.carry_out(user.store, plan).done for _ in range(2)] == [2, 0]
    user.add(blog[0].parent)
    assert user.states(blog[0]) == {"baking": "written"}
    user.undo()
    assert tags_in(*blog) == [[], []]


def test_an_interrupted_batch_loses_no_tag_and_rejects_none(user, tmp_path, monkeypatch):
    made = [post(tmp_path / f"p{number}.md", "baking") for number in range(5)]
    write = MarkdownFiles.write

    def interrupted(self, changes):
        if changes[0].place == str(made[2]):
            raise KeyboardInterrupt
        write(self, changes)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(MarkdownFiles, "write", interrupted)
        user.apply(tmp_path)
    user.add(tmp_path)
    user.apply(tmp_path)
    assert [user.states(path) for path in made] == [{"baking": "written"}] * 5
    assert tags_in(*made) == [["baking"]] * 5


def test_a_rejected_tag_is_taken_out_and_undo_restores_the_bytes(user, tmp_path, capsys):
    rye = post(tmp_path / "rye.md", "baking", "tags:\n- baking\n- wrong\n")
    original = rye.read_bytes()
    user.add(tmp_path)
    user.decide(rye, ["Wrong"], "rejected")
    user.apply(tmp_path)
    assert "  - wrong\n" in capsys.readouterr().out
    assert tags_in(rye) == [["baking"]]
    user.undo()
    user.add(tmp_path)
    assert rye.read_bytes() == original
    assert user.states(rye) == {"baking": "given", "wrong": "rejected"}


def test_a_rejection_from_before_the_upgrade_removes_nothing(user, tmp_path):
    rye = post(tmp_path / "rye.md", "baking", "tags: [baking, old, new]\n")
    user.add(tmp_path)
    user.decide(rye, ["old"], "rejected")
    with user.store.documents.editing() as edit:
        edit.set_value("upgraded at", edit.next_version())
    user.decide(rye, ["new"], "rejected")
    user.apply(tmp_path)
    assert tags_in(rye) == [["baking", "old"]]


def test_a_tag_that_was_typed_in_after_its_rejection_stays(user, tmp_path):
    rye = post(tmp_path / "rye.md", "baking")
    user.add(tmp_path)
    user.decide(rye, ["baking"], "rejected")
    post(rye, "baking", "tags: [baking]\n")
    assert user.plan(tmp_path).changes == []


def test_undo_restores_the_files_that_were_written_and_not_a_clone(user, tmp_path):
    rye = post(tmp_path / "blog/rye.md", "baking", "url: /rye/\n")
    user.apply(rye.parent)
    clone = saved(tmp_path / "clone/rye.md", rye.read_text())
    user.add(clone.parent)
    user.undo()
    assert tags_in(rye, clone) == [[], ["baking"]]


def test_undo_follows_a_blog_that_has_moved(user, tmp_path, blog):
    user.apply(blog[0].parent)
    site = blog[0].parent.rename(tmp_path / "site")
    user.add(site)
    user.undo()
    assert tags_in(site / "rye.md", site / "gears.md") == [[], []]


def test_declared_tags_count_as_the_users_own(user, tmp_path):
    note = saved(tmp_path / "a.md", "---\ntitle: Origami\n---\nOrigami cranes. More origami.")
    declare_tags(user.store, [Topic("origami")])
    user.train()
    user.apply(note, min_score=0.2)
    assert tags_in(note) == [["origami"]]


def test_of_many_named_files_one_that_is_no_post_costs_only_itself(user, tmp_path, blog):
    (broken := tmp_path / "blog/broken.md").write_bytes(b"caf\xe9")
    readme = saved(tmp_path / "blog/README.md", TOPICS["python"])
    plan = user.plan(broken, readme, blog[0])
    assert ([change.place for change in plan.changes], len(plan.skipped)) == ([str(blog[0])], 2)
    with pytest.raises(SourceError, match="UTF-8"):
        user.plan(broken)


def test_only_sources_of_the_store_are_offered(user, tmp_path, blog):
    links, gone = (saved(tmp_path / name, LINKS) for name in ("links.html", "gone.html"))
    for source in (blog[0].parent, blog[0], links, gone):
        user.add(source)
    gone.unlink()
    user.apply(links)
    user.add(tmp_path / "links-tagged.html")
    assert set(applying.writable_sources(user.store)) == {
        WritableSource(str(blog[0].parent), "markdown"),
        WritableSource(str(links), "netscape"),
    }


def test_a_web_address_is_refused_without_being_repeated(user):
    with pytest.raises(UsageError) as raised:
        user.plan("https://me:hunter2@a.test/")
    assert "hunter2" not in str(raised.value)


def test_check_exits_with_1_only_while_there_is_something_to_write(user, blog):
    first = user.command("apply", *blog, "--check", "--json", check=False)
    assert (first.returncode, tags_in(*blog)) == (1, [[], []])
    assert [list(line["scores"]) for line in json_lines(first.stdout)] == [["baking"], ["cycling"]]
    assert user.command("apply", *blog, "--check", "--accepted-only").stdout == ""
    assert re.search(r"\+ baking  [01]\.\d\d\n", user.command("apply", *blog, "--yes").stdout)
    assert user.command("apply", *blog, "--check").stdout == ""
