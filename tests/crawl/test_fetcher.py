import asyncio
import gzip
import socket

import pytest
from aiohttp import web

from graffiti_ray.crawl.direct import fill_pages, read_urls
from graffiti_ray.crawl.english import is_english_domain
from graffiti_ray.document import Document, Problem
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.sources import SourceSettings


def pdf(text):
    content = f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources"
        "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()


def streaming(chunk, pause):
    async def handler(request):
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        while True:
            await response.write(chunk)
            await asyncio.sleep(pause)

    return handler


def test_a_page_comes_as_its_article(site, fetch):
    fetched = fetch(site.page_url(4) + "#section")
    assert (fetched.title, fetched.text) == (site.documents[4]["title"], site.documents[4]["text"])
    assert [visit.path for visit in site.visits] == ["/robots.txt", "/post/4"]


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("Crème <b> brûlée".encode("latin-1"), "text/plain; charset=latin1", "Crème <b> brûlée"),
        (pdf("Proofing times"), "application/pdf", "Proofing times"),
        (pdf("Proofing times"), "application/octet-stream", "Proofing times"),
    ],
)
def test_other_readable_types(site, fetch, body, content_type, text):
    site.serve("/file", body, content_type)
    assert fetch(site.url("/file")).text == text


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [
        ({"status": 404}, "dead", "HTTP 404"),
        ({"status": 500}, "dead", "HTTP 500"),
        ({"status": 429, "headers": {"Retry-After": "0"}}, "dead", "HTTP 429"),
        ({"status": 302, "headers": {"Location": "/bad"}}, "dead", "too many redirects"),
        ({"status": 301, "headers": {"Location": "/"}}, "dead", "redirects to a home page"),
        ({"status": 302, "headers": {"Location": "file:///x"}}, "skipped", "not an http"),
        ({"status": 302, "headers": {"Location": "http://["}}, "skipped", "invalid URL"),
        ({"body": "<title>404 Not Found</title>"}, "dead", "soft 404"),
        ({"body": "<title>Just a moment...</title>"}, "skipped", "challenge page"),
        ({"body": ""}, "skipped", "no text"),
        ({"content_type": "image/png"}, "skipped", "unsupported type: image/png"),
        ({"body": "%PDF-1.4 torn", "content_type": "application/pdf"}, "skipped", "damaged"),
        ({"body": "no gzip", "headers": {"Content-Encoding": "gzip"}}, "dead", "damaged response"),
        ({"body": b"x" * 10_000_001}, "skipped", "too large"),
        (
            {"body": gzip.compress(bytes(50_000_000), 1), "headers": {"Content-Encoding": "gzip"}},
            "skipped",
            "too large",
        ),
    ],
)
def test_a_bad_page_costs_only_itself(site, fetch, answer, status, cause):
    site.serve("/", "<title>Welcome</title><p>Our latest news</p>")
    site.serve("/bad", **answer)
    bad, good = fetch(site.url("/bad"), site.page_url(0))
    assert (bad.status, bad.text, good.status) == (status, "", "ok")
    assert bad.cause.startswith(cause)


def test_a_pdf_is_read_with_no_time_limit(site, fetch):
    site.serve("/file", pdf("Proofing times"), "application/pdf")
    assert fetch(site.url("/file"), timeout_s=float("inf")).text == "Proofing times"


def test_endless_and_trickling_bodies(site, fetch):
    site.routes["/endless"] = streaming(b"x" * 65536, 0)
    site.routes["/trickle"] = streaming(b"x", 0.05)
    assert fetch(site.url("/endless")).cause.startswith("too large")
    assert fetch(site.url("/trickle"), timeout_s=0.5).cause == "timed out"


def test_connection_faults(site, fetch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert fetch(f"http://127.0.0.1:{closed.getsockname()[1]}/").cause == "connection refused"
    assert fetch(site.page_url(0).replace("http:", "https:")).cause == "TLS error"
    assert fetch("http://127.0.0.1:99999/").cause == "invalid URL"


def test_the_redirect_limit_is_exact(site, fetch):
    for hop in range(1, 12):
        target = f"/hop/{hop - 1}" if hop > 1 else "/post/0"
        site.serve(f"/hop/{hop}", status=307, headers={"Location": target})
    assert [f.status for f in fetch(site.url("/hop/10"), site.url("/hop/11"))] == ["ok", "dead"]


def test_the_english_only_filter(site, fetch):
    site.serve("/de", "<p>Guten Tag</p>", headers={"Content-Language": "de"})
    site.serve("/both", "<p>Good day</p>", headers={"Content-Language": "de, en-GB"})
    urls = site.url("/de"), site.url("/both")
    assert [f.cause for f in fetch(*urls, english_only=True)] == ["not in English", ""]
    assert [f.status for f in fetch(*urls)] == ["ok", "ok"]
    assert is_english_domain("https://example.co.uk/") and not is_english_domain("http://x.de/")


def test_typed_urls_are_pages_or_feeds(site):
    urls = site.page_url(0), site.url("/tag/python/feed/"), site.url("/gone")
    page, feed, gone = read_urls(urls, FetchSettings(), SourceSettings(), feed_pages=2)
    assert (page[0].kind, page[1][0].page) == ("once", site.documents[0]["text"])
    assert (feed[0].kind, len(feed[1])) == ("feed", 20)
    assert gone[1] == [Document(urls[2])]


@pytest.mark.parametrize("path", [f"/feeds/{'a' * 40}/all", "/blog/feed/", "/index.xml?key=1"])
def test_a_typed_feed_that_fails_is_no_document(site, path):
    [(_, items)] = read_urls([site.url(path)], FetchSettings(), SourceSettings())
    assert items == [Problem("the feed on 127.0.0.1", "HTTP 404")]


def test_a_typed_page_with_a_key_is_private(site):
    paths = "/post/0?access_token=1", "/gone?apikey=1", "/post/0?monkey=1", "/gone?u=//a@b"
    readings = read_urls([site.url(path) for path in paths], FetchSettings(), SourceSettings())
    assert [items[0].private for _, items in readings] == [True, True, False, False]


def test_filling_pages_fetches_each_once_and_keeps_titles(site):
    urls = site.page_url(0), site.page_url(0) + "#b", site.url("/gone"), site.page_url(1)
    documents = [Document(url, "Mine") for url in urls] + [Document(site.page_url(3), page="Has")]
    problems = fill_pages(documents, FetchSettings(("127.0.0.1",)))
    text = site.documents[0]["text"]
    assert [d.page for d in documents] == [text, text, "", "", "Has"]
    assert {d.title for d in documents[:4]} == {"Mine"}
    assert [problem.cause.split(":")[0] for problem in problems] == ["dead", "blocked"]
    assert site.page_counts() == {"/post/0": 1}
