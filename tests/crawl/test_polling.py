import asyncio
import json
import shutil
import subprocess
from unittest.mock import AsyncMock, Mock
from urllib.parse import unquote

import pytest

from graffiti_ray.crawl import feed_work
from graffiti_ray.crawl.polling import pause_after, poll_feed
from graffiti_ray.crawl.slugs import names_tag
from graffiti_ray.crawl.templates import PRESETS, feed_url
from graffiti_ray.errors import UsageError
from graffiti_ray.net.client import Client
from graffiti_ray.settings.crawl import CrawlSettings
from graffiti_ray.settings.file import Settings
from graffiti_ray.store.follows import FeedState, Follow
from graffiti_ray.store.orders import Orders
from tests.support.cli import posts
from tests.support.site import Site
from tests.support.sources import saved

FEED = "/tag/python/feed/"
LINK = '<link rel="alternate" type="application/rss+xml" href="{}">'


def poll(url, last=None, tag="python", **crawl):
    settings = Settings(crawl=CrawlSettings(**crawl))
    follow = Follow(tag or "plain", [url], plain=tag is None, allow_hosts=("127.0.0.1",))

    async def run():
        client = Client(settings.fetch)
        try:
            return await poll_feed(client, settings, follow, url, last or FeedState())
        finally:
            await client.close()

    return asyncio.run(run())


def listed(site):
    return {site.page_url(n) for n, post in enumerate(site.documents) if "python" in post["tags"]}


def test_the_first_poll_goes_back_and_later_ones_only_as_far_as_needed(site):
    documents, state = poll(site.url(FEED))
    before = listed(site)
    assert {document.url for document in documents} == before and len(before) > 20

    site.visits.clear()
    assert poll(site.url(FEED), state) == ([], state)
    assert [visit.status for visit in site.seen(FEED)] == [304]

    site.visits.clear()
    site.documents += [post | {"tags": ["python"]} for post in posts(13, seed=1)]
    documents, _ = poll(site.url(FEED), state)
    assert {document.url for document in documents} > listed(site) - before
    assert [visit.path for visit in site.seen(FEED)] == [FEED, f"{FEED}?paged=2"]


def test_a_higher_page_limit_reads_the_older_pages(site):
    documents, state = poll(site.url(FEED), feed_pages=2)
    assert len(documents) == 20
    assert len(poll(site.url(FEED), state)[0]) == len(listed(site))


def test_a_failed_older_page_is_read_by_the_next_poll(site):
    async def fail_on_the_second(request):
        site.serve("/x", status=500)
        return await (site.routes["/x"] if "paged" in request.query else site.answer)(request)

    site.routes[FEED] = fail_on_the_second
    documents, state = poll(site.url(FEED))
    assert (len(documents), state.error) == (10, "HTTP 500")
    site.routes.clear()
    documents, state = poll(site.url(FEED), state)
    assert (len(documents), state.error, state.failures) == (len(listed(site)), None, 0)


def test_next_links_are_followed_until_they_go_in_a_circle(site):
    for name, older in ("ab", "ba"):
        item = {"url": site.url(f"/{name}.html"), "content_text": "Whole post", "tags": ["x"]}
        site.serve(f"/{name}", json.dumps({"next_url": older, "items": [item]}), "application/json")
    documents, _ = poll(site.url("/a"))
    assert [(d.page, d.tags) for d in documents] == [("Whole post", ["x"])] * 2
    assert len(site.visits) == 3


def test_archives_are_read_even_if_the_newest_only_repeats_the_feed(site):
    for name, older, entry in (("now", "2024", "b"), ("2024", "2023", "b"), ("2023", "now", "a")):
        links = f'<link rel="prev-archive" href="{older}"/><entry><link href="/{entry}"/></entry>'
        site.serve(f"/{name}", f'<feed xmlns="http://www.w3.org/2005/Atom">{links}</feed>')
    documents, _ = poll(site.url("/now"), tag=None)
    assert {document.url for document in documents} == {site.url("/a"), site.url("/b")}
    assert len(site.seen("/now")) == 1


def test_a_sites_page_leads_to_its_feed(site):
    site.serve("/", LINK.format("/comments/feed/") + LINK.format(FEED))
    documents, state = poll(site.url("/"), tag=None)
    assert len(documents) == len(listed(site))
    site.visits.clear()
    poll(site.url("/"), state, tag=None)
    assert [visit.path for visit in site.visits] == ["/robots.txt", FEED]


def test_a_tag_never_gets_the_whole_sites_feed(site):
    everything = "/tag/baking/feed/"
    site.serve("/tag/python/", LINK.format(everything) + LINK.format(FEED))
    site.serve("/topic/python/", LINK.format(everything))
    site.serve("/python.xml", status=302, headers={"Location": everything})
    assert {document.url for document in poll(site.url("/tag/python/"))[0]} == listed(site)
    for path in ("/topic/python/", "/python.xml"):
        documents, state = poll(site.url(path))
        assert documents == [] and "tag" in state.error


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 503}, "HTTP 503"),
        ({"body": "<p>Hello</p>"}, "no feed"),
        ({"body": "{", "content_type": "application/json"}, "not valid JSON"),
        ({"body": '<!DOCTYPE r [<!ENTITY a "aa">]><rss version="2.0"></rss>'}, "entities"),
    ],
)
def test_a_bad_feed_costs_one_poll(site, answer, cause):
    site.serve("/bad", **answer)
    documents, state = poll(site.url("/bad"))
    assert (documents, state.failures) == ([], 1)
    assert cause in state.error


def test_a_malformed_feed_is_read_whatever_it_is_called(site):
    item = f"<item><title>Salt & pepper</title><link>{site.page_url(0)}</link></item>"
    site.serve("/rss", f'\n<rss version="2.0"><channel>{item}</channel></rss>', "text/html")
    assert [document.title for document in poll(site.url("/rss"))[0]] == ["Salt & pepper"]


def test_a_feed_with_a_key_is_private(site):
    assert all(document.private for document in poll(site.url(f"{FEED}?token=abc"))[0])
    assert not any(document.private for document in poll(site.url(FEED))[0])
    site.serve("/python", status=302, headers={"Location": FEED})
    assert {document.private for document in poll(site.url("/python?token=abc"))[0]} == {True}


def test_older_pages_get_the_login_only_on_the_same_server(site):
    with Site() as other:
        for name, older in (("a", site.url("/b")), ("b", other.url("/c"))):
            feed = {"next_url": older, "items": [{"url": site.url(f"/{name}.html")}]}
            site.serve(f"/{name}", json.dumps(feed), "application/json")
        poll(site.url("/a").replace("//", "//me:word@"))
    logins = {v.path: "Authorization" in v.headers for v in site.visits + other.visits}
    assert logins == {"/robots.txt": False, "/a": True, "/b": True, "/c": False}


def test_a_poll_that_cannot_be_stored_is_not_fetched_again(site, monkeypatch):
    monkeypatch.setattr(feed_work, "PAUSE_AFTER_FAULT_S", 0)
    follows = {"python": Follow("python", [site.url(FEED)], allow_hosts=("127.0.0.1",))}
    orders = Orders(1, Settings(), 0, 1, follows, frozenset(follows), True, 0, *[False] * 3, 0)
    services = Mock(
        before_poll=AsyncMock(return_value=(FeedState(), ())),
        put_poll=AsyncMock(side_effect=[OSError("disk full")] * 3 + [0]),
    )

    async def run():
        client = Client(orders.settings.fetch)
        work, faults = feed_work.FeedWork(client, services), set()
        while services.put_poll.await_count < 4:
            work.reconcile(orders)
            faults.add(work.fault)
            await asyncio.sleep(0.01)
        await client.close()
        return faults, work.fault

    assert asyncio.run(run()) == ({None, "disk full"}, None)
    assert [visit.path for visit in site.visits].count(FEED) == 1


def test_back_off():
    pauses = [pause_after(FeedState(failures=n), 900) for n in (0, 1, 2, 5, 5000)]
    assert pauses == [900, 120, 240, 1920, 6 * 3600]


@pytest.mark.parametrize(
    ("template", "tag", "url"),
    [
        ("https://a.example/t/{tag}.xml", "C#/.NET", "https://a.example/t/C%23%2F.NET.xml"),
        ("https://a.example/?t=%7Btag%7D", "c++", "https://a.example/?t=c%2B%2B"),
        ("wordpress:a.example/b/", "Café au Lait", "https://a.example/b/tag/cafe-au-lait/feed/"),
        ("hugo:http://localhost:1313", "Web Dev", "http://localhost:1313/tags/web-dev/index.xml"),
        ("mastodon:a.example", "#web dev", "https://a.example/tags/webdev.rss?limit=200"),
        (
            "linkding:a.example",
            "cast iron",
            "https://a.example/feeds/shared?q=%23cast-iron&limit=10000",
        ),
        ("hugo:a.example", "status/Done", "https://a.example/tags/status/done/index.xml"),
        ("stackoverflow", "C#", "https://stackoverflow.com/feeds/tag?tagnames=c%23&sort=newest"),
    ],
)
def test_templates_and_presets(template, tag, url):
    assert feed_url(template, tag) == url


SPELLINGS = {
    "wordpress": {"музей": "музей", "Ελληνικά": "ελληνικά", "What's new": "whats-new"}
    | {"R&D": "rd", "node.js": "node-js", "Smørrebrød": "smorrebrod", "it’s": "its"},
    "hugo": {"What's new": "whats-new", "R&D": "rd", "Q & A": "q-a", "C#": "c#", "Café": "café"}
    | {"node.js": "node.js", "📚 books": "books", "खाना": "खाना"},
    "devto": {
        "machine-learning": "machinelearning",
        "C++": "cpp",
        ".NET": "dotnet",
        "C#": "csharp",
    },
    "mastodon": {"machine-learning": "machinelearning", "node.js": "nodejs", "a_b": "a_b"},
    "ghost": {"What's new": "whats-new", "R&D": "r-d"},
}


@pytest.mark.parametrize("preset", SPELLINGS)
def test_a_preset_spells_a_tag_as_its_site_does(preset):
    for tag, spelled in SPELLINGS[preset].items():
        url = feed_url(f"{preset}:a.example", tag)
        assert unquote(url) == "https://a.example" + PRESETS[preset].path.format(tag=spelled)
        assert names_tag(url, tag)


def test_a_home_page_does_not_name_a_tag_that_has_no_letters():
    assert names_tag("https://a.example/tag/%F0%9F%93%9A/feed/", "📚")
    assert not names_tag("https://a.example/", "📚")


@pytest.mark.skipif(not shutil.which("hugo"), reason="needs Hugo")
def test_real_hugo_writes_the_feeds_that_its_preset_asks_for(tmp_path):
    tags = [*SPELLINGS["hugo"], "a/b", "a - b", "C++", ".NET"]
    saved(tmp_path / "config.toml", 'baseURL = "https://a.example/"')
    saved(
        tmp_path / "content" / "a.md", f"---\ntags: {json.dumps(tags, ensure_ascii=False)}\n---\n"
    )
    subprocess.run(["hugo", "--quiet"], cwd=tmp_path, check=True)
    for tag in tags:
        path = unquote(feed_url("hugo:a.example", tag)).removeprefix("https://a.example/")
        assert (tmp_path / "public" / path).is_file(), tag


@pytest.mark.parametrize("tag", ["C++", "C#", ".NET"])
def test_mastodon_would_give_another_tags_feed(tag):
    with pytest.raises(UsageError, match="drops the symbols"):
        feed_url("mastodon:a.example", tag)


@pytest.mark.parametrize("template", ["wordpress", "a.example/{tag}", "https://a.example/{name}"])
def test_a_wrong_template_is_refused(template):
    with pytest.raises(UsageError):
        feed_url(template, "python")
