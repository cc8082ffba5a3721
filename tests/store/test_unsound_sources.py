import gzip
import json

import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError
from graffiti_ray.operations import reading
from tests.store.blogs import prose, write_blog, write_post

A, B = "https://a.test/", "https://b.test/"
HTML = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><p>
<DT><A HREF="{A}" TAGS="ray">A</A>
<DT><A HREF="{B}" TAGS="sql,dull,postgres" PRIVATE="1">B</A>
</DL><p>
"""
CSV = f"url,title,tags\n{A},A,ray\n{B},B,sql|dull|postgres\n"


@pytest.mark.parametrize(
    ("name", "whole", "end"),
    [
        ("b.html", HTML, "postg"),
        ("b.html", HTML, "sql"),
        ("b.csv", CSV, "postg"),
        ("b.csv", CSV, "sql"),
    ],
)
def test_a_half_written_file_changes_nothing_and_revives_nothing(user, tmp_path, name, whole, end):
    file = tmp_path / name
    file.write_text(whole)
    user.add(file)
    user.review(B, "dull", "rejected")
    before = user.documents()

    file.write_text(whole[: whole.index(end) + len(end)])
    with pytest.raises(SourceError):
        user.add(file)
    assert user.documents() == before
    file.write_text(whole)
    user.add(file)
    assert user.documents() == before


def test_damage_at_the_end_of_a_long_file_keeps_its_start_from_taking_away(
    user, tmp_path, monkeypatch
):
    def packed(*first):
        rest = ({"url": f"{B}{n}", "text": prose(n, 2000)} for n in range(40))
        return gzip.compress("\n".join(map(json.dumps, (*first, *rest))).encode())

    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 3)
    file = tmp_path / "posts.jsonl.gz"
    file.write_bytes(packed({"url": A, "tags": ["ray", "lmdb"], "private": True}))
    user.add(file)
    changed = packed({"url": A, "tags": ["ray", "new"]})
    file.write_bytes(changed[:-50])
    with pytest.raises(SourceError):
        user.add(file)
    assert (user.find(A).tags, user.find(A).private) == (["ray", "lmdb", "new"], True)

    file.write_bytes(changed)
    user.add(file)
    assert (user.find(A).tags, user.find(A).private) == (["ray", "new"], False)


@pytest.mark.parametrize("length", [0, 2, 4, 30])
def test_a_post_that_is_being_written_loses_nothing(user, tmp_path, length):
    blog = write_blog(tmp_path / "blog")
    post = write_post(blog / "tax.md", "Tax", prose("tax"), ["money"], "private: true\n")
    user.add(blog)
    before = user.documents()
    post.write_bytes(post.read_bytes()[:length])
    user.add(blog)
    assert user.documents() == before


@pytest.mark.parametrize("url", ["https://me:hush@a.test/", "https://a.test/?api_key=hush"])
@pytest.mark.parametrize("kind", ["file", "feed", "once", "app"])
def test_a_url_with_a_secret_is_private_and_its_name_hides_it(registry, url, kind):
    registry.read([Document(url)], kind)
    with registry.documents.reading() as view:
        (record,) = view.records()
        assert record.private
        assert "hush" not in record.name
        assert view.find(record.name) == view.find(url)


@pytest.mark.parametrize(
    "table",
    [
        "tags,title,url\nred,One,https://a.test/1\nblue,Two,https://a.test/2345\n",
        "url,tags,text\nhttps://a.test/1,red,One thing\nhttps://a.test/2,blue,Two more things\n",
    ],
)
def test_a_table_that_is_cut_in_its_last_url_or_text_changes_nothing(user, tmp_path, table):
    path = tmp_path / "links.csv"
    path.write_text(table)
    user.add(path)
    before = user.documents()
    path.write_text(table[:-3])
    with pytest.raises(SourceError, match="cut short"):
        user.add(path)
    assert user.documents() == before
    path.write_text(table[:-1])
    assert user.add(path) == {"unchanged": 2}
