"""The options that a source was added with hold until others are given."""

from graffiti_ray.store.layout import Store
from graffiti_ray.store.remembered_options import remembered
from tests.support.cli import graffiti, json_lines
from tests.support.sources import documents, saved

POST = "---\ntitle: Rye\ntags: [bread]\ncategories: [Food]\n---\nA slow loaf."
FILED = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><p><DT><H3>Food</H3><DL><p><DT><A HREF="https://a.test/rye">Rye</A></DL></DL>"""


def test_the_commands_remember_them_and_say_so(tmp_path):
    saved(tmp_path / "posts" / "home" / "rye.md", POST)
    graffiti("add", "posts", "--tag-field", "categories", "--folders-as-tags", cwd=tmp_path)
    again = graffiti("add", "posts", cwd=tmp_path).stderr
    assert "--tag-field categories, as before" in again
    assert "unchanged 1" in again
    plain = graffiti("add", "posts", "--no-folders-as-tags", "--dry-run", "--json", cwd=tmp_path)
    assert json_lines(plain.stdout)[0]["tags"] == ["Food"]


def test_they_hold_for_a_post_whichever_way_it_is_reached(new_user, tmp_path):
    user, post = new_user(), saved(tmp_path / "posts" / "home" / "rye.md", POST)
    other = saved(tmp_path / "notes" / "oats.md", POST.replace("Rye", "Oats"))
    user.add(tmp_path / "posts", tag_field="categories", folders_as_tags=True)
    for source in (post, post.parent, tmp_path):
        user.add(source)
        assert user.states(post) == {"Food": "given", "home": "given"}
    user.add(post.parent, folders_as_tags=True)
    assert user.states(post) == {"Food": "given", "home": "given"}
    assert user.states(other) == {"bread": "given"}


def test_changing_them_rejects_nothing_and_a_later_deletion_still_counts(new_user, tmp_path):
    user, post = new_user(), saved(tmp_path / "home" / "rye.md", POST)
    user.add(post.parent, tag_field="categories")
    user.add(tmp_path, folders_as_tags=True)
    user.add(tmp_path, tag_field="tags", folders_as_tags=False)
    assert user.states(post) == {"bread": "given"}
    saved(post, POST.replace("[bread]", "[]"))
    user.add(tmp_path)
    assert user.states(post) == {"bread": "rejected"}


def test_an_export_has_its_own(new_user, tmp_path):
    user, export = new_user(), saved(tmp_path / "bookmarks.html", FILED)
    user.add(tmp_path, folders_as_tags=True, tag_field="categories")
    table = saved(tmp_path / "links.csv", "url,tags\nhttps://a.test/oats,oats")
    user.add(table)
    assert user.states("https://a.test/oats") == {"oats": "given"}

    user = new_user()
    user.add(export, folders_as_tags=True)
    user.add(export)
    assert user.states("https://a.test/rye") == {"Food": "given"}


def test_they_move_with_a_blog_that_holds_its_store(new_user, tmp_path):
    user = new_user()
    blog = saved(tmp_path / "blog" / "rye.md", POST).parent
    user.store = Store(user.store.path.rename(blog / ".graffiti"))
    user.add(blog, tag_field="categories")
    del user
    blog = blog.rename(tmp_path / "site")
    assert documents(blog, remembered=remembered(Store(blog / ".graffiti")))[0].tags == ["Food"]
