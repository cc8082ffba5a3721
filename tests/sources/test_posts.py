"""Markdown, WordPress, saved pages and feeds."""

import json

import pytest

from graffiti_ray.errors import SourceError
from graffiti_ray.sources.feeds import parse_feed
from graffiti_ray.sources.opml import feed_urls
from tests.support.sources import documents, hints, items, problems, saved


@pytest.mark.parametrize(
    ("matter", "tags"),
    [
        ("---\ntags: [no, 1.10, '#rye', C#]\n---", ["no", "1.10", "rye", "C#"]),
        ("---\nTags: cast iron, rye\n---", ["cast iron", "rye"]),
        ("---\ntags: oat rye\n---", ["oat", "rye"]),
        ("---\ntag: cast iron\n---", ["cast iron"]),
        ("---\ntags:\n\t- rye\n---", ["rye"]),
        ("---\ntags: ~\ncategories: [food]\n---", []),
        ('+++\n[taxonomies]\ntags = ["rye"]\n+++', ["rye"]),
    ],
)
def test_tags_in_front_matter(tmp_path, matter, tags):
    (document,) = items(saved(tmp_path / "a.md", f"{matter}\nText"))
    assert (document.tags, document.page) == (tags, "Text")


def test_a_post_is_its_prose(tmp_path):
    body = "# Rye\n\nA [slow](https://b.test) {{< pic a >}}*loaf*.\n\n![](a.png)\n\nSee [[b|oats]]."
    path = saved(
        tmp_path / "2024-01-31-rye.md", f"---\ndraft: true\npermalink: /:title\n---\n{body}"
    )
    (post,) = items(path)
    assert (post.title, post.page) == ("Rye", "A slow loaf.\n\nSee oats (b).")
    assert (post.url, post.path, post.date, post.private) == (None, str(path), "2024-01-31", True)


def test_obsidian_notes_have_inline_tags_and_their_name_as_title(tmp_path):
    (tmp_path / ".obsidian").mkdir()
    (note,) = items(saved(tmp_path / "Rye.md", "On #baking/bread, not #1 or `#include`."))
    assert (note.title, note.tags) == ("Rye", ["baking/bread"])


def test_categories_are_offered_and_taken_on_request(tmp_path):
    path = saved(tmp_path / "a.md", "---\ncategories: [food]\n---\nText")
    assert "--tag-field categories" in hints(path)
    assert documents(path, tag_field="categories")[0].tags == ["food"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\na: 1\ntitle: a: b\n---\n", "line 3"),
        ("---\ntags: [a]\nText", "closes"),
        ("---\ntags: &a [*a]\n---\n", "too deep"),
        ("+++\n" + "a." * 500 + "a = 1\n+++\n", "too deep"),
        ("Title: A\nTags: b\n\nText", "not between"),
    ],
)
def test_bad_front_matter_is_named(tmp_path, content, cause):
    (problem,) = items(saved(tmp_path / "a.md", content))
    assert cause in problem.cause


def test_wordpress(tmp_path):
    def item(number, kind, status):
        return f"""<item><title>Q&amp;amp;A</title><link>https://a.test/{number}</link>
        <c:encoded><![CDATA[One\x0b.\n\nTwo.]]></c:encoded><e:encoded/>
        <wp:post_date_gmt>0000-00-00 00:00:00</wp:post_date_gmt>
        <wp:post_date>2024-01-31 10:00:00</wp:post_date>
        <wp:post_type>{kind}</wp:post_type><wp:status>{status}</wp:status>
        <category domain="category">Food</category><category domain="post_tag">Rye</category>
        </item>"""

    kinds = ("post", "publish"), ("page", "draft"), ("attachment", "inherit"), ("post", "trash")
    path = saved(
        tmp_path / "a.xml",
        """\n<?xml version="1.0" encoding="UTF-8"?><rss xmlns:wp="http://wordpress.org/export/1.2/"
        xmlns:e="http://wordpress.org/export/1.2/excerpt/" xmlns:c="http://c.test/content/">"""
        + "".join(item(number, *kind) for number, kind in enumerate(kinds))
        + "</rss>",
    )
    post, draft = documents(path)
    assert (post.title, post.page, post.tags) == ("Q&A", "One .\n\nTwo.", ["Rye"])
    assert (post.date, post.private, draft.private) == ("2024-01-31T10:00:00Z", False, True)
    assert documents(path, tag_field="categories")[0].tags == ["Food"]


def test_a_saved_page(tmp_path):
    head = '<link rel="canonical" href="https://a.test/rye"><meta property="article:tag" content=b>'
    (page,) = items(saved(tmp_path / "a.html", f"<title>Rye</title>{head}<p>A slow loaf.</p>"))
    assert (page.url, page.title, page.tags) == ("https://a.test/rye", "Rye", ["b"])
    assert page.page == "A slow loaf."


FEEDS = {
    "rss": """<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"
        xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
        <atom:link rel="next" href="/2"/><item><title>Rye &amp; oats</title><link>/rye</link>
        <description>A slow […]</description><category>C#</category><category>Unread</category>
        <content:encoded>&lt;p>A slow loaf.&lt;/p></content:encoded></item></channel></rss>""",
    "atom": """<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="/2"/>
        <entry><title>Rye &amp; oats</title><link href="/rye"/><category term="c#" label="C#"/>
        <content>A slow loaf.</content></entry></feed>""",
    "json": json.dumps(
        {
            "next_url": "/2",
            "items": [
                {"url": "/rye", "title": "Rye & oats", "tags": ["C#"]}
                | {"content_html": "<p>A slow loaf."}
            ],
        }
    ),
}


@pytest.mark.parametrize("kind", FEEDS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_feeds(kind, encoding):
    declaration = (
        "" if kind == "json" else f'<?xml version="1.0" encoding="{encoding[:6].strip("-")}"?>'
    )
    feed = parse_feed((declaration + FEEDS[kind]).encode(encoding), "https://a.test/feed")
    (entry,) = feed.documents
    assert (entry.url, entry.title, entry.tags) == ("https://a.test/rye", "Rye & oats", ["C#"])
    assert (entry.text, feed.next_url, feed.problems) == ("A slow loaf.", "https://a.test/2", [])


def test_an_excerpt_leaves_the_page_to_be_fetched_and_a_script_is_no_link():
    body = b"""<rss version="2.0"><channel><item><link>javascript:go()</link>
        <description>Short &#xD800;</description></item><item><title>Cu"""
    feed = parse_feed(body, None)
    entry = feed.documents[0]
    assert (entry.url, entry.description, entry.page) == (None, "Short \ufffd", "")
    assert "cut short" in feed.problems[-1].cause


@pytest.mark.parametrize("body", [b"<html><p>Hi</p></html>", b"", b"{}", __file__.encode()])
def test_what_is_no_feed_is_refused(body):
    with pytest.raises(SourceError, match="not RSS"):
        parse_feed(body, None)


def test_a_long_feed_of_careless_html_is_not_taken_for_deep_nesting():
    texts = ["a<br>" * 1100, "<![CDATA[" + "<p>a" * 1100 + "]]>", *["<p>a" * 50] * 30]
    entries = "".join(f"<item><description>{text}</description></item>" for text in texts)
    assert len(parse_feed(f'<rss version="2.0">{entries}</rss>'.encode(), None).documents) == 32


def test_opml():
    body = b"""<opml><body><outline text="A & B"><outline xmlUrl="https://a.test/?a&amp;b&copy=1"/>
        <!-- <outline xmlUrl="https://old.test"/> --><outline xmlurl='feed://b.test'/>
        <outline xmlUrl="file:///x"/></outline></body></opml>"""
    assert feed_urls(body) == ["https://a.test/?a&b&copy=1", "http://b.test"]


@pytest.mark.parametrize("line", ["published: no", "Published: False", "publish: false"])
def test_an_unpublished_post_is_private(tmp_path, line):
    assert documents(saved(tmp_path / "a.md", f"---\n{line}\n---\nText"))[0].private


def test_a_missing_space_does_not_hide_the_tags_in_silence(tmp_path):
    (problem,) = problems(saved(tmp_path / "a.md", "---\ntags:[a, b]\n---\nText"))
    assert "no space after a colon" in problem.cause
