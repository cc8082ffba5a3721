"""What is derived from the registry names no document."""

from graffiti_ray.operations.store_model import StoreModel
from graffiti_ray.store.layout import Store
from tests.support.cli import posts
from tests.support.stores import trained_collection


def test_neither_the_model_nor_what_was_learnt_since_holds_a_title_or_url(tmp_path):
    def private(name):
        url = f"https://a.test/{name}?token=hushhush"
        return {"url": url, "title": f"My hidden {name}", "text": "dough", "tags": ["baking"]}

    collection = trained_collection(tmp_path / "store", [*posts(30), private("plan")])
    collection.add([private("letter")], fetch=False)
    assert StoreModel(Store(collection.path)).keep() == 1
    for folder in ("model", "learnt"):
        files = (path for path in (collection.path / folder).iterdir() if path.is_file())
        content = b"".join(path.read_bytes() for path in files)
        assert content
        assert not [clear for clear in (b"hushhush", b"a.test/", b"My hidden") if clear in content]
