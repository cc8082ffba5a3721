"""Merging documents as a store would, without one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from graffiti_ray.document import Document, Origin, fold_tag
from graffiti_ray.store.documents import DocumentStore, Edit
from graffiti_ray.store.intake import put_documents
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.tag_book import count_tags


@contextmanager
def scratch_registry() -> Iterator[Edit]:
    """An empty registry that lasts for the block. Nothing in it is ever committed."""
    with (
        TemporaryDirectory(prefix="graffiti-") as folder,
        DocumentStore(Path(folder) / "documents").trying() as edit,
    ):
        yield edit


def distinct_documents(batches: Iterable[tuple[Origin, list[Document]]]) -> list[Document]:
    """Merged as a store would merge them, in order of arrival. Tags are spelled alike."""
    intakes: dict[Origin, Intake] = {}
    positions: Counter[Origin] = Counter()
    with scratch_registry() as edit:
        for origin, batch in batches:
            intake = intakes.setdefault(origin, Intake(origin, len(intakes) + 1))
            put_documents(edit, intake, batch, positions[origin])
            positions[origin] += len(batch)
        documents = [edit.document(record) for record in edit.records()]
    spellings = count_tags(document.tags for document in documents)
    for document in documents:
        document.tags = [spellings[fold_tag(tag)][0] for tag in document.tags]
    return documents
