"""What every model is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows
from graffiti_ray.models.names import Mentions, Names
from graffiti_ray.text.spans import Spans, find_spans
from graffiti_ray.text.tokens import Texts, Tokens

NEW = -1  # in place of a tag's number


class Examples(Struct):
    """The tagged documents, oldest first."""

    texts: Texts
    labels: Rows
    names: Names
    open_vocabulary: bool  # new tags may be proposed

    def __len__(self) -> int:
        return len(self.texts)


@dataclass
class Batch:
    tokens: Tokens
    names: Names
    new_tags: bool = False
    given: Rows | None = None  # the tags that each document has already
    own: np.ndarray | None = None  # each document's place among the examples, or -1

    def __len__(self) -> int:
        return self.tokens.documents

    @cached_property
    def spans(self) -> Spans:
        return find_spans(self.tokens)

    @cached_property
    def mentions(self) -> Mentions:
        return self.names.mentions(self.spans)


class Ranking(Struct):
    """One document's candidates, best first."""

    tags: np.ndarray
    scores: np.ndarray
    raw: np.ndarray | None = None
    spans: np.ndarray | None = None  # (candidates, 2): the tokens that spell a new tag


class Evidence(Struct):
    """Why one document got its tags."""

    terms: list[list[tuple[int, int]]]  # for each tag, ranges of tokens, the strongest first
    neighbours: list[tuple[int, float]] = []  # examples with their similarity, nearest first


class Model(Protocol):
    def rank(self, batch: Batch, limit: int) -> list[Ranking]:
        """At least the best `limit` candidates, if there are so many."""

    def explain(self, batch: Batch, tags: list[int]) -> Evidence:
        """The batch holds one document."""
