"""The last touches to a Tagger's answers."""

from collections.abc import Callable

from msgspec import UNSET

from graffiti_ray.models.answering import worth_showing
from graffiti_ray.models.suggestion import SimilarDocument, Suggestion
from graffiti_ray.models.verdicts import MOST_SHOWN

Describe = Callable[[int], tuple[str, str] | None]  # from a key's hash to an address and a title


def cut(suggestions: list[Suggestion], k: int | None) -> list[Suggestion]:
    return suggestions[: k or worth_showing([each.score for each in suggestions[:MOST_SHOWN]])]


def name_similar(answers: list[list[Suggestion]], describe: Describe) -> None:
    """One that cannot be named is left out."""
    for suggestion in (suggestion for answer in answers for suggestion in answer):
        if why := suggestion.explanation:
            found = ((each, each.key is not UNSET and describe(each.key)) for each in why.similar)
            why.similar = [SimilarDocument(*name, each.similarity) for each, name in found if name]
