"""What a Tagger is asked, and what it answers."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

MODEL_NAMES = ("blend", "graffiti", "atr", "similar")  # the first is the default

Field = Literal["title", "text"]
Verdict = Literal["yes", "unsure", "no"]


class Query(Struct):
    text: str = ""
    title: str = ""
    url: str | None = None
    given: Sequence[str] = ()  # tags that it has: evidence, and never suggested
    rejected: Sequence[str] = ()  # never suggested
    key: str | None = None  # a stored document's identity, so that it is not its own evidence


class Mention(Struct):
    field: Field
    start: int
    end: int
    text: str


class SimilarDocument(Struct):
    url: str
    title: str
    similarity: float


class Explanation(Struct):
    terms: list[str]
    mentions: list[Mention]
    similar: list[SimilarDocument]


class Suggestion(Struct, omit_defaults=True):
    tag: str
    score: float  # the probability that the user would give this tag
    verdict: Verdict
    raw: float | None = None  # a paper model's own value
    new: bool = False  # no document has this tag yet
    uri: str | None = None
    explanation: Explanation | None = None
