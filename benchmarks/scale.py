"""Cost at the ATR paper's size and a tenth of it: `python -m benchmarks.scale [PART...]`.

Parts: growth, table (the paper's Table I) and million (posts of 100 words), on synthetic data;
and source, which measures the training of a file of your own as million does.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from benchmarks.measuring import GRAFFITI, markdown_table, measure
from benchmarks.processes import ACTORS, watch
from benchmarks.synthetic import PAPER_POSTS, posts, write_posts
from graffiti_ray import Tagger
from graffiti_ray.models.tag_model import TagModel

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
    return side_by_side(counts, [costs(count, scratch) for count in counts])


def table(scratch: Path) -> str:
    documents, store, rows = list(posts(PAPER_POSTS)), scratch / "table", []
    for percent in (60, 70, 80, 90):
        trained = PAPER_POSTS * percent // 100
        source = write_posts(scratch / "part.jsonl", iter(documents[:trained]))
        measure(GRAFFITI, "run", source, "--no-fetch", "--store", store)
        times = (suggestion_ms(store, model, documents[-QUERIES:]) for model in ("atr", "similar"))
        rows.append([f"{percent}%", *(f"{ms:.2f}" for ms in times)])
    return markdown_table(["trained on", "atr, ms", "similar, ms"], rows)


def training(source: Path, store: Path) -> dict[str, float]:
    """`add` and then `train`, which together are `run`."""
    add = watch(GRAFFITI, "add", source, "--no-fetch", "--store", store)
    train = watch(GRAFFITI, "train", "--store", store)
    input_mb, model_mb = source.stat().st_size / (1 << 20), disk_mb((store / "model").resolve())
    both = add.cpu_s + train.cpu_s
    return {
        "add, s": add.seconds,
        "train, s": train.seconds,
        "both, s": add.seconds + train.seconds,
        "CPU, s": both.total(),
        **{f"of that {role}, s": both[role] for role in ("command", *ACTORS, "Ray")},
        "Master's share of the training's CPU, %": 100
        * train.cpu_s["Master"]
        / train.cpu_s.total(),
        "Master's memory, MB": (add.private_mb | train.private_mb)["Master"],
        "memory of all processes, MB": (add.private_mb | train.private_mb)["all"],
        "input, MB": input_mb,
        "store with the model, MB": disk_mb(store),
        "model, MB": model_mb,
        "model ÷ input": model_mb / input_mb,
        "parts": len(TagModel.load(store).part_sizes),
    }


def million(scratch: Path, counts: Sequence[int] = (100_000, 1_000_000)) -> str:
    columns = []
    for count in counts:
        source = write_posts(scratch / "short.jsonl", posts(count, words_per_post=100))
        columns.append(training(source, scratch / f"short-{count}"))
        print(count, columns[-1], file=sys.stderr, flush=True)
    return side_by_side(counts, columns)


def side_by_side(counts: Sequence[int], columns: list[dict[str, float]]) -> str:
    first, last = columns[0], columns[-1]
    rows = [
        [name, *(f"{column[name]:,.2f}" for column in columns), f"{last[name] / first[name]:.2f}"]
        for name in first
        if first[name]
    ]
    return markdown_table(["", *(f"{count:,} posts" for count in counts), "ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["growth", "table", "million"])
    parser.add_argument(
        "--posts", type=int, nargs="+", default=[100_000, 1_000_000], help="for million"
    )
    parser.add_argument("--source", type=Path, help="a JSONL file, for the part `source`")
    options = parser.parse_args()
    parts = {
        "growth": growth,
        "table": table,
        "million": lambda scratch: million(scratch, options.posts),
        "source": lambda scratch: json.dumps(training(options.source, scratch / "store"), indent=1),
    }
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            print(parts[name](Path(folder)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
