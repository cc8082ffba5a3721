"""Which parts answer for a text, and one answer from several."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from graffiti_ray.document import fold_tag
from graffiti_ray.models.parts.features import WORDS_READ
from graffiti_ray.models.parts.router import Router
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.suggestion import Example, Query, Suggestion
from graffiti_ray.models.verdicts import verdict

_LEAST_ODDS = 0.2  # against the likeliest part, for another one to be asked as well
_MOST_ASKED = 3
_CHARACTERS_READ = 7 * WORDS_READ
_QUERIES_AT_ONCE = 2000

Weights = dict[int, float]  # by part, falling, and adding up to 1


def weigh_parts(router: Router, queries: Sequence[Query]) -> list[Weights]:
    weights = []
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        starts = [
            Example("", q.text[:_CHARACTERS_READ], q.title[:_CHARACTERS_READ], q.url, tags=q.given)
            for q in queries[start : start + _QUERIES_AT_ONCE]
        ]
        for odds in router.odds(Piece.of(starts)):
            asked = np.argsort(-odds, kind="stable")[:_MOST_ASKED]
            asked = asked[odds[asked] >= _LEAST_ODDS]
            shares = odds[asked] / odds[asked].sum()
            weights.append(dict(zip(asked.tolist(), shares.tolist(), strict=True)))
    return weights


def mix(answers: Sequence[tuple[float, list[Suggestion]]], margin: float) -> list[Suggestion]:
    """A tag's probability is the weighted mean of the parts'. Its strongest part explains it."""
    shares: defaultdict[str, list[tuple[float, Suggestion]]] = defaultdict(list)
    for weight, suggestions in answers:
        for suggestion in suggestions:
            shares[fold_tag(suggestion.tag)].append((weight * suggestion.score, suggestion))
    mixed = []
    for found in shares.values():
        score = round(sum(share for share, _ in found), 4)
        _, strongest = max(found, key=lambda pair: pair[0])
        mixed.append(replace(strongest, score=score, verdict=verdict(score, margin)))
    return sorted(mixed, key=lambda suggestion: -suggestion.score)
