import pytest

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.identity import document_key, url_key


@pytest.mark.parametrize(
    "variant",
    [
        "http://example.org/a?id=1",
        "HTTPS://Example.ORG:443/a?id=1",
        " https://example.org./a?utm_source=feed&id=1&fbclid=x ",
        "https://me:secret@example.org/a?id=1#",
    ],
)
def test_spellings_of_one_url_share_a_key(variant):
    assert url_key(variant) == "https://example.org/a?id=1"


def test_paths_queries_ports_and_fragments_tell_documents_apart():
    urls = ["/a", "/A", "/a?id=1", "/a?id=2", "/a#part", ":8080/a", "/a?ref=main"]
    assert len({url_key(f"https://example.org{rest}") for rest in urls}) == len(urls)


def test_a_document_is_known_by_url_then_path_then_text():
    assert document_key(Document("https://a.test", path="/p.md")) == "https://a.test/"
    assert document_key(Document(path="/p.md", page="one")) == "file:/p.md"
    assert document_key(Document(page="one")) == document_key(Document(page="one", tags=["x"]))
    assert document_key(Document(page="one")) != document_key(Document(page="two"))


def test_tags_fold_by_case_and_unicode_form_only():
    assert fold_tag("Bu\u0308cher") == fold_tag("BÜCHER")
    assert fold_tag("Ｗｅｂ  2.0 ") == "web 2.0"
    assert len({fold_tag(tag) for tag in ["C", "C++", "C#", ".NET", "net", "R", "茶"]}) == 7
