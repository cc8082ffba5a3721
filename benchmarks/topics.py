"""Discovery, declared tags and meaning, through the operations that the commands call.

    python -m benchmarks.topics CORPORA [NAME...]

Starting with no tags: the newest 1,000 training documents, with their tags hidden.
Trained as usual: the newest 2,500 training documents, and the first 500 of the test split.
"""

import argparse
import re
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.measuring import markdown_table, read_jsonl
from benchmarks.topic_weights.encoding import VECTORS
from graffiti_ray import Tagger
from graffiti_ray.document import fold_tag
from graffiti_ray.evaluation.metrics import ranking_metrics
from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.models.topic import Topic
from graffiti_ray.operations.meaning import choose_meaning
from graffiti_ray.operations.rows import read_documents
from graffiti_ray.operations.suggesting import stored_documents
from graffiti_ray.operations.topics import (
    adopt_topics,
    declare_tags,
    discover_topics,
    undeclare_tags,
)
from graffiti_ray.store.layout import Store
from graffiti_ray.store.vectors import vectors_path
from tests.support.filled_store import filled_store
from tests.support.local_training import local_trainer

ENGLISH = ["simonw-links", "digitalgov", "se-cooking", "se-startups"]
NAMES = 30

Answers = list[list[Suggestion]]
Figures = dict[str, float]


def ndcg(answers: Answers, truths: Sequence[set[str]]) -> float:
    """At 5, over the documents that have a true tag."""
    pairs = zip(truths, answers, strict=True)
    return ranking_metrics((t, [s.tag for s in answer]) for t, answer in pairs if t)["nDCG@5"]


def store_of(folder: Path, documents: list[dict]) -> Store:
    return filled_store(folder, read_documents(documents))


def train(store: Store, meaning: bool) -> None:
    choose_meaning(store, meaning)
    if meaning and VECTORS.exists():  # it saves encoding the same texts again
        shutil.copytree(VECTORS, vectors_path(store))
    local_trainer(store, processes=1).train()


def stored_answers(store: Store, documents: list[dict]) -> Answers:
    queries = {each.query.url: each.query for each in stored_documents(store, untagged=True)}
    return Tagger.load(store.path).suggest_batch([queries[d["url"]] for d in documents], k=NAMES)


def trained_as_usual(store: Store, test: list[dict]) -> Figures:
    truths, scores, seconds = [set(map(fold_tag, d["tags"])) for d in test], [], []
    for meaning in (False, True):
        train(store, meaning)
        tagger, started = Tagger.load(store.path), time.process_time()
        # In batches so small that they stay in this process, whose time is measured.
        batches = (test[start : start + 250] for start in range(0, len(test), 250))
        answers = [answer for batch in batches for answer in tagger.suggest_batch(batch, k=5)]
        seconds.append(time.process_time() - started)
        scores.append(ndcg(answers, truths))
    return {
        "trained: nDCG@5": scores[0],
        "trained: meaning over without": scores[1] / scores[0],
        "meaning: ms of CPU a document": 1000 * (seconds[1] - seconds[0]) / len(test),
    }


def with_no_tags(store: Store, documents: list[dict]) -> Figures:
    uses = Counter(fold_tag(tag) for document in documents for tag in document["tags"])
    names = sorted(dict(uses.most_common(NAMES)))
    truths = [set(map(fold_tag, document["tags"])) & set(names) for document in documents]
    topics = discover_topics(store, NAMES).topics
    commonest = {_loosely(tag) for tag, _ in uses.most_common(100)}
    declare_tags(store, [Topic(name) for name in names])
    by_words = stored_answers(store, documents)
    train(store, meaning=True)
    by_meaning = stored_answers(store, documents)
    pairs = zip(by_meaning, truths, strict=True)
    right = [
        fold_tag(s.tag) in truth for answer, truth in pairs for s in answer if s.verdict == "yes"
    ]
    undeclare_tags(store, names)
    adopt_topics(store, topics)
    best = [answer[0].verdict if answer else "no" for answer in stored_answers(store, documents)]
    return {
        "discovered among the 100 commonest": sum(_loosely(t.tag) in commonest for t in topics),
        "names alone: nDCG@5": ndcg(by_words, truths),
        "names and meaning: nDCG@5": ndcg(by_meaning, truths),
        "names and meaning: recall of yes": sum(right) / sum(map(len, truths)),
        "names and meaning: precision of yes": mean(right or [0]),
        "adopted, with meaning: unsure or better": mean(verdict != "no" for verdict in best),
    }


def _loosely(tag: str) -> str:
    """Without separators and a plural's ending."""
    return re.sub(r"[\s._-]|e?s$|e$", "", fold_tag(tag))


def measure(corpus: Path, titles_only: bool, training: int) -> Figures:
    cut = {"text": ""} if titles_only else {}
    documents = [d | cut for d in read_jsonl(corpus / "train.jsonl.gz")[-training:]]
    test = [d | cut for d in read_jsonl(corpus / "test.jsonl.gz")[:500]]
    with TemporaryDirectory(prefix="graffiti-topics-") as scratch:
        tagged = store_of(Path(scratch, "tagged"), documents)
        figures = trained_as_usual(tagged, test)
        untagged = store_of(
            Path(scratch, "untagged"), [d | {"tags": []} for d in documents[-1000:]]
        )
        return with_no_tags(untagged, documents[-1000:]) | figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=ENGLISH)
    parser.add_argument("--training", type=int, default=2500, help="documents")
    arguments = parser.parse_args()
    for titles_only in (False, True):
        corpora = (arguments.corpora / name for name in arguments.names)
        figures = [measure(corpus, titles_only, arguments.training) for corpus in corpora]
        columns = {name: [each[name] for each in figures] for name in figures[0]}
        rows = [[name, *(f"{v:.3f}" for v in (*row, mean(row)))] for name, row in columns.items()]
        heading = "titles only" if titles_only else "whole text"
        print(markdown_table([heading, *arguments.names, "mean"], rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
