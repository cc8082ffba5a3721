"""The analyzer's predictions: in the worker's LMDB, and in the registry, which outlives hosts."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct, msgpack

from graffiti_ray.store.documents import Edit
from graffiti_ray.store.environment import open_derived, pack_id
from graffiti_ray.store.pending import PendingDocument
from graffiti_ray.store.subtables import Subtable
from graffiti_ray.store.view import View


class Prediction(Struct, array_like=True, frozen=True):
    model_version: int
    digest: bytes  # of the text that it was made from
    verdicts: dict[str, str]  # any other tag got a "no"


class PredictedDocument(Struct, omit_defaults=True):
    """A document that a feed brought while there was a model."""

    sites: list[str] = []  # whose feeds listed it
    shows_all: bool = False  # whether an entry carried its own tags
    prediction: Prediction | None = None


PREDICTED = Subtable("case", PredictedDocument)  # by document


def note_listing(edit: Edit, id: int, site: str, shows_all: bool, *, predict: bool) -> None:
    if case := PREDICTED.get(edit, pack_id(id)) or (PredictedDocument() if predict else None):
        case.sites, case.shows_all = sorted({*case.sites, site}), case.shows_all or shows_all
        PREDICTED.put(edit, pack_id(id), case)


def to_predict(view: View, documents: Iterable[PendingDocument]) -> dict[int, int]:
    """The documents that need a prediction, each with the model's version, or 0 for any.

    No model has learnt a document that was never tokenised. When its page comes later, only
    the model that predicted it from its title is sure not to have learnt it since.
    """
    wanted = {}
    for document in () if PREDICTED.is_empty(view) else documents:
        if case := PREDICTED.get(view, pack_id(document.id)):
            if case.prediction is None:
                wanted[document.id] = 0
            elif case.prediction.digest != document.digest:
                wanted[document.id] = case.prediction.model_version
    return wanted


def put_predictions(edit: Edit, tokenised: Iterable[int], made: Mapping[int, Prediction]) -> None:
    """Call in the commit that lets these documents be learnt, and before it does."""
    for id in () if PREDICTED.is_empty(edit) else tokenised:
        if case := PREDICTED.get(edit, pack_id(id)):
            earlier, prediction, record = case.prediction, made.get(id), edit.record(id)
            if prediction is None:
                if earlier is None:  # its chance has passed
                    PREDICTED.delete(edit, pack_id(id))
            elif earlier is None or (
                earlier.model_version == prediction.model_version
                and record is not None
                and record.words_digest == prediction.digest
            ):
                case.prediction = prediction
                PREDICTED.put(edit, pack_id(id), case)


class WorkerPredictions:
    """So that a worker which dies before it has reported a prediction stands by it."""

    def __init__(self, path: Path) -> None:
        self._environment = open_derived(path, "predictions")
        self._table = self._environment.tables["predictions"]

    def of(self, documents: Iterable[PendingDocument]) -> dict[int, Prediction]:
        with self._environment.reading() as txn:
            found = ((d.id, txn.get(pack_id(d.id) + d.digest, db=self._table)) for d in documents)
            return {id: msgpack.decode(packed, type=Prediction) for id, packed in found if packed}

    def put(self, predictions: Mapping[int, Prediction]) -> None:
        with self._environment.writing() as txn:
            for id, prediction in predictions.items():
                txn.put(pack_id(id) + prediction.digest, msgpack.encode(prediction), db=self._table)
