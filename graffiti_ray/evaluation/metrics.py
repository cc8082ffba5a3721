"""How well suggestions match the tags that people gave."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import log2
from statistics import fmean

from msgspec import Struct

from graffiti_ray.document import fold_tag

CUTOFFS = (3, 6, 9, 12, 15)  # the ATR paper's
DISCOUNTS = [1 / log2(rank + 2) for rank in range(5)]
CALIBRATION_BINS = 10


class Bin(Struct, frozen=True):
    """Suggestions of about the same confidence."""

    score: float
    right: float  # the share that people also gave
    suggestions: int


def ranking_metrics(cases: Iterable[tuple[Iterable[str], Iterable[str]]]) -> dict[str, float]:
    """Means over documents, from each one's true tags (at least one) and ranked suggestions."""
    rows = [document_metrics(tags, ranked) for tags, ranked in cases]
    return {name: fmean(row[name] for row in rows) for name in rows[0]}


def document_metrics(tags: Iterable[str], ranked: Iterable[str]) -> dict[str, float]:
    truth = set(map(fold_tag, tags))
    hits = [tag in truth for tag in dict.fromkeys(map(fold_tag, ranked))]
    gain = sum(hit * discount for hit, discount in zip(hits, DISCOUNTS, strict=False))
    metrics = {
        "P@1": sum(hits[:1]),
        "F1@5": 2 * sum(hits[:5]) / (5 + len(truth)),
        "nDCG@5": gain / sum(DISCOUNTS[: len(truth)]),
    }
    for k in CUTOFFS:
        right = sum(hits[:k])
        metrics[f"hit@{k}"] = right > 0
        metrics[f"recall@{k}"] = right / len(truth)
        metrics[f"precision@{k}"] = right and right / len(hits[:k])
    return metrics


def calibration(outcomes: Iterable[tuple[float, bool]]) -> Sequence[Bin]:
    """From each suggestion's score and whether it was right. Empty bins are left out."""
    bins: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for score, right in outcomes:
        bins[min(int(score * CALIBRATION_BINS), CALIBRATION_BINS - 1)].append((score, right))
    return [
        Bin(fmean(score for score, _ in members), fmean(hit for _, hit in members), len(members))
        for _, members in sorted(bins.items())
    ]
