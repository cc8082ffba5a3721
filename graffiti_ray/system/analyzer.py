"""The paper's performance analyzer: predicts new documents before they are learnt."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from graffiti_ray.document import join_text
from graffiti_ray.models.suggestion import Query
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.store.documents import unpack_text
from graffiti_ray.store.pending import PendingDocument
from graffiti_ray.store.predictions import Prediction, WorkerPredictions

MOST_TAGS = 30
MODELS_KEPT = 3  # a page can wait in the queue for longer than a model is in service

Download = Callable[[], tuple[int, dict[str, bytes]]]  # the model in service: version and files


class Analyzer:
    def __init__(self, host_folder: Path, slot: int, download: Download) -> None:
        self._models_path = host_folder / "models"  # shared by the host's workers
        self._kept = WorkerPredictions(host_folder / "predictions" / str(slot))
        self._download = download
        self._taggers: dict[int, TagModel] = {}

    def predict(
        self,
        documents: Sequence[PendingDocument],
        wanted: Mapping[int, int],
        newest: int,
        model: str,
    ) -> dict[int, Prediction]:
        """`wanted` has, by ID, the version of the model to ask, or 0 for the newest."""
        documents = [document for document in documents if document.id in wanted]
        predictions = self._kept.of(documents)
        by_version: defaultdict[int, list[PendingDocument]] = defaultdict(list)
        for document in documents:
            if document.id not in predictions:
                by_version[wanted[document.id]].append(document)
        for version, batch in sorted(by_version.items(), reverse=True):
            version = self._load(version or newest, or_newer=not version)
            if tagger := self._taggers.get(version):
                answers = tagger.suggest_batch(
                    list(map(_query, batch)), k=MOST_TAGS, model=model, known_only=True
                )
                for document, answer in zip(batch, answers, strict=True):
                    verdicts: dict[str, str] = {
                        s.tag: s.verdict for s in answer if s.verdict != "no"
                    }
                    predictions[document.id] = Prediction(version, document.digest, verdicts)
        self._kept.put(predictions)
        return predictions

    def _load(self, version: int, *, or_newer: bool) -> int:
        if version not in self._taggers:
            with FileLock(self._models_path.with_suffix(".lock")):
                if or_newer and not (self._models_path / str(version)).exists():
                    version = self._copy_model()
                if (folder := self._models_path / str(version)).exists():
                    self._taggers[version] = TagModel.load(folder)
            for old in list(self._taggers)[:-MODELS_KEPT]:
                del self._taggers[old]
        return version

    def _copy_model(self) -> int:
        version, files = self._download()
        folder, draft = self._models_path / str(version), self._models_path / "draft"
        if version and not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            draft.rename(folder)
            folders = sorted(self._models_path.iterdir(), key=lambda path: path.stat().st_mtime)
            for old in folders[:-MODELS_KEPT]:
                shutil.rmtree(old)
        return version


def _query(document: PendingDocument) -> Query:
    text = unpack_text(document.text)
    return Query(join_text(text.description, text.page), document.title, document.url)
