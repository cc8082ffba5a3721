"""The first reading after an upgrade, of files that 0.1.0 read otherwise."""

import pytest

from graffiti_ray.document import Document
from graffiti_ray.store.view import UPGRADED_AT

URL = "https://a.test/rye"


def read(registry, tags):
    registry.read([Document(URL, "Rye", page="A rye loaf, color: #EEE", tags=tags)])
    return registry.states(URL)


def upgrade(registry):
    with registry.documents.editing() as edit:
        edit.set_value(UPGRADED_AT, edit.value("version", int, 0))


@pytest.mark.parametrize(
    ("misread", "right"),
    [
        (["ख"], ["खाना"]),
        (["Bu"], ["Bücher"]),
        (["EEE", "diy"], ["diy"]),
        (["web", "2.0"], ["web 2.0"]),
        (["a' 'b"], ["a", "b"]),
    ],
)
def test_misread_tags_are_forgotten_and_one_that_was_taken_off_is_rejected(
    registry, misread, right
):
    read(registry, [*misread, "oven"])
    upgrade(registry)
    assert read(registry, right) == dict.fromkeys(right, "given") | {"oven": "rejected"}


def test_later_edits_are_a_persons(registry):
    read(registry, ["java"])
    upgrade(registry)
    read(registry, ["java"])
    assert read(registry, ["javascript"]) == {"java": "rejected", "javascript": "given"}
