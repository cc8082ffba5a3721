"""Crawl a corpus through the feeds of its 139 commonest tags, and compare with its clean text.

    python -m benchmarks.crawl_quality CORPUS_FOLDER

The folder has train.jsonl.gz and test.jsonl.gz. All settings are the defaults.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import GRAFFITI, markdown_table, measure, read_jsonl
from graffiti_ray import Tagger
from graffiti_ray.evaluation.metrics import ranking_metrics
from graffiti_ray.models.suggestion import Query
from tests.support.site import Site

TAGS = 139


def with_tags(documents: list[dict], tags: set[str]) -> list[dict]:
    kept = (d | {"tags": sorted(tags & {tag.casefold() for tag in d["tags"]})} for d in documents)
    return [document | {"title": document["title"] or ""} for document in kept if document["tags"]]


def ndcg(store: Path, test: list[dict]) -> float:
    measure(GRAFFITI, "train", "--store", store)
    answers = Tagger.load(store).suggest_batch([Query(d["text"], d["title"]) for d in test], k=5)
    cases = ((d["tags"], [s.tag for s in answer]) for d, answer in zip(test, answers, strict=True))
    return ranking_metrics(cases)["nDCG@5"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    train, test = (read_jsonl(corpus / f"{part}.jsonl.gz") for part in ("train", "test"))
    uses = Counter(tag.casefold() for document in train for tag in document["tags"])
    tags = {tag for tag, _ in uses.most_common(TAGS)}
    train, test = with_tags(train, tags), with_tags(test, tags)
    per_page = max(uses.values()) // 5  # so that the default page limit reaches every entry
    with tempfile.TemporaryDirectory() as name, Site(train, 20, per_page=per_page) as site:
        crawled, clean, file = (Path(name) / part for part in ("crawled", "clean", "clean.jsonl"))
        feeds = "--feed", site.template, "--allow-host", "127.0.0.0/8"
        measure(GRAFFITI, "follow", *feeds, "--store", crawled, "--", *sorted(tags))
        crawl = measure(GRAFFITI, "start", "--once", "--store", crawled, memory=True)
        lines = measure(GRAFFITI, "export", "--store", crawled).output.split("\n")[:-1]
        stored = {d["url"]: sorted(d["tags"]) for d in map(json.loads, lines) if d["text"]}
        same = [document | {"url": site.page_url(n)} for n, document in enumerate(train)]
        file.write_text("".join(json.dumps(document) + "\n" for document in same))
        measure(GRAFFITI, "add", file, "--no-fetch", "--store", clean)
        figures = {
            "corpus": corpus.name,
            "tags": len(tags),
            "listed": len(train),
            "stored with text and all tags": sum(stored.get(d["url"]) == d["tags"] for d in same),
            "fetched twice": sum(count > 1 for count in site.page_counts().values()),
            "seconds": round(crawl.seconds),
            "peak MB": round(crawl.peak_mb),
            "nDCG@5, crawled": f"{ndcg(crawled, test):.3f}",
            "nDCG@5, clean": f"{ndcg(clean, test):.3f}",
        }
    print(markdown_table(list(figures), [list(figures.values())]))


if __name__ == "__main__":
    main()
