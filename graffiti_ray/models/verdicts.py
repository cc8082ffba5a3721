"""What a tag's probability means for the user."""

from graffiti_ray.models.suggestion import Verdict

MOST_SHOWN = 15  # tags of one document, unless a number is asked for


def verdict(score: float, margin: float) -> Verdict:
    distance = round(score - 0.5, 6)
    return "yes" if distance >= margin else "no" if distance <= -margin else "unsure"
