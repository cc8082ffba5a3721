"""What a feed's entries say of themselves."""

import pytest

from graffiti_ray.sources.feeds import parse_feed

PAGE, SHAARE = "https://a.test/rye", "https://links.test/shaare/abc123"


def atom(entry, head=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{head}<entry>{entry}</entry></feed>'.encode()


@pytest.mark.parametrize(
    ("link", "footer", "expected"),
    [
        (PAGE, SHAARE, (PAGE, "My note", "")),
        (SHAARE, PAGE, (PAGE, "My note", "")),  # with the setting `permalinks`
        (SHAARE, SHAARE, (SHAARE, "", "My note")),  # a note with no link
    ],
)
def test_shaarlis_note_is_not_the_linked_page(link, footer, expected):
    note = f'My note\n\n<br>&#8212; <a href="{footer}" title="Permalink">Permalink</a>'
    content = f'<content type="html"><![CDATA[{note}]]></content>'
    body = atom(f'<link href="{link}"/><id>{SHAARE}</id>{content}')
    (entry,) = parse_feed(body, None).documents
    assert (entry.url, entry.description, entry.page) == expected


@pytest.mark.parametrize(
    ("guid", "source_id"),
    [("news-1", "news-1"), (PAGE, ""), (f"{PAGE}?PHPSESSID=0a1b", ""), ("", "")],
)
def test_a_guid_is_kept_if_it_says_more_than_the_link(guid, source_id):
    (entry,) = parse_feed(atom(f'<link href="{PAGE}"/><id>{guid}</id>'), None).documents
    assert entry.source_id == source_id


def test_an_archive_is_the_next_page():
    body = atom("<title>A</title>", '<link rel="prev-archive" href="2023.atom"/>')
    assert parse_feed(body, "https://a.test/feed/").next_url == "https://a.test/feed/2023.atom"
