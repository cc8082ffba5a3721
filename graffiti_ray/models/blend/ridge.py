"""Ridge regression from terms to tags, solved exactly for one block of examples.

Tagging habits drift, so two documents count as more alike when they are close in time.
"""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, group

PENALTY = 0.7
INTERCEPT = 0.02  # added to every similarity; up to twice for documents of the same time
LASTING = 0.5  # the share of a similarity that no time takes away
_ROWS_AT_ONCE = 128
_MOST_WEIGHTS = 16_000_000  # beyond this, the block's rarest tags get none
_DENSE_SHARE = 0.015  # terms in more of the examples multiply faster as a dense matrix


def fading_rate(examples: int, dated: bool) -> float:
    """For each example that lies between two documents."""
    return dated / (100 + 0.15 * examples)


def _closeness(times: np.ndarray, members: np.ndarray, fading: float) -> np.ndarray:
    gaps = np.abs(times.astype(np.float32)[:, None] - members.astype(np.float32))
    return np.exp(gaps * np.float32(-fading))


def _faded(values: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    return values * (LASTING + (1 - LASTING) * closeness)


def _kernel(similarities: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    return _faded(similarities, closeness) + INTERCEPT * (1 + closeness)


class Block(Struct):
    """The dual form: a tag's score is a weighted sum of the similarities to the examples."""

    members: np.ndarray  # the examples, oldest first
    fading: float
    terms: np.ndarray
    postings: Rows  # terms by members
    tags: np.ndarray
    weights: np.ndarray  # (tags, members), as whole numbers to halve their size
    scales: np.ndarray  # for each tag's weights
    echo: np.ndarray  # for each member: how much of its own weights comes back to it

    def similarities(self, vectors: Rows, rows: np.ndarray) -> np.ndarray:
        similarities = np.empty((len(rows), len(self.members)), np.float32)
        for similarity, row in zip(similarities, rows.tolist(), strict=True):
            terms, values = vectors.row(row)
            found, places = find(self.terms, terms)
            similarity[:] = self.postings.combine(places, values[found], len(self.members))
        return similarities

    def scores(
        self, similarities: np.ndarray, tags: np.ndarray, horizons: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        """For (documents, candidates); NaN where the block has no weights for the tag."""
        rows, has = self._rows(tags)
        scores = np.full(tags.shape, np.nan, np.float32)
        if not has.any():
            return scores
        for document, kernel in enumerate(_kernel(similarities, self.closeness(horizons, own))):
            scores[document] = np.vecdot(self.weights[rows[document]].astype(np.float32), kernel)
        # A member gets the score that it would have had if it had been left out.
        for document, member in zip(*find(self.members, own), strict=True):
            scores[document] -= self.weights[rows[document], member] * self.echo[member]
        return np.where(has, scores * self.scales[rows], np.float32(np.nan))

    def closeness(self, horizons: np.ndarray, own: np.ndarray) -> np.ndarray:
        """In time, to each member. A new document lies at its horizon."""
        return _closeness(np.where(own < 0, horizons, own), self.members, self.fading)

    def _rows(self, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.minimum(self.tags.searchsorted(tags), len(self.tags) - 1)
        return rows, self.tags[rows] == tags if len(self.tags) else np.zeros(tags.shape, bool)

    def term_weights(self, terms: np.ndarray, tag: int, closeness: np.ndarray) -> np.ndarray:
        """The same model in its primal form, for a few terms of one document."""
        weights = np.zeros(len(terms))
        found, rows = find(self.terms, terms)
        places, lengths = self.postings.entries(rows)
        members = self.postings.columns[places]
        values = _faded(self.postings.values[places], closeness[members])
        for row in find(self.tags, np.array([tag]))[1]:
            products = self.weights[row, members] * self.scales[row] * values
            weights += np.bincount(found.repeat(lengths), products, len(terms))
        return weights


class Rehearsal(Block):
    """A block that can score from any horizon, for training.

    The first rows of a Cholesky factor are the factor of the first examples alone, so one
    factorisation holds the model of every prefix.
    """

    whitener: np.ndarray  # the inverse of the kernel's factor
    whitened_labels: np.ndarray  # (tags, members)
    ready: np.ndarray  # for each tag, how many members it takes until it has earned weights

    def scores(
        self, similarities: np.ndarray, tags: np.ndarray, horizons: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        rows, has = self._rows(tags)
        scores = np.full(tags.shape, np.nan, np.float32)
        if not has.any():
            return scores
        visible = self.members.searchsorted(horizons)
        most = visible.max()
        kernel = _kernel(similarities[:, :most], self.closeness(horizons, own)[:, :most])
        whitened = kernel @ self.whitener[:most, :most].T
        for document, count in enumerate(visible.tolist()):
            labels = self.whitened_labels[rows[document], :count]
            scores[document] = labels @ whitened[document, :count]
        return np.where(has & (self.ready[rows] <= visible[:, None]), scores, np.float32(np.nan))

    def for_serving(self) -> Block:
        return Block(*(getattr(self, name) for name in Block.__struct_fields__))


def fit_block(members: np.ndarray, vectors: Rows, labels: Rows, fading: float) -> Rehearsal:
    """`vectors` and `labels` have one row per member."""
    from scipy.linalg import blas, lapack

    count = len(members)
    terms, columns = group(vectors.columns)
    by_term = Rows(vectors.offsets, columns, vectors.values).to_scipy(len(terms)).T.tocsr()
    tags, columns = group(labels.columns)
    by_tag = Rows(labels.offsets, columns, labels.values).to_scipy(len(tags)).T.tocsr()
    uses = np.diff(by_tag.indptr)
    room = _MOST_WEIGHTS // max(count, 1)
    least = np.sort(uses)[-room - 1] + 1 if len(tags) > room else 1
    tags, by_tag = tags[uses >= least], by_tag[uses >= least]

    whitener = np.zeros((count, count), np.float32)
    whitened = weights = np.zeros((len(tags), count), np.float32)
    if len(tags):
        common = np.diff(by_term.indptr) > _DENSE_SHARE * count
        rare = by_term[~common]
        kernel = (rare.T.tocsr() @ rare).toarray().T  # the transposes spare LAPACK a copy
        if common.any():
            dense = by_term[common].toarray().T
            kernel = blas.ssyrk(1.0, dense, beta=1.0, c=kernel, lower=True, overwrite_c=True)
        for start in range(0, count, _ROWS_AT_ONCE):  # only the triangle that LAPACK reads
            part = kernel.T[start : start + _ROWS_AT_ONCE, start:]
            times = members[start : start + _ROWS_AT_ONCE]
            part[:] = _kernel(part, _closeness(times, members[start:], fading))
        kernel[np.diag_indices(count)] += PENALTY
        factor, _ = lapack.spotrf(kernel, lower=True, overwrite_a=True)
        whitener, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
        whitened = by_tag @ whitener.T
        weights = blas.strmm(1.0, whitener, whitened.T, lower=True, trans_a=True).T
    scales = np.abs(weights).max(axis=1, initial=1e-9) / np.float32(32767)
    return Rehearsal(
        members=members,
        fading=fading,
        terms=terms,
        postings=Rows.from_scipy(by_term),
        tags=tags,
        weights=np.rint(weights / scales[:, None]).astype(np.int16),
        scales=scales,
        echo=1 / np.einsum("ij,ij->j", whitener, whitener).clip(min=1e-9) - np.float32(PENALTY),
        whitener=whitener,
        whitened_labels=whitened,
        ready=by_tag.indices[by_tag.indptr[:-1] + least - 1] + 1,
    )
