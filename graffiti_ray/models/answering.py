"""From queries to suggestions, with the models of one part of a collection."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import batched, islice

import numpy as np
from msgspec.structs import replace

from graffiti_ray.arrays import Rows
from graffiti_ray.document import fold_tag
from graffiti_ray.models.batch import NEW, Batch, Model, Ranking
from graffiti_ray.models.explaining import Range, explain_tags
from graffiti_ray.models.keys import key_hashes
from graffiti_ray.models.names import name_forms
from graffiti_ray.models.spelling import is_piece
from graffiti_ray.models.suggestion import Query, Suggestion, Verdict
from graffiti_ray.models.trained import Trained
from graffiti_ray.models.verdicts import MOST_SHOWN, verdict, worth_showing
from graffiti_ray.text.tokens import MAX_CHARACTERS, read_documents

_BATCH_DOCUMENTS = 64


class Answerer:
    """For one state of a part, which never changes."""

    def __init__(self, part: Trained) -> None:
        self.part = part

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Of the tags in use, by folded form."""
        in_use = self.part.blend.scorers.history.in_use().nonzero()[0].tolist()
        return {fold_tag(self.part.tags[number]): number for number in in_use}

    def answer(
        self, queries: Sequence[Query], model: str, k: int | None, known_only: bool, explain: bool
    ) -> list[list[Suggestion]]:
        results, size = [], 1 if explain else _BATCH_DOCUMENTS
        for some in batched(map(_shortened, queries), size, strict=False):
            results += self._answer(some, model, k, known_only, explain)
        return results

    def _answer(
        self, queries: Sequence[Query], name: str, k: int | None, known_only: bool, explain: bool
    ) -> list[list[Suggestion]]:
        model: Model = getattr(self.part, name)
        batch, words = self._read(queries, known_only)
        barred = max(len(query.given) + len(query.rejected) for query in queries)
        rankings = model.rank(batch, max(k or 0, MOST_SHOWN) + barred)
        has_words = np.bincount(batch.tokens.document, minlength=len(batch)).tolist()
        results = []
        for query, ranking, length in zip(queries, rankings, has_words, strict=True):
            found = self._candidates(query, ranking, words, fill=bool(k))
            count = (k or self._plain_count(query, ranking)) if length else 0
            chosen = list(islice(found, MOST_SHOWN if count is None else count))
            if count is None:
                del chosen[worth_showing([suggestion.score for suggestion, _ in chosen]) :]
            if explain and chosen:
                tags = [tag for _, tag in chosen]
                reasons = explain_tags(model, self.part, query, batch, words, tags)
                for (suggestion, _), reason in zip(chosen, reasons, strict=True):
                    suggestion.explanation = reason
            results.append([suggestion for suggestion, _ in chosen])
        return results

    def _read(self, queries: Sequence[Query], known_only: bool) -> tuple[Batch, list[str]]:
        """Also gives each token's word."""
        trained = self.part
        texts, words = read_documents([(q.title, q.text, q.url) for q in queries], trained.language)
        batch = Batch(texts.tokens(), trained.names, trained.open_vocabulary and not known_only)
        if any(query.given for query in queries):
            batch.given = Rows.of_sets([self._known(query.given) for query in queries])
        if any(query.key for query in queries):
            batch.own = trained.keys.rows(key_hashes([query.key or "" for query in queries]))
        return batch, np.array(words, object)[batch.tokens.word].tolist()

    def _known(self, tags: Sequence[str]) -> set[int]:
        return {self.numbers[tag] for tag in map(fold_tag, tags) if tag in self.numbers}

    def _plain_count(self, query: Query, ranking: Ranking) -> int | None:
        """How many tags are worth showing, if that holds whichever new ones prove to be repeats.

        It mostly does, and then no new tag has to be spelled.
        """
        seen = self._known([*query.given, *query.rejected])
        most: list[float] = []  # the scores if no new tag is a repeat
        least: list[float] = []  # and if all are
        for tag, score in zip(ranking.tags.tolist(), _rounded(ranking.scores), strict=True):
            if len(least) == MOST_SHOWN:
                break
            if tag not in seen:
                most.append(score)
                if tag != NEW:
                    seen.add(tag)
                    least.append(score)
        count = worth_showing(most[:MOST_SHOWN])
        return count if most[:count] == least[: worth_showing(least)] else None

    def _candidates(
        self, query: Query, ranking: Ranking, words: list[str], fill: bool
    ) -> Iterator[tuple[Suggestion, tuple[int, Range]]]:
        """Best first; with `fill`, the commonest other tags follow those that were scored."""
        trained = self.part
        barred = [*query.given, *query.rejected]
        seen, listed = self._known(barred), list(query.given)
        taken = {form for tag in barred for form in name_forms(tag, trained.language)}
        scored = zip(ranking.tags.tolist(), _rounded(ranking.scores), strict=True)
        for place, (tag, score) in enumerate(scored):
            raw = None if ranking.raw is None else round(float(ranking.raw[place]), 6)
            if tag == NEW and ranking.spans is not None:
                start, stop = ranking.spans[place].tolist()
                name = trained.spelling.spell(words[start:stop])
                if fold_tag(name) in self.numbers or is_piece(name, listed):
                    continue
                forms = name_forms(name, trained.language)
                if taken.isdisjoint(forms):
                    taken.update(forms)
                    listed.append(name)
                    new = Suggestion(name, score, self._verdict(score), raw, new=True)
                    yield new, (NEW, (start, stop))
            elif tag not in seen:
                seen.add(tag)
                listed.append(trained.tags[tag])
                yield self._suggestion(tag, score, raw), (tag, (0, 0))
        for tag in map(int, trained.commonest if fill else ()):
            if tag not in seen:
                raw = None if ranking.raw is None else 0.0
                yield self._suggestion(tag, 0.0, raw), (tag, (0, 0))

    def _suggestion(self, tag: int, score: float, raw: float | None) -> Suggestion:
        uri = self.part.uris[tag] if self.part.uris else None
        return Suggestion(self.part.tags[tag], score, self._verdict(score), raw, uri=uri)

    def _verdict(self, score: float) -> Verdict:
        return verdict(score, self.part.settings.verdict_margin)


def _rounded(scores: np.ndarray) -> list[float]:
    rounded: list[float] = (np.rint(scores.astype(float, copy=False) * 1e4) / 1e4).tolist()
    return rounded


def _shortened(query: Query) -> Query:
    """Cut to what the models read."""
    return replace(query, title=query.title[:MAX_CHARACTERS], text=query.text[:MAX_CHARACTERS])
