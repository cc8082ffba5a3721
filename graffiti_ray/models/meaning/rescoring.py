"""A second opinion on the blend's known tags, from the documents that mean the same."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import find, largest, ramp
from graffiti_ray.models.explaining import SIMILAR_SHOWN
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.log_odds import logistic, logit
from graffiti_ray.models.meaning.index import MeaningIndex, Tagged
from graffiti_ray.models.meaning.vectors import cosines, kernel_of, lengths_of
from graffiti_ray.models.perceptron import shipped
from graffiti_ray.models.suggestion import Query, SimilarDocument

_NEIGHBOURS = 100
_PENALTY = 0.5
_LASTING, _FADING_AGE = 0.7, 0.2  # the share of a similarity that no time takes, and its scale
_MORE_BY_RIDGE, _MORE_BY_NAME = 8, 5  # candidates beyond the blend's
_UNLISTED = 0.004  # the blend's probability for those, at most
_UNRELATED, _RELATED = 0.1, 0.25  # cosines
_NO_SAY, _FULL_SAY = 0.3, 0.7  # those of a document that a tag was rejected on
_SHARPNESS = np.array([[8.0], [24.0]])  # of the neighbours' votes

Scores = Mapping[str, float]  # by folded tag


class Candidates(Struct):
    """One document's."""

    tags: list[str]
    logits: np.ndarray  # the blend's
    features: np.ndarray  # (tags, features)
    nearness: np.ndarray  # the cosine with each tag's name or nearest document


def rescore(
    index: MeaningIndex, queries: Sequence[Query], vectors: np.ndarray, scores: Sequence[Scores]
) -> list[Scores]:
    """New scores for some of each document's tags, and for a few more."""
    rescored: list[Scores] = []
    for each, vector in zip(find_candidates(index, queries, vectors, scores), vectors, strict=True):
        if each is None:
            rescored.append({})
        else:
            change = index.tagged.trust * shipped("meaning").logits(each.features)
            # The nearest documents of an unrelated text still have tags, which say nothing of it.
            evidence = ramp(each.nearness, _UNRELATED, _RELATED)
            evidence *= 1 - _rejectedness(index, vector, each.tags)
            logits = each.logits + np.minimum(change, change * evidence)
            rescored.append(dict(zip(each.tags, logistic(logits).tolist(), strict=True)))
    return rescored


def _rejectedness(index: MeaningIndex, vector: np.ndarray, tags: list[str]) -> np.ndarray:
    """1 where similar documents were refused a tag: the blend's discount must then stand."""
    vectors, rejected = index.rejected
    says = ramp(cosines(vector[None], vectors)[0], _NO_SAY, _FULL_SAY)
    totals = np.bincount(rejected, says, len(index.tags))
    return totals[[index.numbers[tag] for tag in tags]].clip(0, 1)


def find_candidates(
    index: MeaningIndex, queries: Sequence[Query], vectors: np.ndarray, scores: Sequence[Scores]
) -> Iterator[Candidates | None]:
    """None where the encoder has nothing to say."""
    tagged, similarities = index.tagged, _similarities(index.tagged, queries, vectors)
    by_name = cosines(vectors, index.names)
    for row, query in enumerate(queries):
        if tagged.trust and index.tags and vectors[row].any():
            yield _candidates(index, query, similarities[row], by_name[row], scores[row])
        else:
            yield None


def similar_documents(
    index: MeaningIndex, query: Query, vector: np.ndarray, tag: str
) -> list[SimilarDocument]:
    """The nearest that have this folded tag."""
    tagged = index.tagged
    holders, _ = tagged.holders.row(index.numbers[tag])
    near = np.nan_to_num(_similarities(tagged, [query], vector[None])[0, holders])
    return [
        SimilarDocument("", "", round(float(near[at]), 4), int(tagged.keys[holders[at]]))
        for at in largest(near, SIMILAR_SHOWN)
    ]


def _similarities(tagged: Tagged, queries: Sequence[Query], vectors: np.ndarray) -> np.ndarray:
    """(queries, documents). NaN for a stored document with itself: it is not its own evidence."""
    products = vectors.astype(np.float32) @ tagged.vectors.T
    similarities = products / lengths_of(vectors)[:, None] / tagged.lengths
    rows, own = find(tagged.keys, key_hashes(query.key or "" for query in queries))
    similarities[rows, own] = np.nan
    return similarities


def _candidates(
    index: MeaningIndex, query: Query, similarities: np.ndarray, by_name: np.ndarray, scores: Scores
) -> Candidates:
    tagged = index.tagged
    nearest = largest(np.nan_to_num(similarities + 2), _NEIGHBOURS)
    near = similarities[nearest]
    places, lengths = tagged.labels.entries(nearest)

    def tally(weights: np.ndarray) -> np.ndarray:
        return np.bincount(tagged.labels.columns[places], weights.repeat(lengths), len(index.tags))

    now = tagged.ages[np.isnan(similarities)].sum()  # a stored document lies at its own time
    ridge, closest = tally(_ridge_weights(tagged, nearest, near, now)), near.max(initial=0)
    listed = [index.numbers[tag] for tag in scores if tag in index.numbers]
    more = [*largest(ridge, _MORE_BY_RIDGE), *largest(by_name, _MORE_BY_NAME)]
    tags = np.array(list(dict.fromkeys([*listed, *more])), np.int64)
    names = [index.tags[tag] for tag in tags.tolist()]
    unlisted = min([_UNLISTED, *scores.values()])
    logits = logit(np.array([scores.get(name, unlisted) for name in names]))
    says = np.exp(_SHARPNESS * (near - closest))
    lately = says[0] * _closeness(tagged.ages[nearest], now)
    votes = [tally(say / (say.sum() + 0.1))[tags] for say in (*says, lately)]
    uses, mean, best = _among_holders(tagged, tags, similarities)
    usual = np.nansum(similarities) / max(len(similarities), 1)
    ridge, by_name = ridge[tags], by_name[tags]
    features = [
        logits,
        logistic(logits),
        np.arange(len(tags)) >= len(listed),
        ridge,
        np.arcsinh(20 * ridge),
        ridge / (ridge.max(initial=0) + 0.05),
        *np.sqrt(votes),
        np.log(votes[0] + 0.003),
        np.log(votes[2] + 0.003),
        (mean - usual) * uses / (uses + 1),
        best - closest,
        by_name,
        by_name - by_name.max(initial=0),
        by_name / np.sqrt(uses + 1),
        logistic(logits).sum(),
        np.log1p(uses),
        np.log((uses + 0.5) / (len(similarities) + 5)),
        closest,
        np.log(np.clip(len(similarities), 10, 3000)),
        np.log1p(min(len(query.text), 5000)),
    ]
    table = np.column_stack(np.broadcast_arrays(*features))
    return Candidates(names, logits, table, np.maximum(best, by_name))


def _ridge_weights(tagged: Tagged, nearest: np.ndarray, near: np.ndarray, now: float) -> np.ndarray:
    """Each neighbour's say in a kernel ridge regression that is fitted to them alone."""
    vectors, lengths = tagged.vectors[nearest], tagged.lengths[nearest]
    kernel = kernel_of(vectors @ vectors.T / np.outer(lengths, lengths))
    ages = tagged.ages[nearest]
    kernel = kernel * (_LASTING + (1 - _LASTING) * _closeness(ages[:, None], ages))
    asked = kernel_of(near) * (_LASTING + (1 - _LASTING) * _closeness(ages, now))
    return np.linalg.solve(kernel + _PENALTY * np.eye(len(nearest)), asked)


def _closeness(ages: np.ndarray, others: np.ndarray | float) -> np.ndarray:
    """In time: habits of tagging drift."""
    return np.exp(-np.abs(ages - others) / _FADING_AGE)


def _among_holders(
    tagged: Tagged, tags: np.ndarray, similarities: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How many documents have each tag, and their mean and highest similarity."""
    places, lengths = tagged.holders.entries(tags)
    values, owners = (
        similarities[tagged.holders.columns[places]],
        np.arange(len(tags)).repeat(lengths),
    )
    values, owners = values[~np.isnan(values)], owners[~np.isnan(values)]
    uses, best = np.bincount(owners, minlength=len(tags)), np.zeros(len(tags), np.float32)
    np.maximum.at(best, owners, values)
    return uses, np.bincount(owners, values, len(tags)) / np.maximum(uses, 1), best
