"""The model of a whole collection. It needs neither Ray nor the rest of the store."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from graffiti_ray.errors import NoModelError, StoreError
from graffiti_ray.models import storage
from graffiti_ray.models.parts.folder import INDEX, MANIFEST, Index, ModelFiles, part_name
from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.models.trained import Trained

_FEW_DOCUMENTS = 100


class TagModel:
    """Safe to share between threads, and to pickle."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._index = storage.unpack(Index, files.contents[INDEX])
        self._part = Suggester(storage.unpack(Trained, files.contents[part_name(0)]))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "TagModel":
        """From a store, a folder with a `.graffiti` store in it, or a model directory."""
        root = Path(path).expanduser()
        for link in (root / "model", root / ".graffiti" / "model", root):
            while True:
                directory = link.resolve()
                try:
                    if (directory / MANIFEST).is_file():
                        return cls(ModelFiles.open(directory))
                except StoreError:
                    if link.resolve() == directory:
                        raise
                if link.resolve() == directory:  # or else a newer model was just published
                    break
        raise NoModelError(f"There is no model in {root}; run `graffiti train` first.")

    def save(self, folder: str | PathLike[str]) -> None:
        self._files.write(Path(folder).expanduser())

    def __reduce__(self) -> tuple[type, tuple[ModelFiles]]:
        return TagModel, (self._files,)

    @property
    def tags(self) -> list[str]:
        return self._index.tags

    @property
    def uris(self) -> list[str] | None:
        return self._index.uris

    @property
    def tagged_documents(self) -> int:
        return sum(self._index.tagged)

    @property
    def notice(self) -> str | None:
        """A warning when there was little to learn from."""
        count = self.tagged_documents
        if count == 0:
            return "No document has tags yet, so these suggestions rest on the text's keywords."
        if count < _FEW_DOCUMENTS:
            documents = "1 tagged document" if count == 1 else f"{count} tagged documents"
            return f"There was little to learn from ({documents}); tag more for better suggestions."
        return None

    @property
    def held_out(self) -> dict[str, tuple[int, int]]:
        """Each tag's uses on held-out documents, and how many of them were in the top five."""
        return self._part.held_out

    def suggest_batch(
        self,
        queries: Sequence[Query],
        *,
        k: int | None = None,
        model: str | None = None,
        known_only: bool = False,
        explain: bool = False,
    ) -> list[list[Suggestion]]:
        return self._part.suggest_batch(
            queries, k=k, model=model, known_only=known_only, explain=explain
        )
