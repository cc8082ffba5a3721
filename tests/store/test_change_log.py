from graffiti_ray.document import Document
from graffiti_ray.store.removal import remove_documents

A, B = "https://a.test/", "https://b.test/"


def changes(registry, since):
    with registry.documents.reading() as view:
        return view.change_count(), [view.record(id).key for id in view.changed_since(since)]


def test_each_visible_change_is_logged_and_a_repeated_add_is_not(registry):
    both = [Document(A, tags=["ray"]), Document(B)]
    registry.read(both)
    registry.read(both)
    assert changes(registry, 0) == (2, [A, B])

    registry.write(A, "lmdb", "/copy.html")
    assert changes(registry, 2) == (3, [A])
    registry.read([Document(B, private=True)])
    assert changes(registry, 3) == (4, [B])
    with registry.documents.editing() as edit:
        remove_documents(edit, [edit.find(A)], edit.next_version())
    assert changes(registry, 0) == (5, [B, A])
    assert changes(registry, 5) == (5, [])
    assert registry.documents.environment.count("changes") == 2


def test_training_sees_rejections_and_privacy_but_no_written_tag(registry):
    registry.read([Document(A)])
    seen = [registry.fingerprint()]
    registry.write(A, "lmdb", "/copy.html")
    assert registry.fingerprint() == seen[0]
    registry.review(A, "ray", "rejected")
    seen.append(registry.fingerprint())
    registry.read([Document(A, private=True)])
    assert len({*seen, registry.fingerprint()}) == 3


def test_uses_of_tags_are_counted_as_documents_change(registry):
    registry.read([Document(A, tags=["Ray", "tax"], private=True), Document(B, tags=["ray"])])
    registry.review(A, "tax", "rejected")
    with registry.documents.reading() as view:
        assert view.tag_uses() == view.counted_tag_uses() == {"ray": (1, 1)}
