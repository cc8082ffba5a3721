import pytest

from graffiti_ray.document import Document
from graffiti_ray.operations.adding import FEW, add, preview
from graffiti_ray.operations.reading import SourceOptions, open_sources
from tests.store.blogs import write_blog
from tests.support.cli import write_jsonl


class Calls(list):
    """Stands where the running system would, and notes what is asked of it."""

    def warm_up(self):
        self.append("warm up")

    def drain(self, progress, *, fetch):
        self.append("fetch" if fetch else "drain")


def asked_of_ray(user, documents, **options):
    add(user.store, open_sources(documents, user.store.path), calls := Calls(), **options)
    return list(dict.fromkeys(calls))


def test_ray_is_needed_only_for_many_texts_or_for_pages(user):
    def texts(name, count):
        return [Document(page=f"{name} {number}") for number in range(count)]

    assert asked_of_ray(user, texts("few", 3)) == []
    assert asked_of_ray(user, texts("more", 3), will_train=True) == ["warm up"]
    assert asked_of_ray(user, texts("many", FEW + 1)) == ["warm up", "drain"]
    assert asked_of_ray(user, texts("many", FEW + 1)) == []
    assert asked_of_ray(user, texts("later", FEW + 1), wait=False) == []
    assert asked_of_ray(user, [Document("https://a.test/")], wait=False) == ["fetch"]


def test_documents_from_memory_are_held_to_the_limits_and_left_as_they_are(user):
    given = [Document(page="Bread", tags=[" baking ", "toread"]), Document()]
    assert user.add(*given) == {"added": 1}
    assert user.documents()[0].tags == ["baking"]
    assert user.said == ["Skipped document 1: has no URL, title or text"]
    assert given[0] == Document(page="Bread", tags=[" baking ", "toread"])


def test_a_preview_shows_what_a_new_store_would_hold(user, tmp_path):
    older = write_jsonl(tmp_path / "a.jsonl", [{"url": "https://a.test", "title": "Old"}])
    newer = write_jsonl(tmp_path / "b.jsonl", [{"url": "http://a.test/?key=1", "title": "New"}] * 2)
    specs = [older, newer, older, write_blog(tmp_path / "blog"), write_blog(tmp_path / "clone")]
    sources = open_sources(list(map(str, specs)), user.store.path, SourceOptions(fetch=False))
    user.add(*specs)
    assert preview(sources) == user.documents()


def test_an_unchanged_record_still_counts_as_read(user, tmp_path):
    line = '{{"url": "https://a.test/{}", "title": "{}", "tags": ["{}"]}}\n'.format
    mine, other = tmp_path / "mine.jsonl", tmp_path / "other.jsonl"
    mine.write_text(line(1, "One", "red") + line(2, "Two", "red"))
    user.add(mine)
    assert user.add(mine) == {"unchanged": 2}

    other.write_text(line(2, "Other", "red"))
    user.add(other)
    mine.write_text(mine.read_text() + line(1, "One", "blue"))
    assert user.add(mine) == {"unchanged": 1, "updated": 1, "repeated": 1}
    assert user.states("https://a.test/1") == {"red": "given", "blue": "given"}
    assert user.find("https://a.test/2").title == "Two"

    mine.write_text(line(1, "One", "blue"))
    user.add(mine)
    assert user.states("https://a.test/1") == {"red": "rejected", "blue": "given"}


@pytest.mark.parametrize("name", ["rye.md", "rye.qmd"])
def test_a_post_that_is_added_alone_is_part_of_its_folder(user, tmp_path, name):
    (blog := tmp_path / "blog").mkdir()
    (blog / name).write_text("---\ntitle: Rye\n---\nA dense loaf.\n")
    export = write_jsonl(blog / "links.jsonl", [{"url": "https://a.test"}])
    user.add(blog)
    user.add(blog / name, export)
    with user.store.documents.reading() as view:
        assert [origin.name for origin in view.sources()] == [str(blog), str(export)]
