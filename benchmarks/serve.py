"""Graffiti's server beside Annif's: `python -m benchmarks.serve CORPUS --peers PYTHON`.

A corpus is a folder with train.jsonl.gz and test.jsonl.gz. Every server gets the same test
documents through Annif's `suggest` call, from a client that shares the machine's cores.
"""

import argparse
import asyncio
import json
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import psutil

from benchmarks.annif_peer import prepare
from benchmarks.measuring import GRAFFITI, markdown_table, measure, read_jsonl

HOST = "127.0.0.1"
CLIENTS = 32
STARTING_S = 300
CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.I)


@dataclass
class Load:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    seconds: float = 0

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def ms(self, share: float) -> float:
        return 1000 * statistics.quantiles(self.latencies, n=100)[round(100 * share) - 1]


def http_request(project: str, document: dict) -> bytes:
    body = urlencode({"text": f"{document['title']}.\n\n{document['text']}"})
    return (
        f"POST /v1/projects/{project}/suggest HTTP/1.1\r\nHost: {HOST}\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n"
    ).encode() + body.encode()


def load(port: int, requests: list[bytes], clients: int, going: Callable[[], bool]) -> Load:
    """On bare connections, since an HTTP library would cost about as much as the server."""
    result, queue = Load(), cycle(requests)

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        while going():
            started = time.perf_counter()
            writer.write(next(queue))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(CONTENT_LENGTH.search(head)[1]))
            if head.startswith(b"HTTP/1.1 200") and b'"results"' in body:
                result.latencies.append(time.perf_counter() - started)
            else:
                result.errors += 1
        writer.close()

    async def run() -> None:
        endings = await asyncio.gather(*(client() for _ in range(clients)), return_exceptions=True)
        result.errors += sum(ending is not None for ending in endings)

    started = time.perf_counter()
    asyncio.run(run())
    result.seconds = time.perf_counter() - started
    return result


def for_seconds(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() < deadline


@contextmanager
def running(command: list, request: bytes, cwd: Path) -> Iterator[tuple[int, int, float]]:
    """Yields the process ID, the port, and the seconds until the first suggestion."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    started, waiting = time.perf_counter(), for_seconds(STARTING_S)
    arguments = [str(part).replace("PORT", str(port)) for part in command]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(arguments, cwd=cwd, **quiet) as process:
        try:
            while not load(port, [request], 1, iter([True, False]).__next__).latencies:
                if process.poll() is not None or not waiting():
                    raise SystemExit(f"{' '.join(arguments)} gave no suggestion.")
                time.sleep(0.02)
            yield process.pid, port, time.perf_counter() - started
        finally:
            process.terminate()


def graffiti_server(store: Path) -> list:
    return [GRAFFITI, "serve", "--no-fetch", "--port", "PORT", "--store", store]


def annif_server(peers: Path) -> list:
    return [peers.with_name("annif"), "run", "--host", HOST, "--port", "PORT"]


def serving_mb(command: list, project: str, documents: list[dict], cwd: Path) -> float:
    """After it has answered for each document."""
    requests = [http_request(project, document) for document in documents]
    with running(command, requests[0], cwd) as (pid, port, _):
        load(port, requests, 1, iter([True] * len(requests) + [False]).__next__)
        return private_mb(pid)


def private_mb(pid: int) -> float:
    """Counts the pages of mapped files too, unless another process shares them."""
    root = psutil.Process(pid)
    return sum(each.memory_full_info().uss for each in (root, *root.children(True))) / 2**20


def figures(server: tuple[int, int, float], requests: list[bytes], seconds: float) -> dict:
    pid, port, first_s = server
    load(port, requests, CLIENTS, for_seconds(seconds / 2))  # every worker loads its model
    alone = load(port, requests, 1, for_seconds(seconds))
    crowd = load(port, requests, CLIENTS, for_seconds(seconds))
    return {
        "requests/s": crowd.rate,
        "one client, median ms": alone.ms(0.5),
        "one client, p99 ms": alone.ms(0.99),
        "errors": alone.errors + crowd.errors,
        "first answer, s": first_s,
        "private MB": private_mb(pid),
    }


def load_while_publishing(store: Path, port: int, requests: list[bytes]) -> Load:
    extra = json.dumps({"text": "One more document", "tags": ["benchmark"]})
    measure(GRAFFITI, "add", "-", "--store", store, stdin=extra)
    before, after_end = (store / "model").resolve(), None
    with subprocess.Popen(
        [GRAFFITI, "train", "--store", store], stderr=subprocess.DEVNULL
    ) as train:

        def going() -> bool:
            nonlocal after_end
            if after_end is None and train.poll() is not None:
                after_end = for_seconds(1)
            return after_end is None or after_end()

        result = load(port, requests, 4, going)
    if (store / "model").resolve() == before:
        raise SystemExit("`graffiti train` published no model.")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--peers", type=Path, required=True, help="the peers' Python")
    parser.add_argument("--annif", type=Path, help="keep the trained Annif in this folder")
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()
    peers, documents = options.peers.absolute(), read_jsonl(options.corpus / "test.jsonl.gz")
    gunicorn = [peers.with_name("gunicorn"), "annif:create_app()", "--bind", f"{HOST}:PORT"]
    gunicorn += ["--workers", os.cpu_count(), "--worker-class", "uvicorn.workers.UvicornWorker"]
    annif_servers = {
        "`annif run`": annif_server(peers),
        "Annif in gunicorn, a worker per core": [*gunicorn, "--timeout", STARTING_S],
    }

    with tempfile.TemporaryDirectory() as scratch:
        store, annif = Path(scratch) / "store", options.annif or Path(scratch) / "annif"
        measure(GRAFFITI, "run", options.corpus / "train.jsonl.gz", "--no-fetch", "--store", store)
        (store / "graffiti.toml").write_text("[system]\nauto_train = false\n")
        prepare(options.corpus, annif, peers)
        requests = [http_request("graffiti", document) for document in documents]
        with running(graffiti_server(store), requests[0], store) as server:
            ours = figures(server, requests, options.seconds)
            publishing = load_while_publishing(store, server[1], requests)
        requests, theirs = [http_request("ensemble", document) for document in documents], {}
        for name, command in annif_servers.items():
            with running(command, requests[0], annif) as server:
                theirs[name] = figures(server, requests, options.seconds)

    rows = [
        [name, *(f"{value:,.{0 if value >= 100 or value == 0 else 1}f}" for value in row.values())]
        for name, row in {"Graffiti": ours, **theirs}.items()
    ]
    print(markdown_table([options.corpus.name, *ours], rows))
    speed = ours["requests/s"] / max(row["requests/s"] for row in theirs.values())
    memory = ours["private MB"] / min(row["private MB"] for row in theirs.values())
    print(f"\nAgainst Annif's best: {speed:.1f}x the requests, in {memory:.0%} of the memory.")
    print(
        f"While a model was trained and published: {publishing.errors} errors in"
        f" {len(publishing.latencies):,} requests, the slowest {max(publishing.latencies):.2f} s."
    )


if __name__ == "__main__":
    main()
