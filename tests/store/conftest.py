import pytest

from graffiti_ray.document import Origin
from graffiti_ray.store.corrections import review
from graffiti_ray.store.intake import Intake, put_documents, retire_missing
from graffiti_ray.store.layout import Store, create_store
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.journal import relabel


class Registry:
    """A real store, driven a source at a time."""

    def __init__(self, path):
        create_store(path)
        self.store = Store(path)
        self.documents = self.store.documents

    def read(self, documents, kind="file", name="/bookmarks.html", version=None, **options):
        intake = Intake(Origin(kind, name), version or self.documents.next_version(), **options)
        with self.documents.editing() as edit:
            results = put_documents(edit, intake, documents)
            if kind in ("folder", "app"):
                retire_missing(edit, intake)
        return [outcome for _, outcome in results]

    def review(self, name, tag, state):
        with self.documents.editing() as edit:
            review(edit, edit.find(name), [tag], state)

    def write(self, name, tag, target="/bookmarks.html", undo=False):
        with self.documents.editing() as edit:
            change = Change(edit.find(name).id, name, name, [], {tag: "written"}, source=target)
            relabel(edit, change.reversed() if undo else change)

    def states(self, name):
        with self.documents.reading() as view:
            return {label.tag: label.state for label in view.find(name).labels().values()}

    def export(self):
        with self.documents.reading() as view:
            return [view.document(record) for record in view.ordered()]

    def fingerprint(self):
        with self.documents.reading() as view:
            return view.fingerprint()


@pytest.fixture
def registry(tmp_path):
    return Registry(tmp_path / "store")


@pytest.fixture(scope="session")
def new_registry(tmp_path_factory):
    return lambda: Registry(tmp_path_factory.mktemp("store"))
