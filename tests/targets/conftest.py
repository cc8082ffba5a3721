"""One real model for these tests, and stores that are filled without starting Ray."""

import pytest

from graffiti_ray.cli.write_back import Asking, apply_tags, undo_run
from graffiti_ray.document import Document
from graffiti_ray.operations import applying
from graffiti_ray.sources.options import ReadOptions
from graffiti_ray.sources.reading import open_source
from graffiti_ray.store.intake import Intake, put_documents
from graffiti_ray.store.layout import Store, create_store
from graffiti_ray.store.remembered_options import remember, remembered
from graffiti_ray.store.removal import retire_missing
from graffiti_ray.targets.planning import Policy
from tests.support.cli import posts, write_jsonl
from tests.support.commands import graffiti_in_process
from tests.support.filled_store import review
from tests.support.stores import train_in_process


class User:
    def __init__(self, path):
        create_store(path)
        self.store = Store(path)

    def add(self, spec, **options):
        options = ReadOptions(**options, remembered=remembered(self.store))
        source = open_source(str(spec), options)
        remember(self.store, [source.origin], options)
        intake = Intake(source.origin, self.store.documents.next_version())
        documents = [item for item in source if isinstance(item, Document)]
        with self.store.documents.editing() as edit:
            put_documents(edit, intake, documents)
            if source.complete:
                retire_missing(edit, intake)

    def apply(self, spec, just_added=False, **policy):
        apply_tags(
            self.store, [str(spec)], Policy(**policy), Asking(yes=True), just_added=just_added
        )

    def plan(self, *specs, **policy):
        return applying.plan(self.store, list(map(str, specs)), Policy(**policy))

    def train(self):
        train_in_process(self.store.path)

    def decide(self, name, tags, state="accepted"):
        with self.store.documents.editing() as edit:
            review(edit, edit.find(str(name)), tags, state)

    def undo(self, number=None):
        undo_run(self.store, None, number, Asking(yes=True))

    def states(self, name):
        with self.store.documents.reading() as view:
            return {label.tag: label.state for label in view.find(str(name)).labels().values()}

    def command(self, *arguments, **options):
        return graffiti_in_process(*arguments, "--store", self.store.path, **options)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    user = User(folder / "store")
    user.add(write_jsonl(folder / "posts.jsonl", posts(240)))
    user.train()
    return folder


@pytest.fixture
def new_user(tmp_path_factory):
    return lambda: User(tmp_path_factory.mktemp("store"))


@pytest.fixture
def user(trained, new_user):
    """Has the tagged posts, and a model of them."""
    user = new_user()
    user.add(trained / "posts.jsonl")
    user.store.model_path.symlink_to((trained / "store" / "model").resolve())
    return user
