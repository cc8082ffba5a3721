from graffiti_ray import Collection
from graffiti_ray.operations.checking import model_fault
from graffiti_ray.store.layout import SETTINGS_FILE, Store
from tests.support.cli import posts
from tests.support.stores import trained_collection


def test_a_model_without_the_papers_models_is_sound(tmp_path):
    path = Collection(tmp_path / "store").path
    (path / SETTINGS_FILE).write_text("[models]\npaper_models = false\n")
    trained_collection(path, posts(30))
    assert model_fault(Store(path)) is None

    (path / "model" / "index.bin").write_bytes(b"cut")
    assert "cannot be read" in model_fault(Store(path))
