"""Which documents to review first: `python -m benchmarks.review_order CORPUS...`.

A corpus is a folder with train.jsonl.gz. Of its newest tagged documents, a few start the model,
and half of the others wait for review. A simulated person gives some of those their true tags.
"""

import argparse
import math
import random
from pathlib import Path
from statistics import mean

from benchmarks.measuring import markdown_table, read_jsonl
from graffiti_ray import Tagger
from graffiti_ray.models.suggestion import Suggestion

TAGGED, WAITING, REVIEWED, AT_A_TIME = 30, 300, 60, 10
SEEDS = 3
CHARACTERS = 2000
ORDERS = {
    "newest": lambda tags: 0,
    "least sure": lambda tags: tags[0].score if tags else 0,
    "most undecided tags": lambda tags: -sum(tag.score * (1 - tag.score) for tag in tags),
}


def suggest(tagger: Tagger, documents: list[dict]) -> list[list[Suggestion]]:
    rows = [{"title": each["title"], "text": each["text"]} for each in documents]
    return tagger.suggest_batch(rows, k=5, known_only=True)


def ndcg(tagger: Tagger, documents: list[dict]) -> float:
    scores = []
    for document, tags in zip(documents, suggest(tagger, documents), strict=True):
        true = {tag.lower() for tag in document["tags"]}
        gain = sum(1 / math.log2(i + 2) for i, tag in enumerate(tags) if tag.tag.lower() in true)
        scores.append(gain / sum(1 / math.log2(i + 2) for i in range(min(5, len(true)))))
    return mean(scores)


def simulate(documents: list[dict], order: str, seed: int) -> tuple[float, float]:
    """nDCG@5 on documents that were never in the queue, and on those left in it."""
    places = list(range(len(documents)))
    random.Random(seed).shuffle(places)
    tagger = Tagger.fit([documents[place] for place in places[:TAGGED]])
    queue = [documents[place] for place in sorted(places[-WAITING:], reverse=True)]
    for _ in range(REVIEWED // AT_A_TIME):
        urgency = list(map(ORDERS[order], suggest(tagger, queue)))
        queue = [queue[place] for place in sorted(range(len(queue)), key=urgency.__getitem__)]
        for document in queue[:AT_A_TIME]:
            tagger.learn(document["text"], document["tags"], title=document["title"])
        del queue[:AT_A_TIME]
    return ndcg(tagger, [documents[p] for p in places[TAGGED:-WAITING]]), ndcg(tagger, queue)


def newest(corpus: Path) -> list[dict]:
    tagged = [each for each in read_jsonl(corpus / "train.jsonl.gz") if each["tags"]]
    tagged.sort(key=lambda each: each.get("date") or "")
    return [each | {"text": each["text"][:CHARACTERS]} for each in tagged[-TAGGED - 2 * WAITING :]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    corpora, rows = list(map(newest, parser.parse_args().corpora)), []
    for order in ORDERS:
        runs = [simulate(corpus, order, seed) for corpus in corpora for seed in range(SEEDS)]
        rows.append([order, *(f"{mean(column):.3f}" for column in zip(*runs, strict=True))])
    print(markdown_table(["first", "nDCG@5, other documents", "nDCG@5, rest of the queue"], rows))


if __name__ == "__main__":
    main()
