"""The central actor through which workers on any host reach the documents."""

import threading
import time
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import msgpack
from ray.util.metrics import Gauge

from actors.runtime.spawning import actor_log
from graffiti_ray.crawl.feed_polls import Poll
from graffiti_ray.crawl.link_queue import Job, Share
from graffiti_ray.crawl.live_score import ALL_TAGS, live_scores
from graffiti_ray.crawl.pages import retry_dead_links
from graffiti_ray.crawl.registry import CrawlRegistry, FetchedPage
from graffiti_ray.errors import StoreError
from graffiti_ray.store.documents import DocumentStore
from graffiti_ray.store.follows import FeedState
from graffiti_ray.store.pending import next_pending, point_to_shard
from graffiti_ray.store.predictions import Prediction, put_predictions, to_predict

REPORT_EVERY_S = 3
MOST_SCORES = 200  # of single tags, as metrics
REST_FACTOR = 20  # scoring reads every prediction, so it is done less often as they grow


class DocumentRegistry:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._log = actor_log("registry")
        self._count = Gauge("graffiti_documents", "Documents in the store")
        self._depth = Gauge("graffiti_queue_depth", "Documents that wait", ("queue",))
        self._score = Gauge("graffiti_live_score", "The paper's score; * is all tags", ("tag",))
        threading.Thread(target=self._keep_house, daemon=True).start()

    def __repr__(self) -> str:
        return "DocumentRegistry"

    # Not in the constructor: Ray repeats a failing one for ever, and nobody would hear why.
    @cached_property
    def _documents(self) -> DocumentStore:
        return DocumentStore(self._path)

    @cached_property
    def _crawl(self) -> CrawlRegistry:
        return CrawlRegistry(self._documents)

    def next_pending(
        self, worker: int, workers: int, first_id: int
    ) -> tuple[bytes, dict[int, int]]:
        """Packed, since pickling would take longer; and which of them to predict."""
        with self._documents.reading() as view:
            documents = next_pending(view, worker, workers, first_id)
            return msgpack.encode(documents), to_predict(view, documents)

    def point_to_shard(
        self, shard: str, done: list[tuple[int, bytes]], predictions: dict[int, Prediction]
    ) -> None:
        with self._documents.editing() as edit:
            put_predictions(edit, (id for id, _ in done), predictions)
            point_to_shard(edit, shard, done)

    def before_poll(self, tag: str, url: str) -> tuple[FeedState, tuple[str, ...]]:
        return self._crawl.before_poll(tag, url)

    def put_poll(self, poll: Poll) -> int:
        return self._crawl.put_poll(poll)

    def exchange_links(
        self, results: Sequence[FetchedPage], share: Share, held: Mapping[str, Collection[int]]
    ) -> list[Job]:
        return self._crawl.exchange_links(results, share, held)

    def _keep_house(self) -> None:
        """Ray exports a gauge only for a few seconds after it was set."""
        scores: dict[str, float] = {}
        due, logged = 0.0, ""
        while True:
            time.sleep(REPORT_EVERY_S)
            try:
                if (began := time.monotonic()) >= due:
                    with self._documents.editing() as edit:
                        retry_dead_links(edit, None, time.time())
                    with self._documents.reading() as view:
                        scores = live_scores(view, MOST_SCORES)
                    due = began + REST_FACTOR * (time.monotonic() - began)
                if (figures := self._report(scores)) != logged:
                    self._log.info(logged := figures)
            except StoreError:
                self._log.exception("cannot keep house")

    def _report(self, scores: dict[str, float]) -> str:
        """Sets the metrics, and gives them as a line for the log."""
        count = self._documents.environment.count
        links, pending = count("links"), count("pending")
        documents = count("pointers") + pending  # every live document is in one of the two
        self._count.set(documents)
        self._depth.set(links, {"queue": "fetch"})
        self._depth.set(pending, {"queue": "tokenise"})
        for tag, score in scores.items():
            self._score.set(score, {"tag": tag})
        return f"documents={documents} links={links} pending={pending} score={scores.get(ALL_TAGS)}"
