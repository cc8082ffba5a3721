"""The real server as a process, on a store that was trained without Ray."""

import re
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import requests
from msgspec import convert

from graffiti_ray.document import Document
from graffiti_ray.store.layout import Store
from tests.support.cli import COMMAND, environment, wait_for
from tests.support.filled_store import filled_store
from tests.support.stores import train_in_process

NO_TRAINING = "[system]\nauto_train = false\n"
BREAD = "Knead the sourdough, let the dough rise with yeast, and bake the loaf in a hot oven."
BREAD_PAGE = f"<title>Weekend</title><script>telescope comet</script><main><p>{BREAD}</p></main>"


def as_documents(records):
    return convert([record | {"page": record["text"]} for record in records], list[Document])


def trained_store(path, records, uris=None):
    """`uris` maps the labels of a vocabulary to their URIs."""
    store = filled_store(path, as_documents(records))
    if uris:
        with store.documents.editing_book() as book:
            book.concepts = {uri: label for label, uri in uris.items()}
    train_in_process(path)
    return store


def stored_tags(path):
    """The tags that each document teaches, by the last step of its URL or else by its text."""
    with Store(path).documents.reading() as view:
        documents = [view.document(record) for record in view.records()]
    return {(d.url or "").rpartition("/")[2] or d.text: sorted(d.tags) for d in documents}


class Server(SimpleNamespace):
    def send(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.request(method, self.url + path.lstrip("/"), timeout=120, **options)

    def get(self, path, **query):
        return _checked(self.send("GET", path, params=query))

    def post(self, path, **body):
        return _checked(self.send("POST", path, json=body))

    def suggested(self, **body):
        return [found["tag"] for found in self.post("/api/suggest", **body)["tags"]]


def _checked(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal(response):
    """The status and the sentence."""
    assert response.headers["Content-Type"] == "application/problem+json", response.text
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["detail"]


@contextmanager
def serving(path, *options, settings=NO_TRAINING, within=()):
    """`within` is a command that runs the server's."""
    (path / "graffiti.toml").write_text(settings)
    log = path.with_name(f"{path.name}.log")
    with log.open("w") as output:
        command = [*within, *COMMAND, "serve", "--port", "0", "--store", path, *options]
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment())
    try:
        wait_for(lambda: "\n" in log.read_text() or process.poll() is not None)
        found = re.search(r"http://\S+:(\d+)/", log.read_text())
        assert found, log.read_text()
        yield Server(url=found[0], port=int(found[1]), process=process, path=path, log=log)
    finally:
        process.terminate()
        process.wait()
    assert "Traceback" not in log.read_text(), log.read_text()
