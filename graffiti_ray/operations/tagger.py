"""The one way to suggestions, for commands, the server and Python programs."""

# Notebooks read these signatures, and some of their types are not imported.
from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graffiti_ray.errors import UsageError
from graffiti_ray.files import expand_home
from graffiti_ray.models.stage_files import STAGE_FILES, has_stages
from graffiti_ray.models.suggestion import MODEL_NAMES, Query, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.operations.answers import find_answers, name_similar
from graffiti_ray.operations.bulk_tagging import BulkTagging
from graffiti_ray.operations.own_documents import OwnDocuments
from graffiti_ray.operations.store_model import StoreModel
from graffiti_ray.operations.store_rules import StoreRules
from graffiti_ray.operations.suggesting import SuggestOptions
from graffiti_ray.progress import Notify, silent
from graffiti_ray.store.layout import Store, is_store, locate

if TYPE_CHECKING:
    from graffiti_ray.models.stages import Stages


class Tagger:
    """Safe to share between threads. One that was loaded from a store keeps up with it."""

    def __init__(
        self,
        model: TagModel | StoreModel,
        stages: Stages | None = None,
        own: OwnDocuments | None = None,
        rules: StoreRules | None = None,
    ) -> None:
        self.withheld = False  # whether a private tag was ever kept off a public document
        self._source, self._own_stages, self._own_rules = model, stages, rules
        self._bulk = BulkTagging(model.store if isinstance(model, StoreModel) else None)
        self._own = own or OwnDocuments()

    @classmethod
    def fit(cls, documents: Any, tags: Any = None, *, meaning: bool | str = False) -> Tagger:
        """Train in this process: on dicts or a DataFrame, or on texts with a list of tags each.

        `meaning` adds the default sentence encoder, or the one with that name or folder.
        """
        from graffiti_ray.operations.fitting import fit_rows

        examples, model, stages = fit_rows(documents, tags, meaning)
        tagger = cls(model, stages)
        tagger._own.add(examples)
        return tagger

    @classmethod
    def load(cls, path: str | PathLike[str], notify: Notify = silent) -> Tagger:
        """From a store, a folder with a `.graffiti` store in it, or a model's folder."""
        store = locate(Path(path))
        if is_store(store):
            return cls(StoreModel(Store(store), notify))
        model = TagModel.load(path)
        folder, stages = model.files.folder, None
        assert folder
        if has_stages(folder):
            from graffiti_ray.models.stages import Stages

            stages = Stages.load(folder)
        rules = StoreRules.load(folder, model.settings.verdict_margin)
        return cls(model, stages, OwnDocuments.load(folder), rules)

    def save(self, folder: str | PathLike[str]) -> None:
        """With all that was learnt. The folder holds tags, but no title, URL or text."""
        model, rules = self._current()
        model.save(folder := expand_home(folder))
        for name in STAGE_FILES:  # not overwritten, since a loaded model may have them mapped
            (folder / name).unlink(missing_ok=True)
        if stages := self._stages:
            stages.save(folder)
        self._own.save(folder)
        StoreRules.save(rules, folder)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        model, rules = self._current()
        return Tagger, (model, self._stages, self._own, rules and rules.without_store())

    def _current(self) -> tuple[TagModel, StoreRules | None]:
        source = self._source
        return source.current() if isinstance(source, StoreModel) else (source, self._own_rules)

    @property
    def _model(self) -> TagModel:
        return self._current()[0]

    @property
    def _stages(self) -> Stages | None:
        """As of the last look at the model."""
        return self._source.stages() if isinstance(self._source, StoreModel) else self._own_stages

    @property
    def tags(self) -> list[str]:
        """Those that documents have, and the declared ones."""
        model, rules = self._current()
        if rules:
            return rules.tags(model.tags)
        declared = self._own_stages and self._own_stages.declared
        topics = [topic.tag for topic in declared.model.topics] if declared else []
        return list(dict.fromkeys([*model.tags, *topics]))

    @property
    def tagged_documents(self) -> int:
        return self._model.tagged_documents

    @property
    def notice(self) -> str | None:
        """A warning when there was little to learn from."""
        model = self._model
        if model.notice and (stages := self._stages) and stages.declared:
            return "Declared tags are guessed from their names at first; each decision helps."
        return model.notice

    @property
    def held_out(self) -> dict[str, tuple[int, int]]:
        return self._model.held_out

    def is_behind(self) -> bool:
        """Whether the next call has to catch up with the store first."""
        return isinstance(self._source, StoreModel) and self._source.is_behind()

    def refresh(self) -> None:
        """Catch up now. Every other method does so by itself."""
        if isinstance(self._source, StoreModel):
            self._current()
            self._source.stages()

    def learn(
        self,
        text: str,
        tags: Sequence[str] = (),
        *,
        title: str = "",
        url: str | None = None,
        rejected: Sequence[str] = (),
    ) -> None:
        """Learn one more document, in memory. It replaces an earlier one with its URL or text."""
        from graffiti_ray.operations.rows import read_example

        example = read_example({"text": text, "title": title, "url": url}, tags, rejected)
        if isinstance(self._source, StoreModel):
            self._source.learn_in_memory([example])
        else:
            self._source.learn([example])
            self._own_stages = self._own_stages and self._own_stages.learnt([example])
        self._own.add([example])

    def suggest(
        self,
        text: str,
        *,
        title: str = "",
        url: str | None = None,
        given: Sequence[str] = (),
        k: int | None = None,
        model: str | None = None,
        known_only: bool = False,
        explain: bool = False,
    ) -> list[Suggestion]:
        """The `k` best tags, or without `k` as many as give the best expected F1."""
        if type(text) is type(title) is str and url is None and type(given) is tuple and not given:
            query = Query(text, title)  # nothing to check, and the readers are slow to import
        else:
            from graffiti_ray.operations.rows import ONE_ROW, read_query

            query = read_query(ONE_ROW, {"text": text, "title": title, "url": url, "given": given})
        return self._answers([query], SuggestOptions(k, model, known_only, explain))[0]

    def suggest_batch(
        self,
        texts: Any,
        *,
        k: int | None = None,
        model: str | None = None,
        known_only: bool = False,
        explain: bool = False,
    ) -> list[list[Suggestion]]:
        """For texts, dicts or the rows of a DataFrame. Tags that they carry are not looked at."""
        if isinstance(texts, str):
            raise UsageError("suggest_batch takes a list of texts; for one text, call suggest.")
        if not (isinstance(texts, list) and all(isinstance(text, Query) for text in texts)):
            from graffiti_ray.operations.rows import numbered_rows, read_query

            texts = [read_query(where, row) for where, row in numbered_rows(texts)]
        return self._answers(texts, SuggestOptions(k, model, known_only, explain))

    def _answers(self, queries: list[Query], options: SuggestOptions) -> list[list[Suggestion]]:
        if self._own.rejected:
            queries = list(map(self._own.with_rejections, queries))
        model, rules = self._current()
        stages = self._stages if options.model in (None, MODEL_NAMES[0]) else None
        answers, withheld = find_answers(self._bulk, model, stages, rules, queries, options)
        self.withheld |= withheld
        if options.explain:
            name_similar(answers, self._own.described, rules)
        return answers
