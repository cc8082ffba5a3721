"""Stores that are filled and trained without Ray."""

from graffiti_ray import Collection
from graffiti_ray.store.layout import Store
from tests.support.local_training import local_trainer


def train_in_process(path):
    return local_trainer(Store(path), processes=1).train()


def trained_collection(path, documents):
    collection = Collection(path)
    collection.add(documents, fetch=False)
    train_in_process(collection.path)
    return collection
