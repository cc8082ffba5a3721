import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from graffiti_ray.document import Document, Origin
from graffiti_ray.operations.exporting import export
from graffiti_ray.sources.cleaning import distinct_tags, one_line
from graffiti_ray.store.intake import Intake, put_documents
from graffiti_ray.targets.export_formats import WRITERS, Entry
from graffiti_ray.targets.planning import Policy
from tests.support.cli import TOPICS, posts, write_jsonl
from tests.support.sources import documents, items

AWKWARD = "ab É茶🐈 ,;|\"'<>&=+-@#/\\[]"
QUICK = settings(
    derandomize=True,
    deadline=None,
    max_examples=80,
    database=None,
    suppress_health_check=list(HealthCheck),
)
lines = st.text(AWKWARD, max_size=8).map(one_line)
paragraphs = st.text(AWKWARD + "\n", max_size=12).map(str.strip)


@st.composite
def bookmarks(draw, tag_letters=AWKWARD):
    made = []
    for number in range(draw(st.integers(1, 3))):
        tags = distinct_tags(draw(st.lists(st.text(tag_letters, max_size=5), max_size=4)))
        private, written = draw(st.booleans()), draw(st.integers(0, 1))
        extras = {
            "notes": draw(paragraphs),
            "folder": draw(st.lists(lines.filter(bool), max_size=2)),
            "unread": draw(st.booleans()),
            "shared": not private,
            "marks": draw(st.sampled_from([[], ["toread"]])),
        }
        description = draw(paragraphs.filter(bool))
        if extras["notes"] == description:
            del extras["notes"]
        document = Document(
            url=f"https://a.test/{number}?a=1&copy={draw(st.text('é&;,', max_size=3))}",
            title=draw(lines),
            description=description,
            tags=tags[written:],
            date=draw(st.sampled_from([None, "2024-02-29T10:20:30Z"])),
            private=private,
            extras={key: value for key, value in extras.items() if value},
            states=dict.fromkeys(tags[:written], "written"),
        )
        made.append(document)
    return made


@pytest.mark.parametrize("tags", [["<canvas>"], ["[draft]", "[old]"]])
def test_slashes_in_folders_and_brackets_in_tags_survive_csv(tmp_path, tags):
    folder = ["C:\\", "either/or", "\\/"]
    made = Document("https://a.test/", "A", tags=tags, extras={"folder": folder})
    (tmp_path / "export").write_bytes(b"".join(WRITERS["csv"]([Entry(made)])))
    [read] = items(tmp_path / "export")
    assert (read.extras["folder"], read.tags) == (folder, tags)


def exported(user, format="jsonl", policy=None):
    export(user.store, stream := io.BytesIO(), format, policy)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("format", "tag_letters"),
    [("csv", AWKWARD), ("netscape", AWKWARD.replace(",", "")), ("pinboard", "aÉ茶#<\"'&")],
)
@QUICK
@given(data=st.data())
def test_bookmarks_survive_each_format(tmp_path, format, tag_letters, data):
    made = data.draw(bookmarks(tag_letters))
    (tmp_path / "export").write_bytes(b"".join(WRITERS[format](map(Entry, made))))
    assert items(tmp_path / "export") == made


@settings(QUICK, max_examples=30)
@given(made=bookmarks(), page=st.text(), state=st.sampled_from(["accepted", "rejected"]))
def test_json_lines_lose_nothing_from_store_to_store(new_user, tmp_path, made, page, state):
    made[0] = replace(made[0], page=page, path="/blog/a.md", states=made[0].states | {"z": state})
    made.append(Document(title=page, page="No address", date="2020-01-01", tags=["C#"]))
    one, other = new_user(), new_user()
    with one.store.documents.editing() as edit:
        put_documents(edit, Intake(Origin("file", "/a"), edit.next_version()), made)
    (tmp_path / "export").write_bytes(exported(one))
    other.add(tmp_path / "export")
    assert exported(other) == exported(one)
    back = {document.url: document for document in documents(tmp_path / "export")}
    for document in made:
        assert replace(back[document.url], tags=[]) == replace(document, tags=[])


def test_no_cell_is_a_formula():
    document = Document("https://a.test", "=1+1", "\t@x", "-2", ["+a"], extras={"notes": " =A1"})
    content = b"".join(WRITERS["csv"]([Entry(document)])).decode("utf-8-sig")
    row = list(csv.reader(io.StringIO(content)))[1]
    assert row[1:7] == ["'=1+1", "'+a", "", "'\t@x", "'-2", "' =A1"]


def test_a_link_is_public_only_if_its_source_said_so():
    entries = [Entry(Document("https://a.test"))]
    assert b'"shared":"no"' in b"".join(WRITERS["pinboard"](entries))
    assert b'PRIVATE="0"' not in b"".join(WRITERS["netscape"](entries))


@pytest.mark.parametrize("format", WRITERS)
def test_suggestions_never_come_back_as_labels(user, new_user, tmp_path, format):
    url = "https://a.test/bread"
    user.add(write_jsonl(tmp_path / "a.jsonl", [{"url": url, "text": TOPICS["baking"]}]))
    content = exported(user, format, Policy())
    assert any(url.encode() in line and b"baking" in line for line in content.splitlines())
    (tmp_path / "export").write_bytes(content)
    stranger = new_user()
    stranger.add(tmp_path / "export")
    assert set(stranger.states(url).values()) <= {"written"}


def test_exported_suggestions_are_known_when_an_app_returns_them(user, tmp_path):
    record = {"url": "https://a.test/bread", "text": TOPICS["baking"]}
    user.add(write_jsonl(tmp_path / "a.jsonl", [record]))
    user.command("export", "--format", "pinboard", "--suggest", "-o", tmp_path / "out.json")
    user.add(write_jsonl(tmp_path / "b.jsonl", [record | {"tags": ["baking"]}]))
    assert user.states(record["url"]) == {"baking": "written"}


def test_linkding_can_tell_an_archived_bookmark():
    archived = Document("https://a.test", tags=["x"], extras={"archived": True})
    assert b'TAGS="x,linkding:bookmarks.archived"' in b"".join(
        WRITERS["netscape"]([Entry(archived)])
    )


@pytest.mark.parametrize("format", WRITERS)
def test_a_private_documents_tag_is_suggested_for_no_public_one(user, tmp_path, format):
    secret = [post | {"private": "baking" in post["tags"]} for post in posts(240)]
    public = {"url": "https://a.test/bread", "text": TOPICS["baking"]}
    user.add(write_jsonl(tmp_path / "a.jsonl", [*secret, public]))
    [line] = (x for x in exported(user, format, Policy()).splitlines() if b"a.test/bread" in x)
    assert b"baking" not in line


@pytest.mark.parametrize("format", WRITERS)
def test_a_link_with_a_secret_leaves_as_private_in_a_private_file(new_user, tmp_path, format):
    user, url = new_user(), "https://a.test/reset?token=hunter2hunter2hunter2"
    user.add(write_jsonl(tmp_path / "a.jsonl", [{"url": url, "extras": {"shared": True}}]))
    export(user.store, tmp_path / "export", format)
    assert [document.private for document in documents(tmp_path / "export")] == [True]
    assert (tmp_path / "export").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_that_adds_no_tag_writes_nothing_to_the_store(user, format):
    def files():
        found = (path for path in user.store.path.rglob("*") if path.name != "lock.mdb")
        return {path: path.stat().st_mtime_ns for path in found}

    before = files()
    assert exported(user, format, Policy())
    assert files() == before


def test_merges_are_carried_out(new_user, tmp_path):
    user = new_user()
    user.add(write_jsonl(tmp_path / "a.jsonl", [{"text": "x", "tags": ["py", "python"]}]))
    with user.store.documents.editing_book() as book:
        book.merge("py", "python")
    assert b'"tags":["python"]' in exported(user)


def test_the_format_follows_the_name_of_the_file(user, tmp_path):
    user.command("export", "-o", tmp_path / "links.HTML")
    assert (tmp_path / "links.HTML").read_text().startswith("<!DOCTYPE NETSCAPE")
