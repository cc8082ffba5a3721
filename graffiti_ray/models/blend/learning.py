"""What the blend keeps of each example learnt since training, and how it lies over the model."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, group, offsets_of, pair, spread, unpair
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.events import (
    MENTION,
    Events,
    examples_of,
    keys_of,
    log_entries,
    tag_key,
)
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.search import Ridges
from graffiti_ray.models.blend.vectors import Frequencies, count_terms

_LEAST_SCORE = 0.01  # the trained ridge's smaller scores count as 0, which keeps the errors sparse


class LearntExamples(Struct):
    """Each field has a row for each example, and no row depends on another or on its place."""

    keys: np.ndarray
    serials: np.ndarray  # the order of decisions
    labels: Rows
    vectors: Rows
    errors: Rows  # by tags: the label less the trained ridge's score
    tag_events: Rows  # by their keys in the logs
    word_events: Rows

    @classmethod
    def of(
        cls,
        frequencies: Frequencies,
        ridges: Ridges,
        batch: Batch,
        labels: Rows,
        keys: np.ndarray,
        serials: np.ndarray,
    ) -> LearntExamples:
        counts = count_terms(batch.tokens)
        vectors = frequencies.weigh(counts)
        events = Events.of(batch, counts, labels, 0)
        logged = (_by_example(entries, len(keys)) for entries in (events.tags, events.words))
        errors = _errors(ridges, vectors, labels)
        return cls(keys, serials, labels, vectors, errors, *logged)


def _by_example(entries: np.ndarray, count: int) -> Rows:
    examples = examples_of(entries)
    keys = keys_of(entries[examples.argsort(kind="stable")])
    return Rows(offsets_of(np.bincount(examples, minlength=count)), keys, np.ones(len(keys), bool))


def _errors(ridges: Ridges, vectors: Rows, labels: Rows) -> Rows:
    cells, values = [pair(labels.owners(), labels.columns)], [labels.values]
    for block, rows, similarities in ridges.compare(vectors):
        scores = block.all_scores(similarities)
        documents, tags = (np.abs(scores) >= _LEAST_SCORE).nonzero()
        cells.append(pair(rows[documents], block.tags[tags]))
        values.append(-scores[documents, tags])
    distinct, places = group(np.concatenate(cells))
    return Rows.of(*unpair(distinct), np.bincount(places, np.concatenate(values)), len(vectors))


def extend_history(
    history: History, examples: LearntExamples, hidden: np.ndarray, new_stems: np.ndarray
) -> History:
    """Without the `hidden` examples, and with the learnt ones as the newest.

    `new_stems` has, for each tag that is new since training, the term of its name.
    """
    labels, tags, count = history.labels, history.tags, len(history.labels)
    if len(hidden):
        labels = labels.where(np.isin(labels.owners(), hidden, invert=True))
        tags = tags.without(hidden)

    def entries(events: Rows) -> np.ndarray:
        return log_entries(events.columns, events.owners() + count)

    # Earlier examples were not searched for a new tag's name, but the log of words knows them.
    words = history.words.extended(entries(examples.word_events))
    starts, stops = words.place(new_stems, np.array([[0], [count + len(examples.keys)]]))
    new_tags = len(history.first_use) + np.arange(len(new_stems))
    mentioned = tag_key(new_tags, MENTION).repeat(stops - starts)
    earlier = log_entries(mentioned, words.examples(spread(starts, stops - starts)))
    tags = tags.extended(np.concatenate([entries(examples.tag_events), earlier]))
    labels = Rows.stack([labels, examples.labels])
    tag_count = len(history.first_use) + len(new_stems)
    return History.of(labels, tags, words, tag_count, history.fixed, history.dated)


def same_start(old: LearntExamples, new: LearntExamples) -> int:
    """How many of the first examples have the same vector in both."""
    one, other = old.vectors, new.vectors
    count = min(len(one), len(other))
    size = min(one.offsets[count], other.offsets[count])
    changed = (one.columns[:size] != other.columns[:size]) | (
        one.values[:size] != other.values[:size]
    )
    first = changed.argmax() if changed.any() else size
    ends, other_ends = one.offsets[1 : count + 1], other.offsets[1 : count + 1]
    return int(np.append((ends != other_ends) | (ends > first), True).argmax())
