from types import SimpleNamespace

import pytest

from graffiti_ray.document import Document, Origin
from graffiti_ray.models.suggestion import Suggestion
from graffiti_ray.operations import applying, undoing
from graffiti_ray.operations.adding import add
from graffiti_ray.operations.reading import SourceOptions, open_sources
from graffiti_ray.store.checking import check_documents
from graffiti_ray.store.doubles import find_doubles
from graffiti_ray.store.intake import put_documents
from graffiti_ray.store.layout import Store, create_store, is_store
from graffiti_ray.store.merging import Intake
from graffiti_ray.store.removal import retire_missing
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.labelling import relabel
from graffiti_ray.targets.planning import Policy
from tests.support.filled_store import review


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


class User:
    """A real store, driven through the operations."""

    def __init__(self, path):
        if not is_store(path):
            create_store(path)
        self.store = Store(path)
        self.said = []

    def add(self, *specs):
        specs = [spec if isinstance(spec, Document) else str(spec) for spec in specs]
        sources = open_sources(specs, self.store.path, SourceOptions(fetch=False), self.said.append)
        added = add(self.store, sources, wait=False)
        sources.raise_if_unread()
        return +added.outcomes

    def apply(self, target, tag="ours", **policy):
        """Writes this tag to every document that may have it."""
        sure = [Suggestion(tag, 1.0, "yes")]
        tagger = SimpleNamespace(suggest_batch=lambda queries, **_: [sure for _ in queries])
        policy = Policy(new_tags=True, **policy)
        plan = applying.plan(self.store, [str(target)], policy, tagger=tagger)
        return applying.carry_out(self.store, plan)

    def undo(self):
        return undoing.undo(self.store, undoing.plan_undo(self.store))

    def review(self, name, tag, state):
        with self.store.documents.editing() as edit:
            review(edit, edit.find(str(name)), [tag], state)

    def find(self, name):
        with self.store.documents.reading() as view:
            return view.document(view.find(str(name)))

    def states(self, name):
        document = self.find(name)
        return dict.fromkeys(document.tags, "given") | document.states

    def documents(self):
        with self.store.documents.reading() as view:
            return [view.document(record) for record in view.records()]

    def faults(self):
        with self.store.documents.reading() as view:
            return [*check_documents(view), *find_doubles(view).items()]


@pytest.fixture
def new_user():
    return User


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path / "store")
    yield user
    assert user.faults() == []
