"""What follows the blend, if the user asked for it: meaning, and declared tags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from pathlib import Path

import numpy as np

from graffiti_ray.document import fold_tag
from graffiti_ray.models import storage
from graffiti_ray.models.declared.explaining import explain_topics
from graffiti_ray.models.declared.stage import Declared
from graffiti_ray.models.meaning.rescoring import rescore, similar_documents
from graffiti_ray.models.meaning.stage import Meaning
from graffiti_ray.models.names import name_forms
from graffiti_ray.models.stage_files import DECLARED_FILE, ENCODER_FILE, MEANING_FILE
from graffiti_ray.models.suggestion import Example, Explanation, Query, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.models.verdicts import verdict

_BATCH = 64
_ESTABLISHED = 200  # tagged documents: with fewer, declared tags keep new ones out

Answer = dict[str, Suggestion]  # by folded tag


@dataclass(frozen=True)
class Stages:
    meaning: Meaning | None = None
    declared: Declared | None = None

    @classmethod
    def load(cls, folder: Path) -> Stages:
        """From a model's folder."""
        path = folder / DECLARED_FILE
        return cls(Meaning.load(folder), storage.read(Declared, path) if path.exists() else None)

    def save(self, folder: Path) -> None:
        if self.meaning:
            storage.write(self.meaning.files, folder / ENCODER_FILE)
            storage.write(self.meaning.index, folder / MEANING_FILE)
        if self.declared:
            storage.write(self.declared, folder / DECLARED_FILE)

    def learnt(self, examples: Sequence[Example]) -> Stages:
        meaning, declared = self.meaning, self.declared
        return Stages(
            meaning.learnt(examples) if meaning else None,
            declared.learnt(examples, (), declared.uses) if declared else None,
        )

    def allows_new_tags(self, model: TagModel) -> bool:
        return self.declared is None or model.tagged_documents >= _ESTABLISHED

    def refined(
        self,
        model: TagModel,
        queries: Sequence[Query],
        blended: Sequence[list[Suggestion]],
        k: int,
        explain: bool,
    ) -> list[list[Suggestion]]:
        """Each document's `k` best, given the model's candidates."""
        margin, results = model.settings.verdict_margin, []
        known = {fold_tag(tag): tag for tag in model.tags} if self.meaning else {}
        uris = dict(zip(model.tags, model.uris, strict=True)) if model.uris else {}
        for start in range(0, len(queries), _BATCH):
            some, first = queries[start : start + _BATCH], blended[start : start + _BATCH]
            answers = [{fold_tag(each.tag): each for each in answer} for answer in first]
            vectors = self.meaning.vectors(some) if self.meaning else None
            if self.meaning and vectors is not None:
                _add_meaning(self.meaning, known, some, vectors, answers)
            if self.declared:
                _add_declared(self.declared, some, vectors, answers)
            for row, (query, answer) in enumerate(zip(some, answers, strict=True)):
                results.append(best := _best(query, answer, k, margin))
                for suggestion in best:
                    suggestion.uri = suggestion.uri or uris.get(suggestion.tag)
                if explain:
                    self._explain(query, None if vectors is None else vectors[row], best)
        return results

    def _explain(self, query: Query, vector: np.ndarray | None, best: list[Suggestion]) -> None:
        """Fills in what the blend had no evidence for."""
        if self.declared:
            model = self.declared.model
            numbers = {fold_tag(topic.tag): number for number, topic in enumerate(model.topics)}
            guessed = [each for each in best if fold_tag(each.tag) in numbers]
            reasons = explain_topics(model, query, [numbers[fold_tag(s.tag)] for s in guessed])
            for suggestion, why in zip(guessed, reasons, strict=True):
                if learnt := suggestion.explanation:
                    why.terms, why.similar = why.terms or learnt.terms, learnt.similar
                suggestion.explanation = why
        for suggestion in best:
            why = suggestion.explanation = suggestion.explanation or Explanation([], [], [])
            tag = fold_tag(suggestion.tag)
            if self.meaning and vector is not None and tag in self.meaning.index.numbers:
                why.similar = why.similar or similar_documents(
                    self.meaning.index, query, vector, tag
                )


def _add_meaning(
    meaning: Meaning,
    known: Mapping[str, str],
    queries: Sequence[Query],
    vectors: np.ndarray,
    answers: list[Answer],
) -> None:
    """`known` has the model's tags by their folded form."""
    before = [{tag: s.score for tag, s in answer.items() if not s.new} for answer in answers]
    rescored = rescore(meaning.index, queries, vectors, before)
    for answer, scores in zip(answers, rescored, strict=True):
        for tag in filter(known.__contains__, scores):
            _set_score(answer, known[tag], scores[tag])


def _add_declared(
    declared: Declared, queries: Sequence[Query], vectors: np.ndarray | None, answers: list[Answer]
) -> None:
    model = declared.model
    reading = model.read(queries)
    before = [{tag: s.score for tag, s in answer.items()} for answer in answers]
    has_words = np.bincount(reading.tokens.document, minlength=len(queries)) > 0
    names = (name for topic in model.topics for name in (topic.tag, *topic.variants))
    forms = {form for name in names for form in _forms(name, model.language)}
    table = declared.scores(reading, vectors, before)
    for answer, scores in compress(zip(answers, table.tolist(), strict=True), has_words):
        for tag, suggestion in list(answer.items()):
            if suggestion.new and not forms.isdisjoint(_forms(tag, model.language)):
                del answer[tag]
        for topic, score in zip(model.topics, scores, strict=True):
            _set_score(answer, topic.tag, score)


def _set_score(answer: Answer, tag: str, score: float) -> None:
    answer.setdefault(fold_tag(tag), Suggestion(tag, score, "no")).score = score


_forms = lru_cache(maxsize=1 << 12)(name_forms)


def _best(query: Query, answer: Answer, k: int, margin: float) -> list[Suggestion]:
    barred = set(map(fold_tag, (*query.given, *query.rejected)))
    allowed = (suggestion for tag, suggestion in answer.items() if tag not in barred)
    best = sorted(allowed, key=lambda suggestion: -suggestion.score)[:k]
    for suggestion in best:
        suggestion.score = round(suggestion.score, 4)
        suggestion.verdict = verdict(suggestion.score, margin)
    return best
