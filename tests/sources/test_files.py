"""Files, archives, folders, encodings and limits."""

import gzip
import io
import json
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError, UsageError
from graffiti_ray.settings.sources import SourceSettings
from graffiti_ray.sources.formats import READERS
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from tests.support.sources import documents, hints, items, problems, saved, zipped

TABLE = 'url,title,tags\r\nhttps://a.test,Café crème,"Bücher,cast iron"\r\n'
NETSCAPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
ENTITIES = '<!DOCTYPE r [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda b: zipped(**{"x/a.csv": b})])
def test_encodings_and_archives_give_the_same(tmp_path, encoding, pack):
    (document,) = items(saved(tmp_path / "export", pack(TABLE.encode(encoding))))
    assert (document.title, document.tags) == ("Café crème", ["Bücher", "cast iron"])


def test_a_guessed_encoding_is_announced(tmp_path):
    assert "Not valid UTF-8" in hints(saved(tmp_path / "a.csv", TABLE.encode("cp1252")))
    assert not hints(saved(tmp_path / "a.csv", TABLE))


def test_a_stray_byte_costs_only_its_line(tmp_path):
    broken, kept = items(saved(tmp_path / "a.jsonl", b'{"text": "\xc3"}\n{"text": "\xc3\xa9"}'))
    assert "UTF-8" in broken.cause
    assert kept.page == "é"


def test_the_encoding_can_be_set(tmp_path):
    path = saved(tmp_path / "a.csv", b"title\n\xff a\n\xff b\n" + "é".encode())
    assert documents(path, settings=SourceSettings(encoding="utf-8"))[-1].title == "é"
    with pytest.raises(ValueError, match="no encoding"):
        SourceSettings(encoding="hex")


def test_a_broken_line_is_named_and_the_rest_is_read(tmp_path):
    path = saved(tmp_path / "a.jsonl", '{"text": "a"}\n\n{"text": \n[1]\n{}\n{"title": "\\ud83d"}')
    assert [problem.where for problem in problems(path)] == [f"{path}:{n}" for n in (3, 4, 5)]
    assert documents(path) == [Document(page="a"), Document(title="\ufffd")]


@pytest.mark.parametrize(
    ("typed", "texts"),
    [
        ('oops\n{"text": "a"}\n{"text": "b"}\n', ["a", "b"]),
        ('{"text": "a"}', ["a"]),
        ("[1] A title, name, date", ["[1] A title, name, date"]),
        ("<3 this song", ["<3 this song"]),
    ],
)
def test_stdin_is_recognised(monkeypatch, typed, texts):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    assert documents("-") == [Document(page=text) for text in texts]


def test_limits_cost_only_their_record(tmp_path):
    records = [
        {"text": "a", "tags": [str(n) for n in range(201)]},
        {"text": "b", "tags": ["x" * 201]},
        {"text": "c" * 5000},
        {"text": "d", "tags": ["x" * 200, *map(str, range(199))]},
    ]
    path = saved(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    *refused, kept = items(path, settings=SourceSettings(max_document_bytes=4000))
    names = "max_tags", "max_tag_length", "max_document_bytes"
    assert all(name in problem.cause for name, problem in zip(names, refused, strict=True))
    assert len(kept.tags) == 200


BOMBS = {
    "a.rss": (ENTITIES + '<rss version="2.0"><item><title>&b;</title></item></rss>', "entities"),
    "b.rss": ((ENTITIES + '<rss version="2.0"></rss>').encode("utf-16"), "entities"),
    "a.xml": (ENTITIES + '<posts><post href="http://a.test" tag="&b;"/></posts>', "entities"),
    "b.xml": ("<posts>" + "<a>" * 1000, "nested"),
    "c.rss": ('<rss version="2.0"><item><title>A & B</title>' + "<a>" * 100_000, "nested"),
    "a.atom": ("<feed><entry><content>" + "<div></b>" * 100_000, "nested"),
    "a.json": ("[" * 200_000, "nested"),
    "a.html": (NETSCAPE + "<DT><H3>a</H3><DL>" * 1000, "nested"),
    "a.jsonl.gz": (gzip.compress(b"\n" * 11_000_000), "zip bomb"),
    "a.zip": (zipped(**{"a.csv": b"a" * 11_000_000}), "zip bomb"),
    "b.jsonl.gz": (gzip.compress(b'{"text": "a"}')[:-6], "cut short"),
    "a.xlsx": (zipped(**{"[Content_Types].xml": ""}), "save it as CSV"),
    "a.pdf": ("%PDF-1.7", "no format"),
    "a.epub": (zipped(**{"META-INF/container.xml": "", "a.xhtml": "<p>A</p>"}), "e-book"),
    "b.zip": (zipped(**{"a.png": "\0", "b.jsonl": gzip.compress(b"{}")}), "holds no documents"),
    "a.yaml": ("- url: https://a.test\n  tags: [a]\n", "no format"),
    "library": ("@article{a,\n  title = {Rye}\n}", "no format"),
    "a.txt": ("TY  - JOUR\nTI  - Rye\nER  -\n", "no format"),
    "a.ttl": ('<http://a.test> <http://a.test/p> "Rye" .', "no SKOS concepts"),
    "a.csv": ("", "is empty"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, name):
    content, cause = BOMBS[name]
    with pytest.raises(SourceError, match=cause):
        items(saved(tmp_path / name, content))


@pytest.mark.parametrize("name", ["note", "a.org", "minutes.2024", "links.list"])
def test_prose_and_links_need_no_known_suffix(tmp_path, name):
    assert (
        len(documents(saved(tmp_path / name, "https://a.test" if "list" in name else "Rye"))) == 1
    )


def test_a_zip_of_a_site_is_read_like_the_site(tmp_path):
    post = "---\ntitle: Rye\ntags: [bread]\n---\nA slow loaf."
    files = {"hugo.toml": "", "content/rye.md": post, "themes/t/a.md": post, "content/b.md": "\xff"}
    members = {f"blog/{name}": text.encode("latin-1") for name, text in files.items()}
    archive = saved(tmp_path / "blog.zip", zipped(**members))
    broken, found = (item for item in items(archive) if not getattr(item, "harmless", False))
    assert broken.where == f"{archive}/blog/content/b.md:1"
    assert (found.tags, found.path) == (["bread"], None)
    assert found.packed_path == f"{archive}/blog/content/rye.md"


def test_a_missing_file_and_an_unknown_format_fail_at_once(tmp_path):
    with pytest.raises(SourceError, match="No such file"):
        open_source(str(tmp_path / "a"), ReadOptions())
    with pytest.raises(UsageError, match="netscape"):
        open_source(str(tmp_path), ReadOptions(format="word"))


def names_in(folder):
    return [document.path.removeprefix(f"{folder}/") for document in documents(folder)]


def test_of_a_site_only_the_posts_are_read(tmp_path):
    hugo = "hugo.toml README.md archetypes/a.md public/a.html content/_index.md content/p/index.md"
    jekyll = "_config.yml about.md _site/a.html _posts/2020-01-02-a.md vendor/a.md _data/a.csv"
    for site, names in {"hugo": hugo + " content/p/data.csv", "jekyll": jekyll}.items():
        for name in names.split():
            saved(tmp_path / site / name, TABLE)
    assert names_in(tmp_path) == ["hugo/content/p/index.md", "jekyll/_posts/2020-01-02-a.md"]
    assert names_in(tmp_path / "hugo" / "content") == ["p/index.md"]


def test_a_folder_is_complete_only_if_no_document_was_missed(tmp_path):
    for name, content in {"a.txt": "a", "b.png": "\0" * 9, "c.json": "{}", ".d/e.txt": "e"}.items():
        saved(tmp_path / name, content)

    def complete():
        source = open_source(str(tmp_path), ReadOptions())
        assert sum(isinstance(item, Document) for item in source) == 1
        return source.complete

    assert complete()
    saved(tmp_path / "f.md", "---\ntags: [a\n---\n")
    assert not complete()


def test_an_export_among_the_posts_does_not_stand_in_for_them(tmp_path):
    post = saved(tmp_path / "a.md", "New text")
    saved(tmp_path / "all.jsonl", json.dumps({"text": "Old text", "local_path": str(post)}))
    assert [document.page for document in documents(tmp_path)] == ["New text"]


def test_a_list_of_links_may_have_comments_and_titles(tmp_path):
    path = saved(tmp_path / "a.txt", "# To read\r\nhttps://a.test | Rye | Oats\r\n\r\nwww.b.test")
    assert items(path) == [Document("https://a.test", "Rye | Oats"), Document("https://www.b.test")]


PIECES = [
    *(NETSCAPE, '<DT><A HREF="http://a.test" TAGS="', "<DD>", "<DL>", "</DL>", "&#xD800;", "&"),
    *('<rss version="2.0">', "<item>", "</item>", "<title>", "<link>", "<posts>", "<post ", "/>"),
    *("---\n", "+++\n", "tags: ", "tags = ", "date: ", "url,tags,date\n", "<http://a.test>", "\t"),
    *('{"url":', '{"href":"http://a.test","time":', '"tags":', '"content":', '"\\ud800"', "null"),
    *'[]{}",>\n\r\0a1é',
    "99999999999999999999",
]


@settings(
    derandomize=True, deadline=None, max_examples=600, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([None, *READERS]))
def test_any_file_gives_storable_items_or_a_clear_error(tmp_path, pieces, format):
    try:
        found = items(saved(tmp_path / "file", "".join(pieces)), format=format)
    except SourceError as error:
        assert str(tmp_path) in str(error)
    else:
        assert len(msgpack.decode(msgpack.encode(found))) == len(found)


def test_a_name_that_ends_in_a_full_stop_has_no_suffix(tmp_path):
    (note,) = documents(saved(tmp_path / "Rye, oats etc.", "A slow loaf."))
    assert note.page == "A slow loaf."
