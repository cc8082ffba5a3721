"""The tags that a model predicts best and worst, with examples."""

from dataclasses import dataclass

from graffiti_ray.document import fold_tag
from graffiti_ray.evaluation.holdout import HeldOut
from graffiti_ray.evaluation.trial import Trial
from graffiti_ray.models.tally import Tally

SHOWN_TAGS = 8
SHOWN_EXAMPLES = 2
ENOUGH_USES = 5  # fewer give a score of -1 or 1 by chance


@dataclass(frozen=True)
class TagExample:
    case: HeldOut
    score: float  # 0 when the tag was not suggested
    has_tag: bool


@dataclass(frozen=True)
class RatedTag:
    tag: str
    documents: int
    tally: Tally
    examples: list[TagExample]
    learnt: bool


def best_and_worst(trial: Trial) -> tuple[list[RatedTag], list[RatedTag]]:
    """Among the commoner tags of the test documents."""
    uses = {tag: count for tag, (_, count) in trial.true_tags.items()}
    scores = {tag: score for tag in uses if (score := trial.tallies[tag].score) is not None}
    common = [tag for tag in scores if uses[tag] >= ENOUGH_USES]
    if len(common) < 2 * SHOWN_TAGS:
        common = list(scores)[: 2 * SHOWN_TAGS]
    better_half = sorted(common, key=lambda tag: -scores[tag])[: (len(common) + 1) // 2]
    best = [tag for tag in better_half[:SHOWN_TAGS] if scores[tag] > -1]
    worst = sorted((t for t in common if t not in best and scores[t] < 1), key=scores.__getitem__)
    return (
        [_rate(trial, tag, mistakes=False) for tag in best],
        [_rate(trial, tag, mistakes=True) for tag in worst[:SHOWN_TAGS]],
    )


def _rate(trial: Trial, folded: str, *, mistakes: bool) -> RatedTag:
    examples = []
    for case, answer in trial.outcomes():
        suggestion = next((each for each in answer if fold_tag(each.tag) == folded), None)
        verdict = suggestion.verdict if suggestion else "no"
        has_tag = folded in map(fold_tag, case.tags)
        wrong = verdict == ("no" if has_tag else "yes")
        # A report gets passed around, so it names no private document.
        if not case.private and (wrong if mistakes else has_tag and verdict == "yes"):
            examples.append(TagExample(case, suggestion.score if suggestion else 0, has_tag))
    examples.sort(key=lambda example: abs(example.has_tag - example.score), reverse=mistakes)
    learnt = folded in map(fold_tag, trial.learnt_tags)
    tag, documents = trial.true_tags[folded]
    return RatedTag(tag, documents, trial.tallies[folded], examples[:SHOWN_EXAMPLES], learnt)
