"""Liu et al.'s model: keywords by Poisson naive Bayes, then the tags that go with them."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, group, pair, run_starts, unpair
from graffiti_ray.models.batch import NEW, Batch, Evidence, Ranking
from graffiti_ray.models.log_odds import logistic
from graffiti_ray.models.papers.calibration import Calibration
from graffiti_ray.models.papers.terms import content_tokens
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.text.lexicon import NUMBER

_MOST_NEIGHBOURS = 500  # of one Tag-In tag, so that time does not grow with the collection
_UNTRAINED_MEANS = np.array([[1.5, 1.3, 3.0], [4.0, 2.5, 1.0]])


class _Words(Struct):
    """The distinct words of each document, by document and first occurrence."""

    document: np.ndarray
    token: np.ndarray
    attributes: np.ndarray  # (words, 3): term frequency, paragraph frequency, first paragraph
    tag: np.ndarray  # the tag that it names, or NEW


def _count_words(batch: Batch) -> _Words:
    tokens, mentions = batch.tokens, batch.mentions
    # Another spelling of a tag counts as that tag, so that it is not proposed as a new one.
    named = np.full(len(tokens.word), NEW)
    single = (mentions.size == 1).nonzero()[0]
    single = single[np.lexsort((-mentions.closeness[single], mentions.start[single]))]
    single = single[run_starts(mentions.start[single])]
    named[mentions.start[single]] = mentions.tag[single]
    at = content_tokens(tokens)
    at = at[(tokens.lexicon.shape[tokens.word[at]] & NUMBER == 0) | (named[at] != NEW)]
    at = at[named[at] < batch.names.tag_count]
    stems = group(tokens.lexicon.stem[tokens.word[at]])[1]
    keys = pair(tokens.document[at], np.where(named[at] == NEW, ~stems & 0xFFFFFFFF, named[at]))
    order = keys.argsort(kind="stable")
    at, starts = at[order], run_starts(keys[order])
    word, paragraph = starts.cumsum() - 1, tokens.paragraph[at]
    paragraphs = np.bincount(word, starts | run_starts(paragraph))
    attributes = np.column_stack([np.bincount(word), paragraphs, paragraph[starts]])
    by_place = at[starts].argsort()
    first = at[starts][by_place]
    return _Words(tokens.document[first], first, attributes[by_place], named[first])


class AtrSums(Struct):
    """All that training needs from some documents; those of two sets of documents add up."""

    attributes: np.ndarray  # (non-tag and tag, the three attributes and a count)
    pairs: np.ndarray  # (2, co-occurrences): a Tag-In and a Tag-Out of one document

    @classmethod
    def of(cls, batch: Batch, labels: Rows) -> AtrSums:
        uses = pair(labels.owners(), labels.columns)
        words = _count_words(batch)
        is_tag, inside = np.zeros(len(words.tag), bool), np.zeros(len(uses), bool)
        naming_words, named_uses = find(uses, pair(words.document, words.tag))
        is_tag[naming_words] = inside[named_uses] = True
        counted = np.column_stack([words.attributes, np.ones(len(is_tag))])
        outs = labels.where(~inside)
        places, counts = outs.entries(labels.owners()[inside])
        return cls(
            np.array([counted[~is_tag].sum(axis=0), counted[is_tag].sum(axis=0)]),
            np.array([labels.columns[inside].repeat(counts), outs.columns[places]]),
        )


class AtrModel(Struct):
    means: np.ndarray  # (non-tag and tag, attributes)
    adjacency: Rows  # Tag-In by Tag-Out, normalised by the degrees
    settings: ModelSettings
    calibration: Calibration = Calibration()

    @classmethod
    def fit(cls, sums: list[AtrSums], tag_count: int, settings: ModelSettings) -> AtrModel:
        totals = sum((part.attributes for part in sums), np.zeros((2, 4)))
        means = _UNTRAINED_MEANS
        if totals[:, 3].all():
            means = np.maximum(totals[:, :3] / totals[:, 3:], 0.01)
        ins, outs = np.hstack([np.zeros((2, 0), np.int64), *(part.pairs for part in sums)])
        edges, weights = np.unique(pair(ins, outs), return_counts=True)
        rows, columns = unpair(edges)
        normalised = weights / np.sqrt(np.bincount(ins)[rows] * np.bincount(outs)[columns])
        adjacency = Rows.of(rows, columns, normalised, tag_count).pruned(_MOST_NEIGHBOURS)
        return cls(means, adjacency, settings)

    def _tags_in(self, batch: Batch) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each document: the tags, their first tokens and their posteriors."""
        words = _count_words(batch)
        plain, tagged = self.means
        odds = (words.attributes * np.log(tagged / plain)).sum(axis=1) - (tagged - plain).sum()
        kept = ((odds > 0) & (batch.new_tags | (words.tag != NEW))).nonzero()[0]
        kept = kept[np.lexsort((-odds[kept], words.document[kept]))]
        parts = np.split(kept, words.document[kept].searchsorted(np.arange(1, len(batch))))
        best = [part[: self.settings.tag_in] for part in parts[: len(batch)]]
        return [(words.tag[part], words.token[part], logistic(odds[part])) for part in best]

    def _tags_out(self, tags_in: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        known = tags_in[tags_in != NEW]
        places, counts = self.adjacency.entries(known)
        if not len(places):
            return np.zeros(0, np.int64), np.zeros(0)
        tags, columns = group(self.adjacency.columns[places])
        matrix = np.zeros((len(known), len(tags)))
        matrix[np.arange(len(known)).repeat(counts), columns] = self.adjacency.values[places]
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
        rank = min((singular > 1e-6 * singular[0]).sum(), self.settings.svd_rank or len(known))
        query, vertices = left[:, :rank].sum(axis=0) / singular[:rank], right[:rank]
        lengths = np.linalg.norm(query) * np.linalg.norm(vertices, axis=0)
        cosines = (query @ vertices / np.maximum(lengths, 1e-9)).round(6)
        # Tags that touch the same one Tag-In tie; the stronger edge goes first.
        order = np.lexsort((-matrix.sum(axis=0), -cosines))
        order = order[(tags[order, None] != known).all(axis=1)][: self.settings.tag_out]
        return tags[order], cosines[order]

    def rank(self, batch: Batch, limit: int) -> list[Ranking]:
        rankings = []
        for tags_in, firsts, posteriors in self._tags_in(batch):
            tags_out, cosines = self._tags_out(tags_in)
            raw = np.append(posteriors, cosines)
            spans = np.append(firsts, np.zeros_like(tags_out))[:, None] + (0, 1)
            scores = self.calibration.probabilities(self.scale(raw))
            rankings.append(Ranking(np.append(tags_in, tags_out), scores, raw, spans))
        return rankings

    @staticmethod
    def scale(raw: np.ndarray) -> np.ndarray:
        return -np.log(1.001 - raw)

    def explain(self, batch: Batch, tags: list[int]) -> Evidence:
        [(tags_in, firsts, _)] = self._tags_in(batch)
        firsts, tags_in = firsts[tags_in != NEW], tags_in[tags_in != NEW]
        terms = []
        for tag in tags:
            edges = tags_in == tag if tag in tags_in else self.adjacency.column(tags_in, tag)
            order = np.argsort(-edges.astype(float), kind="stable")[: np.count_nonzero(edges)]
            terms.append([(first, first + 1) for first in firsts[order]])
        return Evidence(terms)
