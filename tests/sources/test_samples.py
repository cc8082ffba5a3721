"""Real exports of other tools. Set GRAFFITI_SAMPLES to a folder of them with its expected.json."""

import json
import os
from pathlib import Path

import pytest

from graffiti_ray.document import Concept, fold_tag
from graffiti_ray.identity import document_key
from graffiti_ray.sources.opml import feed_urls
from tests.support.sources import documents, items

SAMPLES = Path(os.environ.get("GRAFFITI_SAMPLES", "no samples"))
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="GRAFFITI_SAMPLES is not set")


def expectations(folder):
    listing = SAMPLES / folder / "expected.json"
    cases = json.loads(listing.read_bytes()) if listing.exists() else {}
    return [pytest.param(SAMPLES / folder / name, case, id=name) for name, case in cases.items()]


def distinct(path):
    merged = {}
    for document in documents(path):
        kept = merged.setdefault(document_key(document), document)
        kept.tags = kept.tags + document.tags
    return list(merged.values())


def folded(tags):
    return {fold_tag(tag) for tag in tags} - {"toread"}


@pytest.mark.parametrize(("path", "expected"), expectations(""))
def test_sample(path, expected):
    if "feeds" in expected:
        assert len(feed_urls(path.read_bytes())) == expected["feeds"]
        return
    if "subjects" in expected:
        assert sum(isinstance(item, Concept) for item in items(path)) == expected["subjects"]
        return
    found = distinct(path)
    tagged = [document for document in found if document.tags]
    assert (len(found), len(tagged)) == (expected["documents"], expected["tagged"])
    if first := expected["first"]:
        assert tagged[0].url == first["url"] or tagged[0].url in expected.get("note", "").split()
        assert folded(tagged[0].tags) == folded(first["tags"])


@pytest.mark.parametrize(("path", "expected"), expectations("pitfalls"))
def test_pitfall(path, expected):
    for document, wanted in zip(distinct(path), expected["documents"], strict=True):
        assert (document.url, folded(document.tags)) == (wanted["url"], folded(wanted["tags"]))
        if "date" in wanted:
            assert (document.date and document.date[:10]) == wanted["date"]
        assert wanted.get("text_has", "") in document.text
        assert wanted.get("text_lacks", "\0") not in document.text


def reports():
    """Those that concern reading. The others name a sure tag, a pair of tags or a file to write."""
    wanted = (case for case in expectations("reports") if "documents" in case.values[1])
    return [case for case in wanted if "tags" in case.values[1]["documents"][0]]


@pytest.mark.parametrize(("path", "expected"), reports())
def test_report(path, expected):
    found = items(path)
    wanted = expected["documents"]
    if "file" in wanted[0]:
        wanted = sorted(wanted, key=lambda document: document["file"])
    for document, fields in zip(found, wanted, strict=True):
        assert folded(document.tags) == folded(fields["tags"])
        read = {
            "url": document.url,
            "title": document.title,
            "text": document.text,
            "date": document.date and document.date[:10],
            "file": document.path and Path(document.path).name,
        }
        assert read | fields == read | {"tags": fields["tags"]}
    assert len({(d.url, d.path, d.source_id) for d in found}) == len(found)


def test_a_real_thesaurus():
    concepts = {
        c.uri: c for c in items(SAMPLES / "skos" / "stw-skos.ttl.gz") if isinstance(c, Concept)
    }
    electronics = concepts["http://zbw.eu/stw/descriptor/10455-2"]
    assert electronics.label == "Electronics"
    assert {"Elektronik", "Microelectronics", "Mikroelektronik"} == set(electronics.aliases)
    assert "http://zbw.eu/stw/descriptor/10454-4" not in concepts  # deprecated
