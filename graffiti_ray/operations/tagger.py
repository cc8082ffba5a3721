"""The one way to suggestions, for commands, the server and Python programs."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.identity import digest, document_key
from graffiti_ray.models.suggester import worth_showing
from graffiti_ray.models.suggestion import Example, Query, SimilarDocument, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.operations.learning import StoreModel
from graffiti_ray.operations.store_rules import StoreRules
from graffiti_ray.progress import Notify, silent
from graffiti_ray.store.layout import Store, is_store, locate
from graffiti_ray.store.queries import own_key
from graffiti_ray.urls import redacted

MOST_SHOWN = 15
SPARE = 15  # more suggestions to ask for where the store's rules may take some away

Describe = Callable[[int], tuple[str, str] | None]  # from a key's hash to an address and a title


class Tagger:
    """Safe to share between threads. One that was loaded from a store keeps up with it."""

    def __init__(self, model: TagModel | StoreModel) -> None:
        self.withheld = False  # whether a private tag was ever kept off a public document
        self._source = model
        self._described: dict[int, tuple[str, str]] = {}  # what `fit` and `learn` were given
        self._rejected: dict[str, Sequence[str]] = {}  # by key, as `learn` was told

    @classmethod
    def fit(cls, documents: Any, tags: Any = None) -> "Tagger":
        """Train in this process: on dicts or a DataFrame, or on texts with a list of tags each."""
        from graffiti_ray.models.fitting import fit_model
        from graffiti_ray.operations.reading import IN_MEMORY
        from graffiti_ray.operations.rows import read_documents
        from graffiti_ray.store.scratch import distinct_documents

        read = read_documents(documents, tags)
        examples = list(map(_example, read))
        if len({example.key for example in examples}) < len(examples):
            examples = list(map(_example, distinct_documents([(IN_MEMORY, read)])))
        tagger = cls(fit_model(examples))
        tagger._remember(examples)
        return tagger

    @classmethod
    def load(cls, path: str | PathLike[str], notify: Notify = silent) -> "Tagger":
        """From a store, a folder with a `.graffiti` store in it, or a model's folder."""
        store = locate(Path(path))
        return cls(StoreModel(Store(store), notify) if is_store(store) else TagModel.load(path))

    def save(self, folder: str | PathLike[str]) -> None:
        """With all that was learnt. The folder holds tags, but no title, URL or text."""
        self._model.save(folder)

    def __reduce__(self) -> tuple[type, tuple[TagModel]]:
        return Tagger, (self._model,)

    @property
    def _model(self) -> TagModel:
        source = self._source
        return source.current()[0] if isinstance(source, StoreModel) else source

    @property
    def tags(self) -> list[str]:
        if not isinstance(self._source, StoreModel):
            return self._source.tags
        model, rules = self._source.current()
        shown = filter(rules.book.is_topic, map(rules.book.shown, model.tags))
        return list({fold_tag(t): t for t in shown}.values()) if rules.retagged else model.tags

    @property
    def tagged_documents(self) -> int:
        return self._model.tagged_documents

    @property
    def notice(self) -> str | None:
        """A warning when there was little to learn from."""
        return self._model.notice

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
            queries = rules.completed(queries)
        ruled = rules if rules and any(map(rules.may_change, queries)) else None
        answers = source.suggest_batch(
            queries,
            k=(k or MOST_SHOWN) + SPARE if ruled else k,
            model=model,
            known_only=known_only,
            explain=explain,
        )
        if ruled:
            self.withheld = self.withheld or any(map(ruled.withholds, queries, answers))
            answers = [_cut(ruled.applied(*pair), k) for pair in zip(queries, answers, strict=True)]
        if explain:
            _name_similar(answers, lambda key: self._described.get(key) or _ask(rules, key))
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


def _cut(suggestions: list[Suggestion], k: int | None) -> list[Suggestion]:
    return suggestions[: k or worth_showing([each.score for each in suggestions[:MOST_SHOWN]])]


def _name_similar(answers: list[list[Suggestion]], describe: Describe) -> None:
    """One that cannot be named is left out."""
    for suggestion in (suggestion for answer in answers for suggestion in answer):
        if why := suggestion.explanation:
            found = ((each, each.key is not UNSET and describe(each.key)) for each in why.similar)
            why.similar = [SimilarDocument(*name, each.similarity) for each, name in found if name]
