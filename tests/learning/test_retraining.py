import pytest

from graffiti_ray import Collection
from graffiti_ray.store.layout import Store
from graffiti_ray.system.retraining import TrainingSchedule, why_train
from tests.support.cli import posts
from tests.support.stores import trained_collection


@pytest.fixture
def collection(tmp_path):
    return trained_collection(tmp_path / "store", posts(40))


def test_training_is_due_only_past_a_share_and_after_a_quiet_spell(collection):
    schedule, store = TrainingSchedule(0), Store(collection.path)
    assert not schedule.is_due(1, store)
    collection.add(posts(19, seed=1))
    assert not schedule.is_due(100, store)
    assert not schedule.is_due(999, store)
    collection.add(posts(1, seed=2))
    assert not schedule.is_due(1000, store)
    assert schedule.is_due(1060, store)
    schedule.note_training(1060, 1160, failed=True)
    assert not schedule.is_due(1200, store)


def test_a_store_that_is_never_quiet_is_trained_all_the_same(collection):
    schedule, store = TrainingSchedule(0), Store(collection.path)
    schedule.is_due(0, store)
    due = []
    for seed in range(1, 6):
        collection.add(posts(20, seed=seed))
        due.append(schedule.is_due(seed * 40, store))
    assert due == [False, False, False, True, True]


def test_auto_train_off_leaves_only_an_unusable_model_to_be_replaced(collection):
    (collection.path / "graffiti.toml").write_text("[system]\nauto_train = false\n")
    collection.add(posts(40, seed=1))
    store = Store(collection.path)
    assert why_train(store) == "many changes"
    assert not TrainingSchedule(0).is_due(999, store)
    (store.model_path / "model.json").write_text('{"format": 1, "tokenizer": 1}')
    assert TrainingSchedule(0).is_due(0, store)


def test_a_first_model_and_other_settings_need_a_training(collection, tmp_path):
    new = Collection(tmp_path / "new")
    assert why_train(Store(new.path)) is None
    new.add(posts(3))
    assert TrainingSchedule(0).is_due(0, Store(new.path))
    (collection.path / "graffiti.toml").write_text("[models]\nmax_tags = 2\n")
    assert why_train(Store(collection.path)) == "other settings"
