"""Stray bytes, half-written files and markup that would take hours to parse."""

import gzip
import json

import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.feeds import parse_feed
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.opml import feed_urls
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from tests.support.sources import documents, items, problems, saved, zipped

TAGS = {"https://a.test/1": ["bäckerei", "postgres"], "https://a.test/2": ["käse", "postgres"]}


def each(template, separator=","):
    return "".join(template.format(url, separator.join(tags)) for url, tags in TAGS.items())


RECORDS = [{"url": url, "title": "Title", "tags": tags} for url, tags in TAGS.items()]
CATEGORIES = "</category><category>"
FILES = {
    "a.html": '<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<META charset="UTF-8">\n<DL><p>\n'
    + each('<DT><A HREF="{}" TAGS="{}" PRIVATE="1">Title</A>\n<DD>Words\n')
    + "</DL>",
    "pocket.html": "<title>Pocket Export</title>\n<ul>\n"
    + each('<li><a href="{}" time_added="1" tags="{}">Title</a></li>\n')
    + "</ul>",
    "quoted.csv": "url,title,tags\n" + each('{},Title,"{}"\n'),
    "middle.csv": "url,tags,title\n" + each("{},{},Title\n", "|"),
    "a.json": json.dumps(RECORDS, ensure_ascii=False, indent=1),
    "a.jsonl": "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS),
    "a.xml": "<posts>\n"
    + each('<post href="{}" description="Title" tag="{}"/>\n', " ")
    + "</posts>",
    "a.rss": '<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0"><channel>\n'
    + each("<item><title>Title</title><link>{}</link><category>{}</category></item>\n", CATEGORIES)
    + "</channel></rss>",
    "wordpress.xml": '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>\n'
    + each(
        '<item><title>Title</title><link>{}</link><category domain="tag">{}</category></item>\n',
        '</category><category domain="tag">',
    )
    + "</channel></rss>",
}


def read_until_fault(path):
    source, found = open_source(str(path), ReadOptions()), []
    try:
        found.extend(item for item in source if isinstance(item, Document))
    except SourceError as error:
        assert not source.sound
        return found, str(error)
    assert source.sound
    return found, None


@pytest.mark.parametrize("name", FILES)
def test_a_whole_file_needs_no_final_line_break(tmp_path, name):
    found = items(saved(tmp_path / name, FILES[name].rstrip()))
    assert {document.url: document.tags for document in found} == TAGS


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_anywhere_gives_only_whole_records(tmp_path, name):
    content = FILES[name].rstrip().encode()
    for size in range(content.index(b"https://"), len(content)):
        found, fault = read_until_fault(saved(tmp_path / name, content[:size]))
        whole = [document for document in found if not document.may_be_cut]
        assert all(document.tags == TAGS[document.url] for document in whole), size
        assert all(set(document.tags) <= {*TAGS[document.url]} for document in found), size
        # Only a format with no end mark can pass for a shorter file.
        assert fault or name.endswith((".csv", ".jsonl")), size


@pytest.mark.parametrize(
    ("last_row", "sign"),
    [("B,db|postg", "the start of “postgres”"), ("B,<db><postg", "not closed"), ("B", "lacks")],
)
def test_a_table_that_is_cut_in_its_last_row(tmp_path, last_row, sign):
    found, fault = read_until_fault(
        saved(tmp_path / "a.csv", f"title,tags\nA,postgres\n{last_row}")
    )
    assert [document.title for document in found] == ["A"]
    assert "a.csv:3 seems cut short" in fault and sign in fault


def test_a_last_row_that_nothing_shows_to_be_whole_says_so(tmp_path):
    path = saved(tmp_path / "a.csv", "title,tags\nA,rye\nB,postg")
    assert [document.may_be_cut for document in documents(path)] == [False, True]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", b"Rye\t<http://v.test/1>\nOats\t<http://v.test/1> <http://v.te"),
        ("a.html", b'<html><head><title>Rye</title><meta property="article:tag" content="a">'),
        ("a.html", b"<html><head><title>Rye</title></head><body><p>A slow"),
        ("a.html", b"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<TITLE>Bookmarks</TITLE>\n"),
        ("a.csv.gz", gzip.compress(FILES["quoted.csv"].encode())[:-4]),
        ("a.zip", zipped(**{"a.csv": FILES["quoted.csv"]})[:-30]),
        ("a.zip", zipped(**{"a.csv": FILES["quoted.csv"][:-5]})),
    ],
    ids=range(7),
)
def test_other_formats_that_are_cut(tmp_path, name, content):
    assert "cut short" in read_until_fault(saved(tmp_path / name, content))[1]


def test_a_cut_list_of_feeds():
    with pytest.raises(SourceError, match="cut short"):
        feed_urls(b'<opml><body><outline xmlUrl="https://a.test/feed"/>')


def test_a_cut_export_in_a_folder_fails_it_after_the_rest_is_read(tmp_path):
    saved(tmp_path / "a.csv", FILES["quoted.csv"][:-5])
    saved(tmp_path / "b.txt", "Rye")
    found, fault = read_until_fault(tmp_path)
    assert len(found) == 2 and "a.csv:3" in fault


STRAY = FILES | {"a.md": "---\ntags: [bäckerei]\n---\nTitle", "a.txt": "Bäckerei\nTitle"}


@pytest.mark.parametrize("name", sorted(STRAY.keys() - {"a.jsonl"}))
def test_one_stray_byte_is_refused_with_its_line(tmp_path, name):
    before, _, after = STRAY[name].encode().rpartition(b"Title")
    found, fault = read_until_fault(saved(tmp_path / name, before + b"Titl\xe9" + after))
    line = before.count(b"\n") + 1
    assert not found and f"{name}:{line} is not valid UTF-8" in fault


def test_a_stray_byte_far_into_a_table(tmp_path):
    content = ("title,tags\n" + "Rye,bread\n" * 20_000 + "Rye,bäckerei\n").encode() + b"\xe9,a\n"
    assert "a.csv:20003 is not valid" in read_until_fault(saved(tmp_path / "a.csv", content))[1]


def test_a_stray_byte_in_a_downloaded_feed_costs_at_most_its_entry():
    body = FILES["a.rss"].encode().replace(b"Title", b"Titl\xe9").replace(b"se<", b"s\xe9<")
    feed = parse_feed(body, None)
    assert [document.tags for document in feed.documents] == [["bäckerei", "postgres"]]
    assert "not text" in feed.problems[0].cause


@pytest.mark.parametrize(
    ("encoding", "title", "tag"),
    [
        ("cp1252", "Crème brûlée für Anfänger: „süß“", "bäckerei"),
        ("cp1251", "Как испечь ржаной хлеб дома без дрожжей", "выпечка"),
        ("shift_jis", "ライ麦パンを自宅で焼く方法について", "料理"),
        ("iso2022_jp", "ライ麦パンを自宅で焼く方法について", "料理"),
        ("gbk", "如何在家里烤黑麦面包，一个简单的方法", "烘焙"),
    ],
)
def test_a_legacy_table_is_guessed_and_says_so(tmp_path, encoding, title, tag):
    path = saved(tmp_path / "a.csv", f"title,tags\n{title},{tag}\n".encode(encoding))
    assert documents(path)[0].tags == [tag]
    assert SourceFile.at(path, ReadOptions()).encoding_is_guessed


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_declaration_holds_unless_the_file_was_saved_again_as_utf8(tmp_path, encoding):
    path = saved(tmp_path / "a.html", FILES["a.html"].replace("UTF-8", "latin1").encode(encoding))
    assert documents(path)[0].tags == ["bäckerei", "postgres"]
    assert not SourceFile.at(path, ReadOptions()).encoding_is_guessed


CROWDED = " ".join(f"a{number}=1" for number in range(50_000))
CROWDED_FILES = {
    "page.html": f"<html><body><p {CROWDED}>Rye</p></body></html>",
    "post.md": f"<p {CROWDED}>Rye</p>",
    "bookmarks.html": FILES["a.html"].replace("PRIVATE", f"{CROWDED} PRIVATE"),
    "feed.rss": FILES["a.rss"].replace("<item>", "<item " + CROWDED.replace("1", '"1"') + ">"),
}


@pytest.mark.parametrize("name", CROWDED_FILES)
def test_a_tag_with_thousands_of_attributes_is_refused(tmp_path, name):
    with pytest.raises(SourceError, match=f"{name} has a tag with over 1,000 attributes"):
        items(saved(tmp_path / name, CROWDED_FILES[name]))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.rss", "<link>", "<description><![CDATA[{}]]></description><link>"),
        ("wordpress.xml", "<link>", "<encoded><![CDATA[{}]]></encoded><link>"),
        ("a.jsonl", '"title"', '"is_archived": 0, "content": "{}", "title"'),
    ],
)
def test_inside_an_export_it_costs_only_its_record(tmp_path, name, old, new):
    path = saved(tmp_path / name, FILES[name].replace(old, new.format(f"<p {CROWDED}>"), 1))
    assert [problem.cause for problem in problems(path)] == ["has a tag with over 1,000 attributes"]
    assert len(documents(path)) == 1


LINK = '<DT><A HREF="https://a.test/" TAGS="rye">{}</A>\n'
PROSE = "<p>A slow rye loaf needs a day in the cold.</p>\n"


@pytest.mark.parametrize(
    "entries",
    [
        LINK.format("Rye") + "</BODY></HTML>",
        LINK.format("<dl>: The Description List") + "</DL>",
        LINK.format("Lists") + "<DD>About the <dl> element\n</DL>",
    ],
)
def test_bookmarks_that_only_look_open_are_whole(tmp_path, entries):
    path = saved(tmp_path / "a.html", f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{entries}")
    assert [document.tags for document in documents(path)] == [["rye"]]


def test_an_open_list_of_bookmarks_is_named_as_the_cause(tmp_path):
    path = saved(tmp_path / "a.html", "<DL><p>\n" + LINK.format("Rye"))
    assert "end it with </DL>" in read_until_fault(path)[1]


@pytest.mark.parametrize("rest", [f"</head><body>{PROSE}", f"</head>{PROSE}", "<pre>Rye</pre>"])
def test_a_page_needs_no_end_tags(tmp_path, rest):
    (page,) = documents(saved(tmp_path / "a.html", f"<html><head><title>Rye</title>{rest}"))
    assert page.title == "Rye" and page.text


@pytest.mark.parametrize(
    ("title", "is_whole"),
    [("Generics in Java", True), ("Closures", False), ("JavaScript is not Java", False)],
)
def test_a_last_tag_that_starts_another_is_whole_if_the_row_is_about_it(tmp_path, title, is_whole):
    path = saved(tmp_path / "a.csv", f"title,tags\nPromises,javascript\n{title},java")
    assert (read_until_fault(path)[1] is None) == is_whole


def test_a_pasted_line_with_several_stray_bytes_is_refused(tmp_path):
    content = "title,tags\nRye,bäckerei\n".encode() + "“Oats” – it’s,x\n".encode("cp1252")
    assert "a.csv:3 is not valid UTF-8" in read_until_fault(saved(tmp_path / "a.csv", content))[1]


def test_json_that_can_be_parsed_but_not_printed(tmp_path):
    """Where this depth lies between the two limits depends on the size of the stack."""
    deep = '{"a":' * 48_000 + "1" + "}" * 48_000
    path = saved(tmp_path / "a.json", f'{{"title": "Rye", "version": {deep}}}')
    found, fault = read_until_fault(path)
    assert "a.json is nested too deep" in fault if fault else found[0].title == "Rye"
