"""Whether more tagged documents would help."""

from collections.abc import Mapping
from math import sqrt
from statistics import fmean, stdev

from graffiti_ray.evaluation.metrics import document_metrics
from graffiti_ray.evaluation.trial import Trial

METRIC = "nDCG@5"
WORTHWHILE_GAIN = 0.02


def advice(curve: Mapping[int, Trial]) -> str:
    """From the last doubling. `curve` has a trial for each number of tagged documents."""
    if len(curve) < 2 or len(curve[max(curve)].cases) < 2:
        return "There are too few tagged documents to draw a curve: more tagging would help."
    fewer, more = sorted(curve)[-2:]
    gains = [b - a for a, b in zip(_scores(curve[fewer]), _scores(curve[more]), strict=True)]
    gain, margin = fmean(gains), 2 * stdev(gains) / sqrt(len(gains))
    if gain - margin > 0 and gain >= WORTHWHILE_GAIN:
        verdict = "More tagging would help"
    elif gain - margin > 0 or gain + margin < WORTHWHILE_GAIN:
        verdict = "More tagging would change little"
    else:
        verdict = "There are too few test documents to tell whether more tagging would help"
    return (
        f"{verdict}: going from {fewer:,} to {more:,} tagged documents changed {METRIC} by"
        f" {gain:+.3f} (±{margin:.3f})."
    )


def _scores(trial: Trial) -> list[float]:
    return [
        document_metrics(case.tags, [suggestion.tag for suggestion in answer])[METRIC]
        for case, answer in trial.outcomes()
    ]
