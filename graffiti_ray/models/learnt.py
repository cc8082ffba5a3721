"""What one part has learnt since its training, and its models with that laid over them.

Nothing here changes in place: each step gives a new state, so a suggestion under way is safe.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct, structs

from graffiti_ray.arrays import Rows
from graffiti_ray.document import fold_tag
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.learning import LearntExamples, extend_history, same_start
from graffiti_ray.models.blend.likeness import Likeness
from graffiti_ray.models.blend.model import BlendModel
from graffiti_ray.models.blend.postings import Postings
from graffiti_ray.models.blend.recent import RecentRidge, first_fitted, grow_factor
from graffiti_ray.models.blend.rejections import RejectionIndex, Rejections
from graffiti_ray.models.blend.scorers import Scorers
from graffiti_ray.models.blend.search import Ridges
from graffiti_ray.models.blend.vectors import STEM, term_ids
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.names import Names, index_names, name_forms
from graffiti_ray.models.suggestion import Example
from graffiti_ray.models.trained import Trained
from graffiti_ray.text.lexicon import hash_texts
from graffiti_ray.text.spans import ALL_STEMMED
from graffiti_ray.text.tokens import read_documents

_EXAMPLES_AT_ONCE = 256


class NewTags(Struct):
    """In the order in which they came. One that no example has any more is never suggested."""

    tags: list[str]
    stems: np.ndarray  # each name as a term
    names: Names
    likeness: Likeness

    @classmethod
    def of(cls, tags: list[str], trained: Trained) -> NewTags:
        language, frequencies = trained.language, trained.blend.scorers.frequencies
        stems = [name_forms(tag, language)[ALL_STEMMED] for tag in tags]
        names = index_names(tags, [], np.zeros(len(tags)), language)
        likeness = Likeness.of(tags, language, frequencies)
        return cls(tags, term_ids(hash_texts(stems), STEM), names, likeness)

    def extended(self, more: NewTags) -> NewTags:
        return NewTags(
            self.tags + more.tags,
            np.concatenate([self.stems, more.stems]),
            self.names.extended(more.names),
            self.likeness.extended(more.likeness),
        )


class Learnt(Struct):
    """It fits only the training that it was learnt over."""

    changed: np.ndarray  # the sorted keys of all documents that were learnt or forgotten
    decisions: int  # so far, which gives the next one its serial number
    new_tags: NewTags
    examples: LearntExamples
    rejections: Rejections
    postings: Postings  # of the examples
    inverse_factor: np.ndarray  # of the ridge on errors

    @classmethod
    def nothing(cls, trained: Trained) -> Learnt:
        examples, rejections = _read(trained, trained.blend.ridges, trained.names, {}, [], 0)
        postings, factor = Postings.of(examples.vectors), np.zeros((0, 0), np.float32)
        new_tags = NewTags.of([], trained)
        return cls(examples.keys, 0, new_tags, examples, rejections, postings, factor)


def learn(
    trained: Trained, learnt: Learnt, known: dict[str, int], examples: Sequence[Example]
) -> Learnt:
    """`known` numbers the trained tags, by folded form. An example keeps its key's old place.

    No key may come twice.
    """
    new_tags = learnt.new_tags
    numbers = known | {fold_tag(tag): n for n, tag in enumerate(new_tags.tags, len(known))}
    unknown = []
    for tag in (tag for example in examples for tag in example.tags if trained.open_vocabulary):
        if (folded := fold_tag(tag)) and folded not in numbers:
            numbers[folded] = len(numbers)
            unknown.append(tag)
    if unknown:
        new_tags = new_tags.extended(NewTags.of(unknown, trained))
    names = trained.names.extended(new_tags.names) if new_tags.tags else trained.names

    keys = key_hashes([example.key for example in examples])
    ridges, parts = _without_forgotten(trained, learnt, keys), []
    for start in range(0, len(examples), _EXAMPLES_AT_ONCE):
        some = examples[start : start + _EXAMPLES_AT_ONCE]
        parts.append(_read(trained, ridges, names, numbers, some, learnt.decisions + start))
    learnt = structs.replace(
        learnt,
        changed=np.union1d(learnt.changed, keys),
        decisions=learnt.decisions + len(examples),
        new_tags=new_tags,
        rejections=_upserted(learnt.rejections, keys, [rejections for _, rejections in parts]),
    )
    return _refitted(trained, learnt, _upserted(learnt.examples, keys, [e for e, _ in parts]))


def unlearn(trained: Trained, learnt: Learnt, keys: np.ndarray, hide: bool) -> Learnt:
    """Drop what was learnt of these documents; with `hide`, also what was trained."""
    learnt = structs.replace(
        learnt,
        changed=np.union1d(learnt.changed, keys) if hide else np.setdiff1d(learnt.changed, keys),
        rejections=_upserted(learnt.rejections, keys, []),
    )
    return _refitted(trained, learnt, _upserted(learnt.examples, keys, []))


def _read(
    trained: Trained,
    ridges: Ridges,
    names: Names,
    numbers: dict[str, int],
    examples: Sequence[Example],
    decisions: int,
) -> tuple[LearntExamples, Rejections]:
    """Those with tags, and those with rejections."""
    keys = key_hashes([example.key for example in examples])
    texts, _ = read_documents([(e.title, e.text, e.url) for e in examples], trained.language)
    batch = Batch(texts.tokens(), names)
    folded = (map(fold_tag, example.tags) for example in examples)
    labels = Rows.of_sets([{numbers[tag] for tag in tags if tag in numbers} for tags in folded])
    serials = decisions + 1 + np.arange(len(examples))
    read = LearntExamples.of(
        trained.blend.scorers.frequencies, ridges, batch, labels, keys, serials
    )
    rejections = Rejections.of(keys, serials, read.vectors, [e.rejected for e in examples])
    tagged, rejecting = labels.lengths().nonzero()[0], rejections.names.lengths().nonzero()[0]
    return _select([read], tagged), _select([rejections], rejecting)


def _select[Table: LearntExamples | Rejections](parts: list[Table], rows: np.ndarray) -> Table:
    """Some rows of these tables laid end to end."""

    def selected(field: tuple[Any, ...]) -> Any:
        if isinstance(field[0], Rows):
            return Rows.stack(field).select(rows)
        return np.concatenate(field)[rows]

    return type(parts[0])(*map(selected, zip(*map(structs.astuple, parts), strict=True)))


def _upserted[Table: LearntExamples | Rejections](
    table: Table, keys: np.ndarray, parts: list[Table]
) -> Table:
    """Without the rows of `keys`, and with those of `parts`: in their key's old place, or last."""
    old, stale = table.keys.tolist(), set(keys.tolist())
    new = [key for part in parts for key in part.keys.tolist()]
    if not new and stale.isdisjoint(old):
        return table
    gone = stale.difference(new)
    places = {key: place for place, key in enumerate(old + new) if key not in gone}
    return _select([table, *parts], np.fromiter(places.values(), np.int64, len(places)))


def _refitted(trained: Trained, learnt: Learnt, examples: LearntExamples) -> Learnt:
    """The factor's rows stay as far as the examples' vectors do."""
    if examples is learnt.examples:
        return learnt
    first = first_fitted(len(examples.keys))
    moved = first != first_fitted(len(learnt.examples.keys))
    kept = 0 if moved else max(same_start(learnt.examples, examples) - first, 0)
    postings, dated = Postings.of(examples.vectors), trained.blend.scorers.history.dated
    factor = grow_factor(learnt.inverse_factor[:kept, :kept], postings, examples.vectors, dated)
    return structs.replace(learnt, examples=examples, postings=postings, inverse_factor=factor)


def _trained_rows(trained: Trained, keys: np.ndarray) -> np.ndarray:
    rows = trained.keys.rows(keys)
    return rows[rows >= 0]


def _without_forgotten(trained: Trained, learnt: Learnt, coming: np.ndarray) -> Ridges:
    """The trained ridges, less the examples that have no tags now and get none in this step."""
    tagged = np.concatenate([learnt.examples.keys, coming])
    rows = _trained_rows(trained, np.setdiff1d(learnt.changed, tagged))
    return structs.replace(trained.blend.ridges, forgotten=rows if len(rows) else None)


def overlaid(trained: Trained, learnt: Learnt) -> Trained:
    """The part as the blend sees it now. The papers' models know only the trained part."""
    blend, examples, new_tags = trained.blend, learnt.examples, learnt.new_tags
    hidden = _trained_rows(trained, learnt.changed)
    history = extend_history(blend.scorers.history, examples, hidden, new_tags.stems)
    names, likeness = trained.names, blend.scorers.likeness
    if new_tags.tags:
        names, likeness = names.extended(new_tags.names), likeness.extended(new_tags.likeness)

    ridges = _without_forgotten(trained, learnt, examples.keys)
    if len(examples.keys):
        ridges.recent = RecentRidge(
            members=np.arange(len(trained.labels), len(history.labels)),
            serials=examples.serials,
            replaced=trained.keys.rows(examples.keys),
            dated=history.dated,
            postings=learnt.postings,
            inverse_factor=learnt.inverse_factor,
            errors=examples.errors.transposed(names.tag_count),
        )
    rejections = [index.without(learnt.changed) for index in blend.rejections]
    if len(learnt.rejections.keys):
        rejections.append(RejectionIndex.of(learnt.rejections))
    scorers = Scorers(blend.scorers.frequencies, history, likeness)
    uses = np.bincount(history.labels.columns, minlength=names.tag_count)
    commonest = np.argsort(-uses, kind="stable")
    return structs.replace(
        trained,
        tags=trained.tags + new_tags.tags,
        commonest=commonest[history.in_use()[commonest]],
        names=names,
        keys=trained.keys.extended(examples.keys),
        blend=BlendModel(scorers, ridges, blend.network, rejections),
    )
