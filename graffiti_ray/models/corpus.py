"""What collation hands to training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Result = TypeVar("Result")


@dataclass
class Corpus:
    """Documents as word numbers, with their tags. Nothing in it depends on arrival order.

    Documents run from oldest to newest; undated ones come first, in a seeded random order.
    Untagged documents are included, with no tags.
    """

    words: list[str]  # the tokenizer's words that occur in these documents, sorted
    word_ids: NDArray[np.int32]  # every document's words, end to end
    word_offsets: NDArray[np.int64]  # documents + 1
    tags: list[str]  # the commonest spellings, sorted by their folded form
    tag_ids: NDArray[np.int32]  # every document's tags, end to end, ascending within one
    tag_offsets: NDArray[np.int64]  # documents + 1
    days: NDArray[np.float64]  # since 1970; NaN when undated
    keys: list[str]  # each document's identity
    titles: list[str]
    urls: list[str]  # the URL or path to show; may be empty
    # With a vocabulary: one URI per tag, some tags may be unused, and no new tag is proposed.
    uris: list[str] | None
    banned_tags: list[str]  # ignored or merged away: never proposed as new


class Pool(Protocol):
    """Runs the heavy steps of training. Results may not depend on its size."""

    def share(self, value: Any) -> Any:
        """Send a large value once. A task that has the handle as an argument gets the value."""

    def map(self, function: Callable[..., Result], tasks: Sequence[tuple]) -> list[Result]:
        """Call a module-level function with each tuple of arguments, on one thread each.

        Tasks start in the order given, may run twice or on another host, and get read-only
        arrays.
        """


class InlinePool:
    """A pool of one: this process."""

    def share(self, value: Any) -> Any:
        return value

    def map(self, function: Callable[..., Result], tasks: Sequence[tuple]) -> list[Result]:
        return [function(*task) for task in tasks]
