"""What a Tagger is asked, and what it answers."""

from collections.abc import Sequence
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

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
    public: bool = False  # then it gets no tag that only private documents have


class Example(Struct):
    """A document to learn from."""

    key: str  # its identity: a later example with this key takes its place
    text: str = ""
    title: str = ""
    url: str | None = None
    date: str | None = None  # as in `Document`
    tags: Sequence[str] = ()
    rejected: Sequence[str] = ()  # the tags that a person took off it


class Mention(Struct):
    field: Field
    start: int
    end: int
    text: str
    sentence: str = ""  # the one it stands in, cut to some words on either side


class SimilarDocument(Struct):
    """A model knows only `key`, the hash of its identity. A store turns that into the rest."""

    url: str
    title: str
    similarity: float
    key: int | UnsetType = UNSET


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
