"""Graffiti beside Annif on each corpus: `python -m benchmarks.speed CORPORA --peers PYTHON`.

A corpus is a folder with train.jsonl.gz and test.jsonl.gz.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.annif_peer import annif, inside_peers, prepare
from benchmarks.inside_peers import WARM_DOCUMENTS
from benchmarks.measuring import GRAFFITI, markdown_table, measure, read_jsonl
from benchmarks.serve import annif_server, graffiti_server, serving_mb
from benchmarks.synthetic import write_posts
from graffiti_ray import Tagger

SETTLE_S = 5  # for a started system's actors to finish starting
SERVED = 100  # documents, before a server's memory is read
FIT = """
import gzip, json, sys, time
documents = [json.loads(line) for line in gzip.open(sys.argv[1])]
started = time.perf_counter()
from graffiti_ray import Tagger
Tagger.fit(documents)
print(time.perf_counter() - started)
"""
COLUMNS = {  # each of Graffiti's figures, and the peer's that it stands beside
    "run, s": "train",
    "run on a started system, s": "train",
    "Tagger.fit, s": "train",
    "run with one more document, s": "train",
    "suggest the test file, s": "index",
    "one document, warm, ms": "warm",
    "cold suggest --text, s": "cold",
    "serving, private MB": "memory",
}


def warm_ms(store: Path, documents: list[dict]) -> float:
    tagger, seconds = Tagger.load(store), []
    for document in documents[:WARM_DOCUMENTS]:
        started = time.perf_counter()
        tagger.suggest(document["text"], title=document["title"])
        seconds.append(time.perf_counter() - started)
    return 1000 * statistics.median(seconds)


def time_graffiti(corpus: Path, scratch: Path) -> tuple[list[float], float]:
    """The figures of COLUMNS, and the peak memory of `run` in MB."""
    train, test = corpus / "train.jsonl.gz", corpus / "test.jsonl.gz"
    cold, started = ("--store", scratch / "cold"), ("--store", scratch / "started")
    run = measure(GRAFFITI, "run", train, "--no-fetch", *cold, memory=True)
    measure(GRAFFITI, "start", *started)
    try:
        time.sleep(SETTLE_S)
        run_started = measure(GRAFFITI, "run", train, "--no-fetch", *started)
    finally:
        measure(GRAFFITI, "shutdown", *started)
    batch = measure(GRAFFITI, "suggest", test, "--no-fetch", "--json", *cold)
    documents = read_jsonl(test)
    one = (measure(GRAFFITI, "suggest", "--text", d["text"], *cold).seconds for d in documents[:3])
    warm = warm_ms(scratch / "cold", documents)
    fit = float(measure(sys.executable, "-c", FIT, train).output)
    one_more = write_posts(scratch / "one more.jsonl", iter(documents[:1]))
    learnt = measure(GRAFFITI, "run", one_more, "--no-fetch", *started).seconds
    trainings = run.seconds, run_started.seconds, fit, learnt
    figures = [*trainings, batch.seconds, warm, statistics.median(one)]
    server = graffiti_server(scratch / "cold")
    return [*figures, serving_mb(server, "graffiti", documents[:SERVED], scratch)], run.peak_mb


def time_peers(corpus: Path, scratch: Path, peers: Path) -> dict[str, float]:
    train_s = prepare(corpus, scratch, peers)["train_s"]
    text = read_jsonl(scratch / "test.jsonl")[0]["text"]
    served = read_jsonl(corpus / "test.jsonl.gz")[:SERVED]
    return {
        "train": train_s,
        "index": annif(peers, scratch, "index", "-f", "-O", "out.jsonl", "ensemble", "test.jsonl"),
        "warm": inside_peers(peers, scratch, "warm_annif"),
        "cold": annif(peers, scratch, "suggest", "ensemble", stdin=text),
        "memory": serving_mb(annif_server(peers), "ensemble", served, scratch),
        "fasttext": inside_peers(peers, scratch, "warm_fasttext"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--peers", type=Path, required=True, help="the peers' Python")
    parser.add_argument("--only", nargs="+", help="these corpora")
    options = parser.parse_args()
    corpora = [path.parent for path in sorted(options.corpora.glob("*/train.jsonl.gz"))]
    corpora = [corpus for corpus in corpora if not options.only or corpus.name in options.only]
    if not corpora:
        parser.error(f"{options.corpora} has no folder with a train.jsonl.gz")

    rows, ratios = [], []
    for corpus in corpora:
        with tempfile.TemporaryDirectory() as scratch:
            ours, peak_mb = time_graffiti(corpus, Path(scratch))
            theirs = time_peers(corpus, Path(scratch) / "annif", options.peers.absolute())
        pairs = list(zip(ours, (theirs[name] for name in COLUMNS.values()), strict=True))
        ratios.append([peer / own for own, peer in pairs])
        cells = [" / ".join(f"{x:.3g}" if x < 100 else f"{x:.0f}" for x in pair) for pair in pairs]
        rows.append([corpus.name, *cells, f"{theirs['fasttext']:.2g}", f"{peak_mb:,.0f}"])
        print(*rows[-1], sep=" | ", file=sys.stderr)
    means = [
        f"**{statistics.geometric_mean(column):.1f}x**" for column in zip(*ratios, strict=True)
    ]
    header = ["Graffiti / Annif", *COLUMNS, "fastText, warm, ms", "memory of run, MB"]
    print(markdown_table(header, [*rows, ["ratio, geometric mean", *means, "", ""]]))


if __name__ == "__main__":
    main()
