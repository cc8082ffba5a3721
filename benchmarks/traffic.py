"""What the central actors do for each document: `python -m benchmarks.traffic CORPUS_FOLDER`.

The workers of several hosts crawl the corpus from per-tag feeds on loopback, and tokenise it.
They call the actors' plain classes in one process, through a meter that pickles what passes.
The Master is measured in a started system.
"""

import argparse
import asyncio
import pickle
import tempfile
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
from msgspec import msgpack

from benchmarks.measuring import GRAFFITI, markdown_table, measure, read_jsonl
from graffiti_ray.crawl.crawler import Crawler
from graffiti_ray.crawl.following import add_feeds
from graffiti_ray.crawl.permits import PermitBook
from graffiti_ray.crawl.registry import CrawlRegistry
from graffiti_ray.crawl.templates import feed_url
from graffiti_ray.store.follows import read_follows
from graffiti_ray.store.layout import Store, create_store
from graffiti_ray.store.orders import Orders
from graffiti_ray.store.pending import PendingDocument, next_pending, point_to_shard
from graffiti_ray.store.terms import TermStore
from graffiti_ray.system.indexing import TokenizedBatch
from tests.support.site import Site

HOSTS, WORKERS, TAGS, SITES = 3, 6, 30, 50
TICK_S = 0.25
MASTER_WORKERS, MASTER_SECONDS = (4, 24), 20


class Meter:
    def __init__(self) -> None:
        self.totals: defaultdict[str, Counter] = defaultdict(Counter)

    def call(self, actor: str, function, *arguments):
        sent, started = pickle.dumps(arguments), time.perf_counter()
        answer = function(*pickle.loads(sent))
        size = len(sent) + len(pickle.dumps(answer))
        self.totals[actor].update(calls=1, bytes=size, seconds=time.perf_counter() - started)
        return answer

    async def acall(self, actor: str, function, *arguments):
        return self.call(actor, function, *arguments)


def tokenise(store: Store, meter: Meter, worker: int, cache: set[str], words: Counter) -> None:
    def take_pending() -> bytes:
        with store.documents.reading() as view:
            return msgpack.encode(next_pending(view, worker, WORKERS, 0))

    def report_done(done: list[tuple[int, bytes]]) -> None:
        with store.documents.editing() as edit:
            point_to_shard(edit, f"head/{worker}", done)

    while documents := msgpack.decode(
        meter.call("DocumentRegistry", take_pending), type=list[PendingDocument]
    ):
        asked = TokenizedBatch(documents).words
        if misses := [word for word in asked if word not in cache]:
            meter.call("TermRegistry", TermStore(store.terms_path).register, misses)
        cache.update(misses)
        words.update(asked=len(asked), missed=len(misses))
        meter.call("DocumentRegistry", report_done, [(d.id, d.digest) for d in documents])


async def crawl(store: Store, meter: Meter) -> Counter:
    """Gives the words that the caches were asked for, and those that they missed."""
    crawl_registry, book = CrawlRegistry(store.documents), PermitBook(0)
    registry = partial(meter.acall, "DocumentRegistry")
    services = SimpleNamespace(
        before_poll=partial(registry, crawl_registry.before_poll),
        put_poll=partial(registry, crawl_registry.put_poll),
        exchange_links=partial(registry, crawl_registry.exchange_links),
        permits=partial(meter.acall, "SitePermits", lambda c: book.answer(c, time.monotonic())),
        count_fetch=lambda *_: None,
    )
    with store.documents.reading() as view:
        follows = read_follows(view)
    crawlers = [Crawler(str(n), store.settings.fetch, services) for n in range(WORKERS)]
    caches, words = [set() for _ in range(HOSTS)], Counter()
    count = store.documents.environment.count
    while True:
        for n, crawler in enumerate(crawlers):
            own = {tag: follows[tag] for tag in list(follows)[n::WORKERS]}
            flags = {"polling": False, "fetching": True, "pending": True, "links": True}
            crawling = frozenset(follows)
            orders = partial(Orders, 0, store.settings, n, WORKERS, own, crawling, **flags)
            crawler.reconcile(orders(round=1, model_version=0))
            if count("pending"):
                tokenise(store, meter, n, caches[n % HOSTS], words)
        await asyncio.sleep(TICK_S)
        polled = sum(sum(crawler.feeds.rounds().values()) for crawler in crawlers)
        if polled == len(follows) and not count("links") and not count("pending"):
            break
    for crawler in crawlers:
        await crawler.close()
    return words


def central_actors(corpus: Path, scratch: Path) -> str:
    documents = read_jsonl(corpus / "train.jsonl.gz")
    uses = Counter(tag.casefold() for document in documents for tag in document["tags"])
    create_store(scratch)
    store, meter = Store(scratch), Meter()
    with Site(documents, SITES, latency=0.1, per_page=max(uses.values()) // 5) as site:
        with store.documents.editing() as edit:
            feeds = [(tag, feed_url(site.template, tag)) for tag, _ in uses.most_common(TAGS)]
            add_feeds(edit, [(tag, url, ["127.0.0.0/8"]) for tag, url in feeds])
        words = asyncio.run(crawl(store, meter))
    count = store.documents.environment.count("pointers")
    rows = [
        [
            actor,
            f"{total['calls'] / count:.2f}",
            f"{total['bytes'] / count:,.0f}",
            f"{1000 * total['seconds'] / count:.2f}",
            f"{count / total['seconds']:,.0f}",
        ]
        for actor, total in meter.totals.items()
    ]
    table = markdown_table(["for each document", "calls", "bytes", "ms", "documents/s"], rows)
    hit_rate = 1 - words["missed"] / words["asked"]
    return f"{table}\n\n{count:,} documents. The caches knew {hit_rate:.0%} of the words asked."


def master_load(workers: int, scratch: Path) -> float:
    """The share of a core that it takes to give orders to so many workers."""
    create_store(scratch)
    (scratch / "graffiti.toml").write_text(f"[system]\nworkers = {workers}\n")
    measure(GRAFFITI, "start", "--store", scratch)
    try:
        time.sleep(MASTER_SECONDS)
        keeper = next(p for p in psutil.process_iter() if str(scratch) in p.cmdline())
        master = next(p for p in keeper.children(recursive=True) if "ray::Master" in p.cmdline()[0])
        return master.cpu_percent(MASTER_SECONDS) / 100
    finally:
        measure(GRAFFITI, "shutdown", "--store", scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as name:
        print(central_actors(corpus, Path(name) / "crawled"))
        for workers in MASTER_WORKERS:
            load = master_load(workers, Path(name) / f"{workers}-workers")
            print(f"With {workers} workers the Master takes {load:.1%} of a core.")


if __name__ == "__main__":
    main()
