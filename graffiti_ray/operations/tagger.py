"""The one way to suggestions, for commands, the server and Python programs."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import digest, document_key
from graffiti_ray.models.stage_files import STAGE_FILES, has_stages
from graffiti_ray.models.suggestion import MODEL_NAMES, Example, Query, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.operations.answers import Options, find_answers, name_similar
from graffiti_ray.operations.bulk_tagging import BulkTagging
from graffiti_ray.operations.store_model import StoreModel
from graffiti_ray.operations.store_rules import StoreRules
from graffiti_ray.progress import Notify, silent
from graffiti_ray.store.layout import Store, is_store, locate
from graffiti_ray.store.queries import own_key
from graffiti_ray.urls import redacted

if TYPE_CHECKING:
    from graffiti_ray.models.stages import Stages


class Tagger:
    """Safe to share between threads. One that was loaded from a store keeps up with it."""

    def __init__(self, model: TagModel | StoreModel, stages: "Stages | None" = None) -> None:
        self.withheld = False  # whether a private tag was ever kept off a public document
        self._source, self._own_stages = model, stages
        self._bulk = BulkTagging(model.store if isinstance(model, StoreModel) else None)
        self._described: dict[int, tuple[str, str]] = {}  # what `fit` and `learn` were given
        self._rejected: dict[str, Sequence[str]] = {}  # by key, as `learn` was told

    @classmethod
    def fit(cls, documents: Any, tags: Any = None, *, meaning: bool | str = False) -> "Tagger":
        """Train in this process: on dicts or a DataFrame, or on texts with a list of tags each.

        `meaning` adds the default sentence encoder, or the one with that name or folder.
        """
        from graffiti_ray.models.fitting import fit_model
        from graffiti_ray.operations.reading import IN_MEMORY
        from graffiti_ray.operations.rows import read_documents
        from graffiti_ray.store.scratch import distinct_documents

        read = read_documents(documents, tags)
        examples = list(map(_example, read))
        if len({example.key for example in examples}) < len(examples):
            examples = list(map(_example, distinct_documents([(IN_MEMORY, read)])))
        stages = None
        if meaning and examples:
            from graffiti_ray.models.meaning.download import load_encoder
            from graffiti_ray.models.meaning.stage import Meaning
            from graffiti_ray.models.stages import Stages

            encoder = load_encoder("" if meaning is True else str(meaning))
            stages = Stages(Meaning.fit(encoder, examples))
        tagger = cls(fit_model(examples), stages)
        tagger._remember(examples)
        return tagger

    @classmethod
    def load(cls, path: str | PathLike[str], notify: Notify = silent) -> "Tagger":
        """From a store, a folder with a `.graffiti` store in it, or a model's folder."""
        store = locate(Path(path))
        if is_store(store):
            return cls(StoreModel(Store(store), notify))
        model = TagModel.load(path)
        if not (model.files.folder and has_stages(model.files.folder)):
            return cls(model)
        from graffiti_ray.models.stages import Stages

        return cls(model, Stages.load(model.files.folder))

    def save(self, folder: str | PathLike[str]) -> None:
        """With all that was learnt. The folder holds tags, but no title, URL or text."""
        self._model.save(folder := Path(folder).expanduser())
        for name in STAGE_FILES:  # not overwritten, since a loaded model may have them mapped
            (folder / name).unlink(missing_ok=True)
        if stages := self._stages:
            stages.save(folder)

    def __reduce__(self) -> tuple[type, tuple[TagModel, "Stages | None"]]:
        return Tagger, (self._model, self._stages)

    @property
    def _model(self) -> TagModel:
        source = self._source
        return source.current()[0] if isinstance(source, StoreModel) else source

    @property
    def _stages(self) -> "Stages | None":
        """As of the last look at the model."""
        return self._source.stages() if isinstance(self._source, StoreModel) else self._own_stages

    @property
    def tags(self) -> list[str]:
        """Those that documents have, and the declared ones."""
        if isinstance(self._source, StoreModel):
            model, rules = self._source.current()
            return rules.tags(model.tags)
        declared = self._own_stages and self._own_stages.declared
        topics = [topic.tag for topic in declared.model.topics] if declared else []
        return list(dict.fromkeys([*self._source.tags, *topics]))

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
            self._source.current()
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
        from graffiti_ray.operations.rows import read_row, read_tags, tidied

        where = "The document"
        row = {"text": text, "title": title, "url": url, "tags": _listed(tags)}
        example = _example(tidied(where, read_row(where, row, labelled=True)))
        example.rejected = read_tags(where, _listed(rejected))
        if not set(map(fold_tag, example.tags)).isdisjoint(map(fold_tag, example.rejected)):
            raise UsageError("Name a tag in only one of `tags` and `rejected`.")
        if isinstance(self._source, StoreModel):
            self._source.learn_in_memory([example])
        else:
            self._source.learn([example])
            self._own_stages = self._own_stages and self._own_stages.learnt([example])
        self._remember([example])
        self._rejected[example.key] = example.rejected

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
        query = _query("The document", {"text": text, "title": title, "url": url, "given": given})
        return self._answers([query], k, model, known_only, explain)[0]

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
            from graffiti_ray.operations.rows import numbered_rows

            texts = [_query(where, row) for where, row in numbered_rows(texts)]
        return self._answers(texts, k, model, known_only, explain)

    def _answers(
        self,
        queries: list[Query],
        k: int | None,
        model: str | None,
        known_only: bool,
        explain: bool,
    ) -> list[list[Suggestion]]:
        if k is not None and (not hasattr(k, "__index__") or k < 1):
            raise UsageError("The number of tags must be a whole number, at least 1.")
        if self._rejected:
            queries = list(map(self._with_rejections, queries))
        source, rules = self._source, None
        if isinstance(source, StoreModel):
            source, rules = source.current()
        stages = self._stages if model in (None, MODEL_NAMES[0]) else None
        options = Options(k, model, known_only, explain)
        answers, withheld = find_answers(self._bulk, source, stages, rules, queries, options)
        self.withheld |= withheld
        if explain:
            name_similar(answers, lambda key: self._described.get(key) or _ask(rules, key))
        return answers

    def _with_rejections(self, query: Query) -> Query:
        key = query.key or document_key(Document(query.url, query.title, page=query.text))
        return replace(query, rejected=[*query.rejected, *self._rejected.get(key, ())])

    def _remember(self, examples: Sequence[Example]) -> None:
        for example in examples:
            title = example.title or " ".join(example.text[:80].split())
            key_hash = int.from_bytes(digest(example.key)[:8])
            self._described[key_hash] = redacted(example.url or ""), title


def _ask(rules: StoreRules | None, key_hash: int) -> tuple[str, str] | None:
    return rules.describe(key_hash) if rules else None


def _listed(tags: Sequence[str]) -> Sequence[str]:
    return [tags] if isinstance(tags, str) else tags


def _example(document: Document) -> Example:
    key, text = document_key(document), document.text
    return Example(key, text, document.title, document.url, document.date, document.tags)


def _query(where: str, row: Any) -> Query:
    if isinstance(row, Query):
        return row
    from graffiti_ray.operations.rows import read_row, read_tags

    document = read_row(where, row, labelled=False)
    given = read_tags(where, _listed(row.get("given", ()))) if isinstance(row, dict) else ()
    return Query(document.text, document.title, document.url, given, key=own_key(document))
