"""Cost at the ATR paper's size and a tenth of it: `python -m benchmarks.scale [PART...]`.

Parts: growth, table (the paper's Table I), million. All data is synthetic.
"""

import argparse
import json
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.measuring import GRAFFITI, markdown_table, measure
from benchmarks.synthetic import PAPER_POSTS, posts, write_posts
from graffiti_ray import Tagger

QUERIES = 300


def disk_mb(folder: Path) -> float:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sum(path.stat().st_blocks for path in files) / 2048


def suggestion_ms(store: Path, model: str, documents: list[dict]) -> float:
    tagger, seconds = Tagger.load(store), []
    for document in documents:
        started = time.thread_time()
        tagger.suggest(document["text"], title=document["title"], k=15, model=model)
        seconds.append(time.thread_time() - started)
    return 1000 * statistics.median(seconds)


def costs(count: int, scratch: Path) -> dict[str, float]:
    store, made = scratch / f"store-{count}", posts(count + QUERIES)
    source = write_posts(scratch / "posts.jsonl", islice(made, count))
    queries = list(made)
    run = measure(GRAFFITI, "run", source, "--no-fetch", "--store", store, memory=True)
    figures = {"run, s": run.seconds, "memory, MB": run.peak_mb, "disk, MB": disk_mb(store)}
    for model in ("blend", "atr", "similar"):
        figures[f"one suggestion, {model}, ms"] = suggestion_ms(store, model, queries)
    commands = {
        "status": ["status"],
        "tags list": ["tags", "list"],
        "export": ["export"],
        "train, nothing new": ["train"],
        "suggest --explain": ["suggest", "--explain", "--text", queries[0]["text"]],
    }
    for name, command in commands.items():
        figures[f"{name}, s"] = measure(GRAFFITI, *command, "--store", store).seconds
    return figures


def growth(scratch: Path) -> str:
    counts = PAPER_POSTS // 10, PAPER_POSTS
    small, large = (costs(count, scratch) for count in counts)
    rows = [
        [
            name,
            *(f"{value:,.2f}" for value in (small[name], large[name], large[name] / small[name])),
        ]
        for name in small
    ]
    return markdown_table(["", *(f"{count:,} posts" for count in counts), "ratio"], rows)


def table(scratch: Path) -> str:
    documents, store, rows = list(posts(PAPER_POSTS)), scratch / "table", []
    for percent in (60, 70, 80, 90):
        trained = PAPER_POSTS * percent // 100
        source = write_posts(scratch / "part.jsonl", iter(documents[:trained]))
        measure(GRAFFITI, "run", source, "--no-fetch", "--store", store)
        times = (suggestion_ms(store, model, documents[-QUERIES:]) for model in ("atr", "similar"))
        rows.append([f"{percent}%", *(f"{ms:.2f}" for ms in times)])
    return markdown_table(["trained on", "atr, ms", "similar, ms"], rows)


def million(scratch: Path) -> str:
    rows = []
    for count in (100_000, 1_000_000):
        source = write_posts(scratch / "short.jsonl", posts(count, words_per_post=25))
        store = scratch / f"short-{count}"
        add = measure(
            GRAFFITI, "add", source, "--no-fetch", "--json", "--store", store, memory=True
        )
        assert json.loads(add.output)["added"] == count
        figures = count, add.seconds, add.peak_private_mb, disk_mb(store)
        rows.append([f"{figure:,.0f}" for figure in figures])
    return markdown_table(["short documents", "add, s", "private memory, MB", "disk, MB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (growth, table, million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            print(parts[name](Path(folder)), end="\n\n", flush=True)
