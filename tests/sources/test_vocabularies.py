"""Annif's vocabularies, and SKOS."""

import gzip

import pytest

from graffiti_ray.document import Concept
from graffiti_ray.errors import SourceError
from graffiti_ray.settings.sources import SourceSettings
from tests.support.sources import hints, items, saved

TURTLE = """# A thesaurus
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix v: <http://v.test/> .
v:scheme a skos:ConceptScheme ; skos:prefLabel "Food"@en .
v:1 a skos:Concept ; skos:prefLabel "ruisleipä"@fi, "rye bread"@en ; skos:notation "64.1" ;
    xl:altLabel [ xl:literalForm "black bread"@en ] .
v:2 a skos:Concept ; skos:prefLabel "old"@en, "vanha"@fi ;
    <http://www.w3.org/2002/07/owl#deprecated> true .
"""
RDF_XML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [<!ENTITY v "http://v.test/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
         xmlns:skos="http://www.w3.org/2004/02/skos/core#">
  <skos:Concept rdf:about="&v;1">
    <skos:prefLabel xml:lang="fi">ruisleipä</skos:prefLabel>
    <skos:prefLabel xml:lang="en">rye bread</skos:prefLabel>
    <skos:altLabel xml:lang="en">black bread</skos:altLabel>
    <skos:notation>64.1</skos:notation>
  </skos:Concept>
  <skos:Concept rdf:about="&v;2"/>
</rdf:RDF>
"""
TABLE = """uri,notation,label_en,label_fi,label_sv
http://v.test/1,64.1,rye bread,ruisleipä,black bread
http://v.test/2,,,,
"""
VOCABULARIES = {
    "a.ttl": TURTLE.encode(),
    "a.rdf": RDF_XML.encode("latin-1"),
    "a.csv": TABLE.encode(),
}


@pytest.mark.parametrize("name", VOCABULARIES)
@pytest.mark.parametrize("packed", [False, True])
def test_all_labels_and_the_notation_are_kept(tmp_path, name, packed):
    content = VOCABULARIES[name]
    path = saved(tmp_path / "export", gzip.compress(content)) if packed else tmp_path / name
    rye, deprecated = items(path if packed else saved(path, content))
    assert rye == Concept("http://v.test/1", "rye bread", ("ruisleipä", "black bread"), "64.1")
    assert (deprecated.cause, deprecated.harmless) == ("is a deprecated subject", True)


@pytest.mark.parametrize("name", VOCABULARIES)
def test_the_language_of_the_labels_can_be_chosen(tmp_path, name):
    path, finnish = saved(tmp_path / name, VOCABULARIES[name]), SourceSettings(label_language="fi")
    assert "label_language" in hints(path)
    assert items(path, settings=finnish)[0].label == "ruisleipä"
    assert not hints(path, settings=finnish)


def test_annifs_tsv(tmp_path):
    content = "<http://v.test/1>\trye bread\t64.1\n<http://v.test/2>\t\t\n<http://v.test/3>\n"
    rye, *deprecated = items(saved(tmp_path / "a.tsv", content))
    assert rye == Concept("http://v.test/1", "rye bread", notation="64.1")
    assert [problem.harmless for problem in deprecated] == [True, True]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", TURTLE[:-9], r"a\.ttl:9 is not valid Turtle"),
        ("a.rdf", RDF_XML[:-12], "cut short"),
        ("a.rdf", RDF_XML.replace("]>", '<!ENTITY w "&v;&v;">]>'), "entities"),
    ],
)
def test_a_damaged_thesaurus_is_refused(tmp_path, name, content, cause):
    with pytest.raises(SourceError, match=cause):
        items(saved(tmp_path / name, content))
