"""The public Tagger."""

from collections.abc import Sequence
from os import PathLike

from graffiti_ray.errors import UsageError
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.models.tag_model import TagModel


class Tagger:
    """Safe to share between threads."""

    def __init__(self, model: TagModel) -> None:
        self._model = model
        self.tags, self.uris, self.notice = model.tags, model.uris, model.notice
        self.tagged_documents = model.tagged_documents

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Tagger":
        """From a store, a folder with a `.graffiti` store in it, or a model directory."""
        return cls(TagModel.load(path))

    @property
    def held_out(self) -> dict[str, tuple[int, int]]:
        return self._model.held_out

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
        query = Query(text, title, url, [given] if isinstance(given, str) else given)
        return self.suggest_batch(
            [query], k=k, model=model, known_only=known_only, explain=explain
        )[0]

    def suggest_batch(
        self,
        texts: Sequence[str | Query],
        *,
        k: int | None = None,
        model: str | None = None,
        known_only: bool = False,
        explain: bool = False,
    ) -> list[list[Suggestion]]:
        if isinstance(texts, str):
            raise UsageError("suggest_batch takes a list of texts; for one text, call suggest.")
        queries = [Query(text) if isinstance(text, str) else text for text in texts]
        return self._model.suggest_batch(
            queries, k=k, model=model, known_only=known_only, explain=explain
        )
