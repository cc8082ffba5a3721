"""Which links are requested, and how they are sent."""

import asyncio
import time

import pytest
from aiohttp import web
from yarl import URL

from graffiti_ray.crawl.direct import fill_pages, read_urls
from graffiti_ray.document import Document
from graffiti_ray.net.links import exact_url
from graffiti_ray.net.refusals import retry_after
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.sources import SourceSettings

ARTICLE = "<title>On it</title><p>How this is done.</p>"


def typed(url):
    ((_, items),) = read_urls([url], FetchSettings(), SourceSettings())
    return items[0]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/unsubscribe?token=s3cret", "link with a secret"),
        ("/reset-password?token=s3cret", "link with a secret"),
        ("/logout", "link that acts"),
        ("/admin/delete?id=7&confirm=1", "link that acts"),
    ],
)
def test_such_a_link_is_requested_only_if_typed(site, fetch, path, cause):
    site.serve(path.partition("?")[0], ARTICLE)
    site.serve("/short", status=302, headers={"Location": path})
    site.serve("/static", f'<meta http-equiv="refresh" content="0; url={path}">')
    results = fetch(site.url(path), site.url("/short"), site.url("/static"))
    assert {(result.status, result.cause) for result in results} == {("skipped", cause)}
    assert not typed(site.url("/short")).page
    assert not site.seen(path)
    assert typed(site.url(path)).page == "How this is done."


@pytest.mark.parametrize("path", ["/blog/how-to-logout", "/docs/delete", "/deleting-a-branch"])
def test_an_article_about_it_is_fetched(site, fetch, path):
    site.serve(path, ARTICLE)
    assert fetch(site.url(path)).status == "ok"


def test_a_login_is_not_sent_and_no_secret_is_named(site):
    urls = [site.url("/post/1").replace("//", "//me:s3cret@"), site.url("/a?api_key=s3cret")]
    found = fill_pages([Document(url) for url in urls], FetchSettings(("127.0.0.1",)))
    assert len(found) == 2 and "s3cret" not in repr(found)
    assert not site.visits


def test_a_typed_secret_survives_a_redirect_only_on_its_own_site(site):
    site.serve("/new", ARTICLE)
    for name, host in (("here", 0), ("away", 1)):
        site.serve(f"/{name}", status=301, headers={"Location": site.url("/new?token=a", host)})
    assert typed(site.url("/here?token=a")).page
    assert not typed(site.url("/away?token=a")).page
    assert len(site.seen("/new")) == 1


@pytest.mark.parametrize("target", ["/find?q=a%2Fb%3F&next=%2Fc+d", "/a%3Bb%2Fc%40"])
def test_escapes_are_sent_as_they_were_written(site, fetch, target):
    sent = []

    async def note(request):
        sent.append(request.raw_path)
        return web.Response(text=ARTICLE, content_type="text/html")

    site.answer = note
    site.serve("/short", status=302, headers={"Location": target})
    fetch(site.url(target), site.url("/short"))
    assert sent == ["/robots.txt", target, target]


def test_a_redirect_in_latin_1_keeps_its_bytes():
    location = b"/caf\xe9?q=cr\xe8me".decode(errors="surrogateescape")  # as aiohttp reads it
    assert str(exact_url(location, URL("http://a.test/"))) == "http://a.test/caf%E9?q=cr%E8me"


def test_an_asctime_date_is_in_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX-9")
        time.tzset()
        in_an_hour = time.asctime(time.gmtime(time.time() + 3600))
        pause = retry_after({"Retry-After": in_an_hour})
    time.tzset()
    assert pause == pytest.approx(3600, abs=60)


def test_a_page_with_too_many_attributes_is_skipped(site, fetch):
    site.serve("/a", "<p " + " ".join(f"a{number}" for number in range(50_000)) + ">Rye")
    assert fetch(site.url("/a")).cause.startswith("too complex")


def test_fetching_works_where_a_loop_is_running_as_in_a_notebook(site):
    async def cell():
        return typed(site.page_url(0))

    assert asyncio.run(cell()).page
