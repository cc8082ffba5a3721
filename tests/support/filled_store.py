"""A store with documents in its registry, made without Ray."""

from graffiti_ray.document import Origin
from graffiti_ray.store.corrections import decide
from graffiti_ray.store.intake import Intake, put_documents
from graffiti_ray.store.layout import Store, create_store


def filled_store(path, documents, source="/bookmarks.jsonl"):
    """Creates the store if need be, and reads the documents into it as from a file."""
    create_store(path)
    store = Store(path)
    intake = Intake(Origin("file", source), store.documents.next_version())
    with store.documents.editing() as edit:
        put_documents(edit, intake, documents)
    return store


def review(edit, record, tags, state):
    decide(edit, edit.book(), record, {state: tags})
