"""How good the suggestions are, through the real commands, on each corpus's test split.

python -m benchmarks.quality CORPORA [NAME...]
"""

import argparse
import json
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.measuring import GRAFFITI, markdown_table, measure, read_jsonl
from benchmarks.synthetic import write_posts
from graffiti_ray.document import fold_tag
from graffiti_ray.evaluation.metrics import calibration, ranking_metrics
from graffiti_ray.models.suggestion import MODEL_NAMES

PAPER_MODELS = MODEL_NAMES[1:]
# nDCG@5 of Annif 1.5.0's ensemble of Bonsai and MLLM, mixed in the best way for each test split.
ANNIF = {
    "digitalgov": 0.533,
    "simonw-links": 0.515,
    "se-cooking": 0.710,
    "se-science": 0.614,
    "se-startups": 0.543,
    "linuxtoy-zh": 0.631,
    "coolshell-zh": 0.510,
    "jser-links-ja": 0.796,
    "annif-library-fi": 0.449,
}

Outcomes = list[tuple[list[str], list[dict]]]  # each document's true tags and its suggestions


def train(documents: list[dict], store: Path) -> Path:
    source = write_posts(store.with_suffix(".jsonl"), iter(documents))
    measure(GRAFFITI, "run", source, "--no-fetch", "--store", store)
    return store


def suggest(store: Path, documents: list[dict], *options: str) -> Outcomes:
    source = write_posts(store.with_name("asked.jsonl"), iter(documents))
    command = (GRAFFITI, "suggest", source, "-k", 15, "--json", "--no-fetch", "--store", store)
    lines = measure(*command, *options).output.rstrip("\n").split("\n")
    return [(d["tags"], json.loads(line)["tags"]) for d, line in zip(documents, lines, strict=True)]


def ndcg(outcomes: Outcomes) -> float:
    return ranking_metrics((tags, [s["tag"] for s in found]) for tags, found in outcomes)["nDCG@5"]


def judged(outcomes: Outcomes, top: int | None = None) -> list[tuple[dict, bool]]:
    return [
        (suggestion, fold_tag(suggestion["tag"]) in map(fold_tag, tags))
        for tags, found in outcomes
        for suggestion in found[:top]
    ]


def yes_verdicts(outcomes: Outcomes) -> list[bool]:
    return [right for suggestion, right in judged(outcomes) if suggestion["verdict"] == "yes"]


def calibration_error(outcomes: Outcomes) -> float:
    bins = calibration((s["score"], right) for s, right in judged(outcomes, top=5))
    return fmean([abs(b.score - b.right) for b in bins], [b.suggestions for b in bins])


def completion(store: Path, test: list[dict], plain: Outcomes) -> tuple[float, float]:
    """nDCG@5 on a document's other tags, when its first is only left out and when it is given."""
    rows = [row for row, document in enumerate(test) if len(document["tags"]) > 1]
    given = suggest(store, [test[r] | {"tags": test[r]["tags"][:1]} for r in rows], "--complete")
    left_out = [
        (tags[1:], [s for s in found if fold_tag(s["tag"]) != fold_tag(tags[0])])
        for tags, found in (plain[row] for row in rows)
    ]
    return ndcg(left_out), ndcg([(a[0], b[1]) for a, b in zip(left_out, given, strict=True)])


def assess(corpus: Path, scratch: Path, pooled: dict[str, Outcomes]) -> dict[str, float]:
    """Also adds the corpus's outcomes to `pooled`."""
    documents, test = read_jsonl(corpus / "train.jsonl.gz"), read_jsonl(corpus / "test.jsonl.gz")
    store = train(documents, scratch / "all")
    plain = suggest(store, test)
    yes = yes_verdicts(plain)
    dead_links = [d | {"text": ""} if n % 3 == 0 and d["title"] else d for n, d in enumerate(test)]
    mixed = suggest(store, dead_links)
    pooled["plain"] += plain
    pooled["mixed"] += mixed
    figures = {
        "Annif": ANNIF[corpus.name],
        "blend": ndcg(plain),
        **{model: ndcg(suggest(store, test, "--model", model)) for model in PAPER_MODELS},
        "known only": ndcg(suggest(store, test, "--known-only")),
        "yes right": sum(yes) / max(len(yes), 1),
        "found by yes": sum(yes) / sum(len(set(map(fold_tag, d["tags"]))) for d in test),
        "ECE": calibration_error(plain),
        "ECE, a third title-only": calibration_error(mixed),
    }
    figures["one tag left out"], figures["one tag given"] = completion(store, test, plain)
    for name, step in (("half", 2), ("an eighth", 8)):
        figures[name] = ndcg(suggest(train(documents[::step], scratch / f"{step}"), test))
    store = train(documents[-100:], scratch / "newest")
    figures["blend, 100 documents"] = ndcg(suggest(store, test))
    papers = [ndcg(suggest(store, test, "--model", model)) for model in PAPER_MODELS]
    return figures | {"best paper model, 100 documents": max(papers)}


def table(results: dict[str, dict[str, float]], columns: list[str], ratios: bool = False) -> str:
    rows = {
        name: [figures[column] / (figures["Annif"] if ratios else 1) for column in columns]
        for name, figures in results.items()
    }
    by_column = list(zip(*rows.values(), strict=True))
    summaries = {"mean": fmean, "median": median, "lowest": min} if ratios else {"mean": fmean}
    rows |= {f"**{name}**": list(map(summary, by_column)) for name, summary in summaries.items()}
    cells = [[name, *(f"{value:.3f}" for value in row)] for name, row in rows.items()]
    return markdown_table(["corpus", *columns], cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of NAME/{train,test}.jsonl.gz")
    parser.add_argument("names", nargs="*", default=list(ANNIF))
    arguments = parser.parse_args()
    results, pooled = {}, {"plain": [], "mixed": []}
    for name in arguments.names:
        with TemporaryDirectory() as scratch:
            results[name] = assess(arguments.corpora / name, Path(scratch), pooled)
    little = ["blend, 100 documents", "best paper model, 100 documents"]
    print(
        "nDCG@5",
        table(results, ["Annif", *MODEL_NAMES]),
        "nDCG@5 over Annif's",
        table(results, ["blend", "known only", "half", "an eighth"], ratios=True),
        f"Pooled, {fmean(yes_verdicts(pooled['plain'])):.1%} of yes verdicts are right, and ECE is"
        f" {calibration_error(pooled['plain']):.3f}, or {calibration_error(pooled['mixed']):.3f}"
        " with a third title-only",
        table(results, ["yes right", "found by yes", "ECE", "ECE, a third title-only"]),
        "nDCG@5 with few documents, and on a document's other tags",
        table(results, [*little, "one tag left out", "one tag given"]),
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
