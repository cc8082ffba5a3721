"""A test site: a corpus as per-tag feeds and HTML pages, on any number of loopback hosts.

It can delay, fail and count requests. As a script, it serves until it is ended:

    python -m tests.support.site --host 127.0.0.1 --port 8080 [--corpus FILE | --posts N]

`/tag/TAG/feed/` is a tag's feed, `/post/N` a page, and `/_requests` the counts as JSON.
"""

import argparse
import asyncio
import gzip
import json
import socket
import threading
import time
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from tests.support.cli import posts

PAGE = """<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>
<header><nav><a href="/">Home</a> <a href="/archive">Archive</a></nav></header>
<div id="cookie-banner"><p>We use cookies to count visitors.</p><button>Accept all</button></div>
<main><article>{paragraphs}<p>Tags: {tags}</p></article></main>
<aside class="sidebar"><h2>Popular</h2><a href="/post/0">Our first post</a></aside>
<footer>Copyright Example Press</footer></body></html>"""


def loopback_hosts(count):
    return [f"127.0.0.{number + 1}" for number in range(count)]


def read_corpus(path):
    with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def html(text, **options):
    return web.Response(text=text, content_type="text/html", **options)


@dataclass
class Visit:
    host: str
    path: str  # with its query
    headers: dict
    began: float
    ended: float | None = None
    status: int | None = None


class Site:
    """Document N is on host N modulo the number of hosts; every host has every feed.

    `routes` maps a path, or (host, path), to an async handler that takes its place.
    """

    def __init__(
        self, documents=(), hosts=1, *, port=0, latency=0.0, per_page=50, categories=False
    ):
        self.documents = list(documents)
        self.hosts = loopback_hosts(hosts) if isinstance(hosts, int) else hosts
        self.port = port
        self.latency = latency
        self.per_page = per_page
        self.categories = categories  # whether an entry lists all its tags
        self.routes = {}
        self.visits = []
        self.most_at_once = Counter()  # by host
        self.gate = threading.Event()  # pages are answered only while it is set
        self.gate.set()
        self._at_once = Counter()
        self._tagged = (0, {})

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self._listen())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def url(self, path, host=0):
        return f"http://{self.hosts[host % len(self.hosts)]}:{self.port}{path}"

    def page_url(self, number):
        return self.url(f"/post/{number}", number)

    @property
    def template(self):
        return self.url("/tag/{tag}/feed/")

    def serve(self, path, body="", content_type="text/html", status=200, headers=()):
        async def handler(request):
            data = body.encode() if isinstance(body, str) else body
            fields = {"Content-Type": content_type, **dict(headers)}
            return web.Response(body=data, status=status, headers=fields)

        self.routes[path] = handler

    def seen(self, prefix):
        return [visit for visit in list(self.visits) if visit.path.startswith(prefix)]

    def page_counts(self):
        return Counter(visit.path for visit in self.seen("/post/"))

    async def _listen(self):
        server = web.Server(self._visit, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        for listener in self._bind():
            await web.SockSite(self._runner, listener, backlog=1024).start()

    def _bind(self):
        """One port for all hosts. The first host's free port can be taken on another."""
        while True:
            listeners = [socket.create_server((self.hosts[0], self.port))]
            port = listeners[0].getsockname()[1]
            try:
                listeners += [socket.create_server((host, port)) for host in self.hosts[1:]]
            except OSError:
                if self.port:
                    raise
            else:
                self.port = port
                return listeners

    async def _visit(self, request):
        host = request.url.host
        visit = Visit(host, request.path_qs, dict(request.headers), time.monotonic())
        self.visits.append(visit)
        self._at_once[host] += 1
        self.most_at_once[host] = max(self.most_at_once[host], self._at_once[host])
        try:
            await asyncio.sleep(self.latency)
            handler = self.routes.get((host, request.path)) or self.routes.get(request.path)
            response = await (handler or self.answer)(request)
            visit.status = response.status
            return response
        finally:
            self._at_once[host] -= 1
            visit.ended = time.monotonic()

    async def answer(self, request):
        match request.url.parts[1:]:
            case ("tag", tag, "feed", ""):
                return self._feed(request, tag)
            case ("post", number) if number.isdigit() and int(number) < len(self.documents):
                while not self.gate.is_set():
                    await asyncio.sleep(0.02)
                return self.page(int(number))
            case ("_requests",):
                return web.json_response(Counter(visit.path for visit in self.visits))
        return web.Response(status=404)

    def page(self, number):
        document = self.documents[number]
        paragraphs = "".join(f"<p>{escape(part)}</p>" for part in document["text"].split("\n\n"))
        tags = ", ".join(
            f'<a href="/tag/{quote(tag, safe="")}/">{escape(tag)}</a>' for tag in document["tags"]
        )
        return html(PAGE.format(title=escape(document["title"]), paragraphs=paragraphs, tags=tags))

    def _numbers(self, tag):
        """Newest first. Tests may append to `documents` at any time."""
        if self._tagged[0] != (count := len(self.documents)):
            numbers = defaultdict(list)
            for number in reversed(range(count)):
                for name in {name.casefold() for name in self.documents[number]["tags"]}:
                    numbers[name].append(number)
            self._tagged = count, numbers
        return self._tagged[1].get(tag.casefold(), [])

    def _feed(self, request, tag):
        page = int(request.query.get("paged", 1))
        numbers = self._numbers(tag)[(page - 1) * self.per_page : page * self.per_page]
        if not numbers and page > 1:
            return web.Response(status=404)
        items = "".join(map(self._item, numbers))
        body = f'<rss version="2.0"><channel><title>{escape(tag)}</title>{items}</channel></rss>'
        etag = {"ETag": f'"{zlib.crc32(body.encode())}"'}
        if request.headers.get("If-None-Match") == etag["ETag"]:
            return web.Response(status=304, headers=etag)
        return web.Response(text=body, content_type="application/rss+xml", headers=etag)

    def _item(self, number):
        document = self.documents[number]
        tags = document["tags"] if self.categories else ()
        date = f"<pubDate>{document['date']}</pubDate>" if document.get("date") else ""
        return (
            f"<item><title>{escape(document['title'])}</title>"
            f"<link>{self.page_url(number)}</link>{date}"
            + "".join(f"<category>{escape(tag)}</category>" for tag in tags)
            + "</item>"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", action="append", help="an address to listen on; repeatable")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--corpus", help="JSON Lines with title, text and tags")
    parser.add_argument("--posts", type=int, default=300, help="made-up documents, if no corpus")
    parser.add_argument("--latency", type=float, default=0.0, help="seconds")
    parser.add_argument("--per-page", type=int, default=50)
    parser.add_argument("--categories", action="store_true", help="list each entry's tags")
    options = vars(parser.parse_args())
    corpus, count = options.pop("corpus"), options.pop("posts")
    documents = read_corpus(corpus) if corpus else posts(count)
    with Site(documents, options.pop("host") or 1, **options) as site:
        print(site.template, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
