"""Read without the options that it was added with, a source would seem to have lost its tags."""

from collections.abc import Iterable
from pathlib import PurePath

from graffiti_ray.document import Document
from graffiti_ray.identity import document_key
from graffiti_ray.sources.filing import tag_by_folders
from graffiti_ray.store.documents import View
from graffiti_ray.targets.markdown import is_post


def tag_field_near(view: View, path: str) -> str | None:
    """The --tag-field of the stored post that is nearest to this file or folder."""
    above = {PurePath(path), *PurePath(path).parents}
    nearest = max(
        (record for record in view.records() if is_post(record.path)),
        key=lambda record: (
            record.path == path,
            len(above.intersection(PurePath(record.path or "").parents)),
        ),
        default=None,
    )
    field = nearest and nearest.extras.get("tag_field")
    return str(field) if field else None


def keep_folder_tags(view: View, documents: Iterable[Document]) -> None:
    for document in documents:
        record = view.by_key(document_key(document))
        if record and record.extras.get("folders_as_tags"):
            if document.path:  # its folders count from the one that was added
                document.extras["folder"] = record.extras.get("folder")
            tag_by_folders(document)
