import shutil

import pytest

from graffiti_ray.errors import GraffitiError, SourceError
from graffiti_ray.operations.removing import remove
from graffiti_ray.store import recognising
from tests.store.blogs import edit, prose, set_tags, tags_of, write_blog, write_post

ABOUT = "This is the base theme. You can find out more about customising it at its home page."


@pytest.fixture(params=["paths", "urls"])
def blog(request, tmp_path, user):
    """Graffiti has tagged the first post, and the second has had a tag rejected."""
    blog = write_blog(tmp_path / "blog", urls=request.param == "urls")
    user.add(blog)
    user.apply(blog)
    user.review(blog / "1.md", "blue", "rejected")
    return blog


def assert_nothing_wrong_is_learnt(user, folder, first="0.md", second="1.md"):
    assert len(user.documents()) == 6
    assert user.states(folder / first) == {"ours": "written"}
    assert user.states(folder / second) == {"red": "given", "blue": "rejected"}


@pytest.mark.parametrize("how", [shutil.copytree, shutil.move])
def test_a_copy_or_move_is_the_same_posts(user, blog, tmp_path, how):
    other = how(blog, tmp_path / "elsewhere" / "other")
    assert "added" not in user.add(other)
    assert_nothing_wrong_is_learnt(user, other)


def test_a_zip_is_the_same_posts(user, blog, tmp_path):
    assert user.add(shutil.make_archive(tmp_path / "backup", "zip", blog)) == {"unchanged": 6}
    assert_nothing_wrong_is_learnt(user, blog)


def test_a_backup_inside_the_folder_is_the_same_posts(user, blog, tmp_path, new_user):
    shutil.move(shutil.copytree(blog, tmp_path / "backup"), blog)
    user.add(blog)
    assert_nothing_wrong_is_learnt(user, blog / "backup")
    assert new_user(tmp_path / "new").add(blog) == {"added": 6, "repeated": 6}


def test_one_post_that_was_copied_out_is_that_post(user, blog, tmp_path):
    user.add(shutil.copy(blog / "0.md", tmp_path / "draft.md"))
    assert_nothing_wrong_is_learnt(user, blog)


@pytest.mark.parametrize("where", ["in place", "in a clone", "named alone"])
def test_a_post_that_is_renamed_retitled_and_edited_is_that_post(
    user, blog, tmp_path, where, monkeypatch
):
    monkeypatch.setattr(recognising, "LARGE_INDEX", 0)
    folder = shutil.copytree(blog, tmp_path / "clone") if where == "in a clone" else blog
    renamed = [(folder / old).rename(folder / f"new-{old}") for old in ("0.md", "1.md")]
    for path in renamed:
        edit(path, title=path.stem)
    user.add(*renamed if where == "named alone" else [folder])
    assert_nothing_wrong_is_learnt(user, folder, "new-0.md", "new-1.md")


def test_posts_that_swap_or_hand_on_their_names_keep_their_labels(user, blog):
    (blog / "0.md").rename(blog / "tmp")
    (blog / "1.md").rename(blog / "0.md")
    (blog / "tmp").rename(blog / "1.md")
    user.add(blog)
    assert_nothing_wrong_is_learnt(user, blog, "1.md", "0.md")

    (blog / "1.md").rename(blog / "7.md")
    write_post(blog / "1.md", "Another", prose("another"), ["ours"])
    assert user.add(blog)["added"] == 1
    assert user.states(blog / "7.md") == {"ours": "written"}
    assert user.states(blog / "1.md") == {"ours": "given"}


def test_a_new_post_begun_as_a_duplicate_is_its_own_but_teaches_no_written_tag(user, blog):
    edit(shutil.copy(blog / "0.md", blog / "next.md"), title="Next")
    assert user.add(blog)["added"] == 1
    assert user.states(blog / "next.md") == {"ours": "written"}


def test_a_copy_that_is_behind_takes_nothing_away(user, blog, tmp_path):
    old = shutil.copytree(blog, tmp_path / "old", copy_function=shutil.copy)
    write_post(blog / "new.md", "New", prose("new"), ["red"])
    write_post(blog / "3.md", "Rewritten", prose("rewritten"), ["red", "blue"], "private: true\n")
    set_tags(blog / "2.md", ["red", "green"])
    user.add(blog)
    before = user.documents()
    for _ in range(2):
        assert user.add(old) == {"unchanged": 6}
        assert user.documents() == before
    assert user.states(old / "2.md") == {"red": "given", "green": "given", "blue": "rejected"}


def test_an_old_copy_takes_nothing_away_when_the_blog_is_not_there(user, blog, tmp_path):
    old = shutil.copytree(blog, tmp_path / "old")
    set_tags(blog / "2.md", ["red", "green"])
    user.add(blog)
    shutil.rmtree(blog)
    user.add(old)
    assert user.states(old / "2.md") == {"red": "given", "green": "given", "blue": "rejected"}


def test_an_edit_counts_in_whichever_copy_it_is_made(user, blog, tmp_path):
    clone = shutil.copytree(blog, tmp_path / "clone")
    user.add(clone)
    set_tags(clone / "2.md", ["red"])
    edit(clone / "2.md", "the end")
    user.add(clone, blog)
    assert user.states(blog / "2.md") == {"red": "given", "blue": "rejected"}
    assert user.find(blog / "2.md").text.endswith("the end")


def test_a_clone_that_pulls_an_old_edit_overrules_no_later_decision(user, blog, tmp_path):
    clone = shutil.copytree(blog, tmp_path / "clone")
    user.add(clone)
    set_tags(blog / "2.md", ["red", "green"])
    user.add(blog)
    user.review(blog / "2.md", "blue", "accepted")
    user.review(blog / "2.md", "green", "rejected")
    shutil.copy(blog / "2.md", clone)
    user.add(clone)
    assert user.states(blog / "2.md") == {"red": "given", "blue": "accepted", "green": "rejected"}


@pytest.mark.parametrize("first_is_gone", [False, True])
def test_two_blogs_with_the_same_file_names_stay_apart(user, tmp_path, first_is_gone):
    blogs = [write_blog(tmp_path / name, seed=name, urls=True) for name in ("one", "two")]
    for blog in blogs:
        write_post(blog / "hello.md", "Hello world", prose(blog.name), [blog.name])
        if not first_is_gone:
            write_post(blog / "about" / "index.md", "About", ABOUT)
            write_post(blog / "template.md", "Title", "Write here.")
    count = user.add(blogs[0])["added"]
    if first_is_gone:
        shutil.rmtree(blogs[0])
    assert user.add(blogs[1]) == {"added": count}
    assert user.states(blogs[1] / "hello.md") == {"two": "given"}


def test_notes_from_one_template_are_not_taken_for_each_other(user, tmp_path):
    def note(day):
        return write_post(
            tmp_path / "vault" / f"{day}.md", day, f"{prose(0)} {prose(day, 8)}", [day]
        )

    first, *_ = map(note, ("mon", "tue", "wed", "thu"))
    user.add(first.parent)
    first.unlink()
    note("fri")
    assert user.add(first.parent) == {"added": 1, "retired": 1, "unchanged": 3}


def test_two_notes_with_one_url_are_two_documents(user, tmp_path, new_user):
    url = "url: https://a.test/talk\n"
    for name in ("bread", "stars"):
        write_post(tmp_path / "vault" / f"{name}.md", name, prose(name), [name], url)
    assert user.add(tmp_path / "vault") == {"added": 2}
    assert user.add(tmp_path / "vault") == {"unchanged": 2}
    expected = [(prose(name), [name]) for name in ("bread", "stars")]
    assert [(d.text, d.tags) for d in user.documents()] == expected

    other = new_user(tmp_path / "other")
    other.add(*user.documents())
    assert [(d.text, d.tags) for d in other.documents()] == expected


def test_undo_restores_the_files_that_the_run_wrote(user, blog, tmp_path):
    clone = shutil.copytree(blog, tmp_path / "clone")
    user.add(clone)
    user.undo()
    assert (tags_of(blog / "0.md"), tags_of(clone / "0.md")) == ([], ["ours"])


def test_a_store_that_is_copied_with_its_blog_goes_on_with_the_copy(tmp_path, new_user):
    vault = write_blog(tmp_path / "vault")
    user = new_user(vault / ".graffiti")
    user.add(vault)
    user.apply(vault)
    copy = shutil.copytree(vault, tmp_path / "copy")
    (copy / "5.md").unlink()
    set_tags(copy / "1.md", ["red"])

    user = new_user(copy / ".graffiti")
    assert user.add(copy) == {"unchanged": 4, "updated": 1, "retired": 1}
    assert user.states(copy / "0.md") == {"ours": "written"}
    assert user.states(copy / "1.md") == {"red": "given", "blue": "rejected"}
    user.undo()
    assert (tags_of(vault / "0.md"), tags_of(copy / "0.md")) == (["ours"], [])
    assert user.faults() == []


def test_removing_a_folder_removes_its_posts_unless_a_copy_has_them(user, blog, tmp_path):
    clone = shutil.copytree(blog, tmp_path / "clone")
    write_post(clone / "own.md", "Own", prose("own"))
    user.add(clone)
    with pytest.raises(GraffitiError, match="Nothing was removed"):
        remove(user.store, [str(clone), str(tmp_path / "blo")])
    removed = remove(user.store, [str(blog)])
    assert (removed.documents, removed.kept) == (0, 6)
    assert user.find(clone / "0.md").path == str(clone / "0.md")

    shutil.rmtree(clone)
    assert remove(user.store, [str(clone)]).documents == 7
    assert user.documents() == []
    user.add(blog)
    assert user.states(blog / "0.md") == {"ours": "written"}


def test_an_empty_folder_is_refused_and_retires_nothing(user, blog, tmp_path):
    blog.rename(tmp_path / "unmounted")
    blog.mkdir()
    with pytest.raises(SourceError, match="holds no documents"):
        user.add(blog)
    assert len(user.documents()) == 6


def test_a_lone_copy_that_is_rewritten_becomes_a_post_of_its_own(user, blog, tmp_path):
    user.add(draft := shutil.copy(blog / "2.md", tmp_path / "draft.md"))
    before = user.find(blog / "2.md")
    assert user.add(write_post(draft, "Something else", prose("else"), ["green"])) == {"added": 1}
    assert user.find(blog / "2.md") == before


def test_a_few_dated_posts_that_were_copied_among_others_are_those_posts(user, tmp_path):
    for folder in ("blog", "other"):
        write_blog(tmp_path / folder, 8, seed=folder)
        for n in range(3):
            date = f"date: 2024-01-0{n + 1}\n"
            write_post(tmp_path / folder / f"shared{n}.md", f"Shared {n}", prose(n), more=date)
        user.add(tmp_path / folder)
    assert len(user.documents()) == 8 + 8 + 3


def test_a_copy_of_untitled_notes_is_known_although_each_was_edited(user, tmp_path):
    for folder, ending in (("vault", ""), ("copy", " Thanks for reading.")):
        (tmp_path / folder).mkdir()
        for n in range(5):
            (tmp_path / folder / f"{n}.md").write_text(f"---\ntags: [red]\n---\n{prose(n)}{ending}")
        user.add(tmp_path / folder)
    assert len(user.documents()) == 5


def test_an_empty_subfolder_keeps_its_posts_and_is_named(user, tmp_path):
    blog = write_blog(tmp_path / "blog")
    mounted = write_blog(blog / "mounted", seed="other")
    user.add(blog)
    for post in (blog / "1.md", *mounted.iterdir()):
        post.unlink()
    assert user.add(blog) == {"unchanged": 5, "retired": 1}
    assert f"{mounted} is empty" in user.said[-1]
    mounted.rmdir()
    assert user.add(blog) == {"unchanged": 5, "retired": 6}


def test_a_copy_is_known_although_each_post_was_retitled_and_edited(user, tmp_path):
    user.add(blog := write_blog(tmp_path / "blog"))
    for post in shutil.copytree(blog, tmp_path / "copy").iterdir():
        edit(post, "more", title=f"New {post.stem}")
    user.add(tmp_path / "copy")
    assert len(user.documents()) == 6
