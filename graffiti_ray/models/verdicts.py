"""What a tag's probability means for the user."""

from collections.abc import Sequence

from graffiti_ray.models.suggestion import Suggestion, Verdict

MOST_SHOWN = 15  # tags of one document, unless a number is asked for


def verdict(score: float, margin: float) -> Verdict:
    distance = round(score - 0.5, 6)
    return "yes" if distance >= margin else "no" if distance <= -margin else "unsure"


def worth_showing(scores: Sequence[float]) -> int:
    """How many of these falling probabilities give the highest expected F1."""
    expected_tags, right, best = max(sum(scores), 1.0), 0.0, 0.0
    for count, score in enumerate(scores):
        right += score
        if (expected := right / (count + 1 + expected_tags)) <= best:
            return count  # and each later tag would lower it further
        best = expected
    return len(scores)


def shown_tags(suggestions: list[Suggestion], k: int | None) -> list[Suggestion]:
    """The best `k`, or without `k` as many as are worth showing."""
    return suggestions[: k or worth_showing([each.score for each in suggestions[:MOST_SHOWN]])]
