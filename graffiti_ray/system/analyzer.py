"""The paper's performance analyzer: predicts new documents before they are learnt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from graffiti_ray.models.suggestion import Query
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.store.documents import unpack_text
from graffiti_ray.store.pending import PendingDocument
from graffiti_ray.store.predictions import Prediction, WorkerPredictions
from graffiti_ray.system.model_copies import MODELS_KEPT, ModelCopies, ModelSource

MOST_TAGS = 30


class Analyzer:
    def __init__(self, host_folder: Path, slot: int, source: ModelSource) -> None:
        self._copies = ModelCopies(host_folder, source)
        self._kept = WorkerPredictions(host_folder / "predictions" / str(slot))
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
        if version in self._taggers:
            return version
        if found := self._copies.folder(0 if or_newer else version):
            version, folder = found
            self._taggers[version] = TagModel.load(folder)
            for old in list(self._taggers)[:-MODELS_KEPT]:
                del self._taggers[old]
        return version


def _query(document: PendingDocument) -> Query:
    text = unpack_text(document.text)
    return Query(text.joined, document.title, document.url)
