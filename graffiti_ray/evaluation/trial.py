"""Asking each model about the test documents, and scoring its answers."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from graffiti_ray.document import fold_tag
from graffiti_ray.evaluation.holdout import HeldOut
from graffiti_ray.evaluation.metrics import CUTOFFS, Bin, calibration, ranking_metrics
from graffiti_ray.models.suggestion import MODEL_NAMES, Query, Suggestion
from graffiti_ray.models.tally import Tally, tally_tags
from graffiti_ray.progress import Progress
from graffiti_ray.store.tag_book import count_tags

BATCH = 500
AS_YOU_GO = "as-you-go"


class TestedTagger(Protocol):
    """The part of the Tagger that a trial needs."""

    @property
    def tags(self) -> list[str]: ...

    def suggest_batch(
        self, texts: list[Query], *, k: int, model: str
    ) -> list[list[Suggestion]]: ...

    def learn(self, text: str, tags: Sequence[str], *, title: str, url: str | None) -> None: ...


@dataclass
class Trial:
    """One model's suggestions for every test document."""

    model: str
    cases: Sequence[HeldOut]
    answers: Sequence[Sequence[Suggestion]]
    seconds: float
    learnt_tags: Sequence[str]

    def outcomes(self) -> Iterator[tuple[HeldOut, Sequence[Suggestion]]]:
        return zip(self.cases, self.answers, strict=True)

    @property
    def ms_per_document(self) -> float:
        return 1000 * self.seconds / len(self.cases)

    @cached_property
    def metrics(self) -> dict[str, float]:
        return ranking_metrics(
            (case.tags, [suggestion.tag for suggestion in answer])
            for case, answer in self.outcomes()
        )

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """By folded tag."""
        return tally_tags(
            (case.tags, {suggestion.tag: suggestion.verdict for suggestion in answer})
            for case, answer in self.outcomes()
        )

    @cached_property
    def total(self) -> Tally:
        return sum(self.tallies.values(), Tally())

    @property
    def yes_precision(self) -> float | None:
        said = self.total.tp + self.total.fp
        return self.total.tp / said if said else None

    @cached_property
    def true_tags(self) -> dict[str, tuple[str, int]]:
        """For each folded tag of the test documents, its spelling and uses; commonest first."""
        counts = count_tags(case.tags for case in self.cases)
        return dict(sorted(counts.items(), key=lambda item: (-item[1][1], item[0])))

    def calibration(self) -> Sequence[Bin]:
        return calibration(
            (suggestion.score, fold_tag(suggestion.tag) in map(fold_tag, case.tags))
            for case, answer in self.outcomes()
            for suggestion in answer
        )

    def summary(self) -> dict[str, object]:
        """One line of `evaluate --json`."""
        spellings = count_tags([s.tag for s in answer] for answer in self.answers) | self.true_tags
        uses = Counter({folded: count for folded, (_, count) in self.true_tags.items()})
        return {
            "model": self.model,
            "documents": len(self.cases),
            **{name: round(value, 4) for name, value in self.metrics.items()},
            "tag_score": _rounded(self.total.score),
            "yes_precision": _rounded(self.yes_precision),
            "ms_per_document": round(self.ms_per_document, 4),
            "tags": [
                tally_summary(spellings[folded][0], tally) | {"documents": uses[folded]}
                for folded, tally in sorted(self.tallies.items())
            ],
        }


def tally_summary(tag: str, tally: Tally) -> dict[str, object]:
    counts = {"tp": tally.tp, "fp": tally.fp, "fn": tally.fn}
    return {"tag": tag, "score": _rounded(tally.score), **counts}


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def run_trial(
    tagger: TestedTagger, model: str, cases: Sequence[HeldOut], progress: Progress
) -> Trial:
    queries, k = [case.query for case in cases], CUTOFFS[-1]
    tagger.suggest_batch(queries[:1], k=k, model=model)  # so that loading is not timed
    answers: list[list[Suggestion]] = []
    started = time.perf_counter()
    for start in range(0, len(queries), BATCH):
        progress(f"Testing {model}", start / len(queries))
        answers += tagger.suggest_batch(queries[start : start + BATCH], k=k, model=model)
    return Trial(model, cases, answers, time.perf_counter() - started, tagger.tags)


def run_trial_as_you_go(
    tagger: TestedTagger, cases: Sequence[HeldOut], progress: Progress
) -> Trial:
    """The default model, which learns each document after it has predicted it, oldest first."""
    ordered, known = sorted(cases, key=lambda case: case.date or ""), tagger.tags
    answers: list[list[Suggestion]] = []
    started = time.perf_counter()
    for number, case in enumerate(ordered):
        progress("Testing and learning", number / len(ordered))
        query = case.query
        answers += tagger.suggest_batch([query], k=CUTOFFS[-1], model=MODEL_NAMES[0])
        tagger.learn(query.text, case.tags, title=query.title, url=query.url)
    return Trial(AS_YOU_GO, ordered, answers, time.perf_counter() - started, known)
