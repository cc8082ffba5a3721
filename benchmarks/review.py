"""The review page's calls on synthetic stores: `python -m benchmarks.review`.

Each figure is a round trip to a real server. Every list is asked for right after a decision.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests

from benchmarks.measuring import GRAFFITI, markdown_table
from benchmarks.synthetic import posts
from graffiti_ray.document import Document, Origin
from graffiti_ray.store.intake import Intake, put_documents
from graffiti_ray.store.layout import Store, create_store
from tests.support.local_training import local_trainer

REPEATS = 20
WORDS_PER_POST = 100


class Client:
    def __init__(self, url: str, server: psutil.Process) -> None:
        self._url, self._server, self._session = url, server, requests.Session()
        self._session.trust_env = False
        self._seconds: dict[str, list[tuple[float, float]]] = {}

    def call(self, path: str, body: dict | None = None, **query: object) -> dict:
        method = "POST" if body else "GET"
        response = self._session.request(method, f"{self._url}api/{path}", json=body, params=query)
        response.raise_for_status()
        return response.json()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start, used = time.perf_counter(), sum(self._server.cpu_times()[:2])
        yield
        taken = time.perf_counter() - start, sum(self._server.cpu_times()[:2]) - used
        self._seconds.setdefault(name, []).append(taken)

    def rows(self) -> Iterator[list[object]]:
        for name, taken in self._seconds.items():
            wall, cpu = zip(*taken, strict=True)
            figures = statistics.median(wall), max(wall), statistics.mean(cpu)
            yield [name, *(f"{1000 * figure:.0f}" for figure in figures)]


@contextmanager
def served(count: int, *, trained: bool) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as folder:
        create_store(path := Path(folder))
        (path / "graffiti.toml").write_text("[system]\nauto_train = false\n")
        store = Store(path)
        documents = [
            Document(p["url"], p["title"], page=p["text"], tags=p["tags"], date=p["date"])
            for p in posts(count, WORDS_PER_POST)
        ]
        with store.documents.editing() as edit:
            put_documents(edit, Intake(Origin("file", "/posts"), edit.next_version()), documents)
        if trained:
            local_trainer(store).train()
        command = [GRAFFITI, "serve", "--port", "0", "--no-fetch", "--store", folder]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http://\S+/", server.stderr.readline())[0]
                client = Client(url, psutil.Process(server.pid))
                with client.timing(f"first answer after the start, {count:,} documents"):
                    client.call("overview")
                yield client
            finally:
                server.terminate()


def listing(count: int) -> list[list[object]]:
    with served(count, trained=False) as client:
        tag = client.call("tags")["tags"][0]["tag"]
        filters = {
            "list all": {},
            "search two words": {"search": "http ba"},
            "filter by tag and state": {"tag": tag, "state": "decided"},
            "search the texts, one step": {"search": "nowhere", "in_texts": "true"},
        }
        for number in range(REPEATS):
            for name, query in filters.items():
                client.call("feedback", {"id": number, "accept": [name]})
                with client.timing(name):
                    client.call("documents", **query)
        return list(client.rows())


def learning(count: int) -> list[list[object]]:
    with served(count, trained=True) as client:
        for number, post in enumerate(posts(REPEATS * 50, WORDS_PER_POST)):
            if number == REPEATS:
                break
            text, tag = f"{post['text']} novelty{number}", f"novelty{number}"
            with client.timing("feedback, then a suggestion that reflects it"):
                client.call("feedback", {"text": text, "accept": [tag]})
                answer = client.call(
                    "suggest", {"text": f"{text} too", "k": 30, "known_only": True}
                )
            assert tag in [found["tag"] for found in answer["tags"]]
        return list(client.rows())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listed", type=int, default=100_000, help="documents; 0 skips it")
    parser.add_argument("--trained", type=int, default=24_000, help="documents; 0 skips it")
    options = parser.parse_args()
    rows = listing(options.listed) if options.listed else []
    rows += learning(options.trained) if options.trained else []
    print(markdown_table(["call", "median ms", "slowest ms", "server's CPU, mean ms"], rows))


if __name__ == "__main__":
    main()
