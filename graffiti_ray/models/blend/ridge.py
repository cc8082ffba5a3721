"""Ridge regression from terms to tags, solved exactly for one block of examples.

Tagging habits drift, so two documents count as more alike when they are close in time.
"""

from functools import cached_property

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, any_place, find, group
from graffiti_ray.errors import GraffitiError
from graffiti_ray.models.blend.postings import Postings

PENALTY = 0.7
INTERCEPT = 0.02  # added to every similarity; up to twice for documents of the same time
LASTING = 0.5  # the share of a similarity that no time takes away
_ROWS_AT_ONCE = 128
_MOST_WEIGHTS = 3_000_000  # beyond this, the block's rarest tags get none
_WEIGHT_STEPS = 127
_DENSE_SHARE = 0.015  # terms in more of the examples multiply faster as a dense matrix


def fading_rate(examples: int, dated: bool) -> float:
    """For each example that lies between two documents."""
    return dated / (100 + 0.15 * examples)


def closeness(times: np.ndarray, members: np.ndarray, fading: float) -> np.ndarray:
    """(times, members): from 1 at the same time down to 0."""
    gaps = np.abs(times.astype(np.float32)[:, None] - members.astype(np.float32))
    return np.exp(gaps * np.float32(-fading))


def faded(values: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    return values * (LASTING + (1 - LASTING) * nearness)


def kernel(similarities: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    values = faded(similarities, nearness)
    values += INTERCEPT * (1 + nearness)
    return values


class Block(Struct, dict=True):
    """The dual form: a tag's score is a weighted sum of the similarities to the examples."""

    members: np.ndarray  # the examples, oldest first
    fading: float
    end: int  # the number of examples at training; for the block, time stops there
    postings: Postings
    tags: np.ndarray
    weights: np.ndarray  # (tags, members), in one byte each
    scales: np.ndarray  # for each tag's weights
    self_kernel: np.ndarray  # for each member: how much of its own weights comes back to it

    def closeness(self, times: np.ndarray) -> np.ndarray:
        """(times, members), or one row for all if they are the same."""
        if not self.fading or times.min() >= self.end:
            return self._closeness_of_new
        return closeness(np.minimum(times, self.end), self.members, self.fading)

    @cached_property
    def _closeness_of_new(self) -> np.ndarray:
        return closeness(np.array([self.end]), self.members, self.fading)

    def scores(
        self, similarities: np.ndarray, tags: np.ndarray, times: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        """For (documents, candidates); NaN where the block has no weights for the tag."""
        rows, has = self._rows(tags)
        if not np.count_nonzero(has):
            return np.full(tags.shape, np.nan, np.float32)
        scores = np.empty(tags.shape, np.float32)
        kernels = kernel(similarities, self.closeness(times))
        if any_place(own):  # a member gets the scores that it would have had, left out
            documents, members = find(self.members, own)
            kernels[documents, members] -= self.self_kernel[members]
        for document, values in enumerate(kernels):
            weights = self.weights.take(rows[document], axis=0)
            scores[document] = weights.astype(np.float32) @ values
        return np.where(has, scores * self.scales[rows], np.float32(np.nan))

    def all_scores(self, similarities: np.ndarray) -> np.ndarray:
        """(new documents, the block's tags)."""
        values = kernel(similarities, self._closeness_of_new)
        return values @ self.weights.astype(np.float32).T * self.scales

    def _rows(self, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.minimum(self.tags.searchsorted(tags), len(self.tags) - 1)
        return rows, self.tags[rows] == tags if len(self.tags) else np.zeros(tags.shape, bool)

    def term_weights(self, terms: np.ndarray, tag: int, time: np.ndarray) -> np.ndarray:
        """The same model in its primal form, for a few terms of one document."""
        for row in find(self.tags, np.array([tag]))[1]:
            weights = faded(self.weights[row] * self.scales[row], self.closeness(time)[0])
            return self.postings.term_sums(terms, weights)
        return np.zeros(len(terms))


class BacktestBlock(Block):
    """A block that can score from any cutoff, for training. A document's time is its cutoff.

    The first rows of a Cholesky factor are the factor of the first examples alone, so one
    factorisation holds the model of every prefix.
    """

    inverse_factor: np.ndarray  # of the kernel
    whitened_labels: np.ndarray  # (tags, members): the labels times that inverse
    ready: np.ndarray  # for each tag, how many members it takes until it has earned weights

    def scores(
        self, similarities: np.ndarray, tags: np.ndarray, times: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        rows, has = self._rows(tags)
        scores = np.full(tags.shape, np.nan, np.float32)
        if not has.any():
            return scores
        visible = self.members.searchsorted(times)
        most = visible.max()
        values = kernel(similarities[:, :most], self.closeness(times)[:, :most])
        whitened = np.empty_like(values)
        for start in range(0, most, 1024):  # in bands, to skip most of the factor's empty half
            stop = min(start + 1024, most)
            whitened[:, start:stop] = values[:, :stop] @ self.inverse_factor[start:stop, :stop].T
        for document, count in enumerate(visible.tolist()):
            labels = self.whitened_labels[rows[document], :count]
            scores[document] = labels @ whitened[document, :count]
        return np.where(has & (self.ready[rows] <= visible[:, None]), scores, np.float32(np.nan))

    def for_serving(self) -> Block:
        return Block(*(getattr(self, name) for name in Block.__struct_fields__))


def fit_block(
    members: np.ndarray, vectors: Rows, labels: Rows, fading: float, end: int
) -> BacktestBlock:
    """`vectors` and `labels` have one row per member."""
    from scipy.linalg import blas

    count, postings = len(members), Postings.of(vectors)
    tags, columns = group(labels.columns)
    by_tag = Rows(labels.offsets, columns, labels.values).to_scipy(len(tags)).T.tocsr()
    uses = np.diff(by_tag.indptr)
    room = _MOST_WEIGHTS // max(count, 1)
    least = np.sort(uses)[-room - 1] + 1 if len(tags) > room else 1
    tags, by_tag = tags[uses >= least], by_tag[uses >= least]

    inverse = np.zeros((count, count), np.float32)
    whitened = weights = np.zeros((len(tags), count), np.float32)
    if len(tags):
        inverse = _inverse_factor(_kernel_matrix(postings, members, fading))
        whitened = by_tag @ inverse.T
        weights = blas.strmm(1.0, inverse, whitened.T, lower=True, trans_a=True).T
    scales = np.abs(weights).max(axis=1, initial=1e-9) / np.float32(_WEIGHT_STEPS)
    precisions = np.einsum("ij,ij->j", inverse, inverse)  # the diagonal of the kernel's inverse
    return BacktestBlock(
        members=members,
        fading=fading,
        end=end,
        postings=postings,
        tags=tags,
        weights=_rounded(weights / scales[:, None]),
        scales=scales,
        self_kernel=1 / precisions.clip(min=1e-9) - np.float32(PENALTY),
        inverse_factor=inverse,
        whitened_labels=whitened,
        ready=by_tag.indices[by_tag.indptr[:-1] + least - 1] + 1,
    )


def _kernel_matrix(postings: Postings, members: np.ndarray, fading: float) -> np.ndarray:
    """With the penalty, in Fortran's order. Only the lower triangle is right."""
    from scipy.linalg import blas

    count = len(members)
    by_term = postings.to_scipy()
    common = np.diff(by_term.indptr) > _DENSE_SHARE * count
    rare = by_term[~common]
    matrix = (rare.T.tocsr() @ rare).toarray().T  # the transposes spare LAPACK a copy
    if common.any():
        dense = by_term[common].toarray().T
        matrix = blas.ssyrk(1.0, dense, beta=1.0, c=matrix, lower=True, overwrite_c=True)
    for start in range(0, count, _ROWS_AT_ONCE):
        part = matrix.T[start : start + _ROWS_AT_ONCE, start:]
        times = members[start : start + _ROWS_AT_ONCE]
        part[:] = kernel(part, closeness(times, members[start:], fading))
    matrix[np.diag_indices(count)] += PENALTY
    return matrix


def _inverse_factor(matrix: np.ndarray) -> np.ndarray:
    """The inverse of the Cholesky factor, in the matrix's place."""
    from scipy.linalg import lapack

    result, failure = lapack.spotrf(matrix, lower=True, overwrite_a=True)
    if not failure:
        result, failure = lapack.strtri(result, lower=True, overwrite_c=True)
    if failure:
        raise GraffitiError(f"Training failed: LAPACK could not solve the ridge (code {failure}).")
    return result


def _rounded(weights: np.ndarray) -> np.ndarray:
    """To whole numbers with the same running sums, or all the small weights would be lost."""
    sums = np.rint(weights.cumsum(axis=1))
    return np.diff(sums, axis=1, prepend=0).clip(-_WEIGHT_STEPS, _WEIGHT_STEPS).astype(np.int8)
