import json

import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError
from graffiti_ray.sources.dates import normal_date
from tests.support.sources import documents, hints, items, saved, zipped

URL, WHEN = "https://a.test/?a=1&copy=2", "2020-09-13T12:26:40Z"
NETSCAPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
PLACE = {"uri": URL, "title": "Rye", "dateAdded": 1600000000000000}
FIREFOX = {"type": "text/x-moz-place-container", "root": "placesRoot"}
EXPORTS = {
    "netscape": f"{NETSCAPE}<dt><a href='{URL}' add_date=1600000000000 tags='b,c'>Rye</a>",
    "pocket html": f'<ul><li><a href="{URL}" time_added="1600000000" tags="b,c">Rye</a></li></ul>',
    "pocket": f"title,url,time_added,tags,status\nRye,{URL},1600000000,b|c,unread",
    "raindrop": f'id,title,note,excerpt,url,folder,tags,created\n1,Rye,,,{URL},F,"b, c",{WHEN}',
    "delicious": f'<posts><post href="{URL.replace("&", "&amp;")}" description="Rye" tag="b c"'
    f' time="{WHEN}"/></posts>',
    "pinboard": [{"href": URL, "description": "Rye", "tags": "b c", "time": WHEN}],
    "wallabag": [
        {"url": URL, "title": "Rye", "tags": ["b", "c"], "content": "", "is_archived": 0}
        | {"created_at": "2020-09-13T14:26:40+0200"}
    ],
    "karakeep": {
        "bookmarks": [
            {"createdAt": 1600000000, "title": "Rye", "tags": ["b", "c"], "content": {"url": URL}}
        ]
    },
    "firefox": FIREFOX | {"children": [PLACE | {"tags": "b,c"}]},
    "old firefox": FIREFOX
    | {
        "children": [
            PLACE,
            {"root": "tagsFolder", "children": [{"title": t, "children": [PLACE]} for t in "bc"]},
        ]
    },
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_is_recognised_without_a_suffix(tmp_path, name):
    content = EXPORTS[name] if isinstance(EXPORTS[name], str) else json.dumps(EXPORTS[name])
    (found,) = items(saved(tmp_path / "export", content))
    assert (found.url, found.title, found.tags, found.date) == (URL, "Rye", ["b", "c"], WHEN)


def test_marks_notes_folders_and_privacy_are_kept_apart_from_tags(tmp_path):
    path = saved(
        tmp_path / "b.html",
        f"""{NETSCAPE}<DL><p><DT><H3>Food &amp; drink</H3><DD>About the folder<DL><p>
        <DT><A HREF="{URL}" PRIVATE="1" TOREAD="1" TAGS="Rye, toread,RYE,,C#">A <b> tag</A>
        <DD>See <a href="https://b.test">this</a>[linkding-notes]mine[/linkding-notes]
        </DL><p><DT><A HREF="place:sort=8" TAGS="recent">Recent</A></DL>""",
    )
    bookmark, query = items(path)
    assert bookmark == Document(
        URL,
        "A <b> tag",
        'See <a href="https://b.test">this</a>',
        tags=["Rye", "C#"],
        private=True,
        extras={"notes": "mine", "folder": ["Food & drink"], "unread": True, "marks": ["toread"]},
    )
    assert (query.where, query.harmless) == (f"{path}:5", True)


def tags_among(tmp_path, lists, attributes=""):
    entries = (f'<DT><A HREF="{URL}" {attributes} TAGS="{tags}">A</A>' for tags in lists)
    path = saved(tmp_path / "b.html", f"{NETSCAPE}<DL>{''.join(entries)}</DL>")
    return documents(path)[0].tags, hints(path)


@pytest.mark.parametrize(
    ("lists", "attributes", "tags"),
    [
        (["cast iron", "a,b"], "", ["cast iron"]),
        (["cast iron"], 'ICON_URI="x"', ["cast iron"]),
        (["web 2.0"], "", ["web 2.0"]),
        (["web 2.0"], 'PRIVATE="0"', ["web 2.0"]),
        (["cast iron", "bread", "oven"], 'PRIVATE="0"', ["cast iron"]),
        (["machine learning", "deep learning"], "", ["machine learning"]),
        (["bread oven", "oven eggs", "eggs bread"], "", ["bread", "oven"]),
        (["bread oven", "tides sea"], 'PRIVATE="0"', ["bread", "oven"]),
    ],
)
def test_the_whole_file_decides_what_separates_tags(tmp_path, lists, attributes, tags):
    assert tags_among(tmp_path, lists, attributes)[0] == tags


def test_a_separator_that_no_mark_shows_is_announced(tmp_path):
    assert "“web 2.0” was taken as one tag" in tags_among(tmp_path, ["web 2.0"])[1]
    assert not tags_among(tmp_path, ["web 2.0", "a,b"])[1]


def test_linkdings_archive_tag_is_a_flag(tmp_path):
    entry = f'<DT><A HREF="{URL}" TAGS="rye,linkding:bookmarks.archived">A</A>'
    (found,) = items(saved(tmp_path / "b.html", NETSCAPE + entry))
    assert (found.tags, found.extras) == (["rye"], {"archived": True})


def test_chromes_own_file(tmp_path):
    link = {"type": "url", "url": URL, "name": "Rye", "date_added": "13244473600000000"}
    bar = {"name": "Панель закладок", "children": [{"name": "Food", "children": [link]}]}
    roots = {"bookmark_bar": bar, "other": {"children": [link | {"date_added": "0"}]}}
    path = saved(tmp_path / "Bookmarks", json.dumps({"roots": roots}, indent=3))
    found = documents(path, folders_as_tags=True)
    assert [(d.url, d.title, d.tags, d.date) for d in found] == [
        (URL, "Rye", ["Food"], WHEN),
        (URL, "Rye", [], None),
    ]


def test_chromes_folders_have_the_same_limit_as_the_others(tmp_path):
    tree = '{"name": "a", "children": [' * 5000 + json.dumps({"url": URL}) + "]}" * 5000
    with pytest.raises(SourceError, match="folders nested over 100 deep"):
        items(saved(tmp_path / "Bookmarks", f'{{"roots": {{"bookmark_bar": {tree}}}}}'))


@pytest.mark.parametrize("packed", [True, False])
def test_omnivores_pages_and_highlights_belong_to_their_articles(tmp_path, packed):
    entry = {"slug": "rye-1", "url": URL, "title": "Rye", "labels": ["b c"], "savedAt": WHEN}
    files = {
        "metadata_0_to_2.json": json.dumps([entry, entry | {"slug": "gone", "state": "Archived"}]),
        "content/rye-1.html": "<div><p>A slow loaf.</p></div>",
        "highlights/rye-1.md": "> slow\n",
    }
    for name, content in files.items():
        saved(tmp_path / "export" / name, content)
    source = saved(tmp_path / "a.zip", zipped(**files)) if packed else tmp_path / "export"
    assert items(source) == [
        Document(URL, "Rye", "> slow", "A slow loaf.", ["b c"], WHEN, extras={"notes": "> slow"}),
        Document(URL, "Rye", tags=["b c"], date=WHEN, extras={"archived": True}),
    ]


def test_folders_become_tags_on_request_and_the_option_is_named(tmp_path):
    folders = "".join(f"<DT><H3>{name}</H3><DL>" for name in ("Bookmarks bar", "Food", "Bread"))
    path = saved(tmp_path / "b.html", f'{NETSCAPE}{folders}<DT><A HREF="{URL}">A</A>{"</DL>" * 3}')
    assert documents(path)[0].tags == []
    assert "--folders-as-tags" in hints(path)
    assert documents(path, folders_as_tags=True)[0].tags == ["Food", "Bread"]


def test_a_saved_cookie_wall_is_not_the_article(tmp_path):
    wall = "<p>We use cookies. Accept all, reject all, or manage preferences.</p>"
    entries = [{"url": URL, "content": html, "is_archived": 1} for html in (wall, "<p>Rye</p>")]
    path = saved(tmp_path / "w.json", json.dumps(entries))
    assert [document.page for document in documents(path)] == ["", "Rye"]


@pytest.mark.parametrize(
    "written",
    ["Sun, 13 Sep 2020 14:26:40 +0200", "13/Sep/2020:12:26:40 +0000", "13.09.2020 12:26:40"],
)
def test_dates_in_other_spellings(written):
    assert normal_date(written) == WHEN
