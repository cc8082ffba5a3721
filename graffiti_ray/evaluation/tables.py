"""The figures as rows of text, for the terminal and the report alike. The header comes first."""

from collections.abc import Mapping, Sequence
from itertools import islice

from graffiti_ray.evaluation.metrics import CUTOFFS
from graffiti_ray.evaluation.trial import AS_YOU_GO, Trial
from graffiti_ray.models.tally import Tally

Table = list[list[str]]
CURVES = {"hit": "top-k accuracy", "recall": "tag recall", "precision": "tag precision"}
HEADLINE = ("P@1", "F1@5", "nDCG@5")
COMMONEST_TAGS = 10
FEW = 50
MODELS = {
    "blend": "the model that Graffiti uses, so this row is its score",
    "graffiti": "for comparison, the word counts of the 2007 paper that gave Graffiti its name",
    "atr": "for comparison, the keyword method of the paper Automatic Tag Recommendation",
    "similar": "for comparison, the tags of the most similar documents",
    AS_YOU_GO: "blend, when it learns each test document after predicting it",
}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def signed(score: float | None) -> str:
    return "-" if score is None else f"{score:+.2f}"


def headline_table(trials: Sequence[Trial]) -> Table:
    rows = [
        [
            trial.model,
            *(f"{trial.metrics[name]:.3f}" for name in HEADLINE),
            signed(trial.total.score),
            percent(trial.yes_precision),
            f"{trial.ms_per_document:.2f}",
        ]
        for trial in trials
    ]
    return [["model", *HEADLINE, "tag score", "yes is right", "ms/document"], *rows]


def cutoff_table(trials: Sequence[Trial], metric: str) -> Table:
    rows = [[t.model, *(f"{t.metrics[f'{metric}@{k}']:.3f}" for k in CUTOFFS)] for t in trials]
    return [[CURVES[metric], *(f"k={k}" for k in CUTOFFS)], *rows]


def tag_table(trials: Sequence[Trial]) -> Table:
    rows = [
        [tag, f"{uses:,}", *(signed(trial.tallies[folded].score) for trial in trials)]
        for folded, (tag, uses) in islice(trials[0].true_tags.items(), COMMONEST_TAGS)
    ]
    return [["tag score", "documents", *(trial.model for trial in trials)], *rows]


def tally_table(tallies: Mapping[str, Tally]) -> Table:
    rows = [
        [tag, signed(tally.score), f"{tally.tp:,}", f"{tally.fp:,}", f"{tally.fn:,}"]
        for tag, tally in tallies.items()
    ]
    return [["tag", "score", "right yes", "wrong yes", "wrong no"], *rows]


def in_plain_words(trial: Trial) -> str:
    caveat = " With so few test documents, this is rough." if len(trial.cases) < FEW else ""
    return (
        f"With {trial.model}, the first suggestion was right for {percent(trial.metrics['P@1'])}"
        f" of the documents, and the first 6 held {percent(trial.metrics['recall@6'])}"
        f" of a document's tags.{caveat}"
    )


def models_explained(trials: Sequence[Trial]) -> list[str]:
    return [f"{trial.model}: {MODELS[trial.model]}." for trial in trials]


def gain_as_you_go(frozen: Trial, learning: Trial) -> str:
    before, after = frozen.metrics["nDCG@5"], learning.metrics["nDCG@5"]
    gain = f" ({after / before - 1:+.1%})" if before else ""
    return f"Learning each decision at once takes nDCG@5 from {before:.3f} to {after:.3f}{gain}."
