"""Guesses for declared tags, which give way as the user decides on documents."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, ramp
from graffiti_ray.document import fold_tag
from graffiti_ray.models.blend.postings import Postings
from graffiti_ray.models.declared.model import DeclaredModel, Reading
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.suggestion import Example, Query

_EVEN_AT_USES = 3  # documents with a tag, at which the blend counts as much as the guess
_NO_SAY, _FULL_SAY = 0.06, 0.25  # the similarities between which a decision comes to count in full
_NAME_WEIGHT = 0.4
_TRUST = 2.0  # in a guess, against the square of the rejections' say


class Decisions(Struct, dict=True):
    """The documents on which a declared tag was accepted or rejected."""

    keys: np.ndarray  # hashes
    terms: Rows
    verdicts: np.ndarray  # (documents, topics): 1 for accepted, -1 for rejected

    @classmethod
    def of(cls, model: DeclaredModel, examples: Sequence[Example]) -> Decisions:
        numbers = {fold_tag(topic.tag): number for number, topic in enumerate(model.topics)}
        verdicts = np.zeros((len(examples), len(numbers)), np.int8)
        for row, example in enumerate(examples):
            for verdict, tags in ((1, example.tags), (-1, example.rejected)):
                verdicts[row, [numbers[tag] for tag in map(fold_tag, tags) if tag in numbers]] = (
                    verdict
                )
        rows = np.flatnonzero(verdicts.any(axis=1)).tolist()
        decided = [examples[row] for row in rows]
        terms = model.read([Query(each.text, each.title, each.url) for each in decided]).terms
        return cls(key_hashes(each.key for each in decided), _context(model, terms), verdicts[rows])

    def updated(self, later: Decisions, changed: np.ndarray) -> Decisions:
        """`changed` has the key hashes of all documents whose earlier decisions are void."""
        kept = (~np.isin(self.keys, changed)).nonzero()[0]
        return Decisions(
            np.concatenate([self.keys[kept], later.keys]),
            Rows.stack([self.terms.select(kept), later.terms]),
            np.concatenate([self.verdicts[kept], later.verdicts]),
        )

    def discounts(self, terms: Rows) -> np.ndarray | float:
        """(documents, topics): three rejections on similar documents leave 18% of a score."""
        if not (self.verdicts < 0).any():
            return 1.0
        similarities = self._index.similarities(terms).astype(float)
        says = ramp(similarities, _NO_SAY, _FULL_SAY)
        trust = _TRUST + (says @ (self.verdicts > 0)) ** 2
        return trust / (trust + (says @ (self.verdicts < 0)) ** 2)

    @cached_property
    def _index(self) -> Postings:
        return Postings.of(self.terms)


def _context(model: DeclaredModel, terms: Rows) -> Rows:
    """Naming one tag does not make two documents similar: a python may be a snake."""
    weights = np.where(np.isin(terms.columns, model.names.terms), _NAME_WEIGHT, 1)
    return Rows(terms.offsets, terms.columns, (terms.values * weights).astype(np.float32))


class Declared(Struct, frozen=True):
    model: DeclaredModel
    decisions: Decisions
    uses: np.ndarray  # the documents that have each topic

    def learnt(
        self, examples: Sequence[Example], gone: Sequence[str], uses: np.ndarray
    ) -> Declared:
        changed = key_hashes([*gone, *(example.key for example in examples)])
        decisions = self.decisions.updated(Decisions.of(self.model, examples), changed)
        return Declared(self.model, decisions, uses)

    def scores(
        self, reading: Reading, vectors: np.ndarray | None, blended: Sequence[Mapping[str, float]]
    ) -> np.ndarray:
        """(documents, topics). `blended` has each document's scores so far, by folded tag."""
        guesses = self.model.scores(reading, vectors) * self.decisions.discounts(
            _context(self.model, reading.terms)
        )
        tags = [fold_tag(topic.tag) for topic in self.model.topics]
        learnt = np.array([[scores.get(tag, 0.0) for tag in tags] for scores in blended])
        return guesses + (learnt - guesses) * self.uses / (self.uses + _EVEN_AT_USES)
