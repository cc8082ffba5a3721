"""A SKOS vocabulary, in Turtle or RDF/XML."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from graffiti_ray.errors import SourceError
from graffiti_ray.sources.concepts import concept, in_language_order
from graffiti_ray.sources.files import SourceFile, UnknownFormatError, cut_short, declares_entities
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.xml_events import DECLARATION

SKOS, SKOS_XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
LABEL_KINDS = ("prefLabel", "altLabel", "hiddenLabel")
PROPERTIES = {
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": "type",
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
    "http://www.w3.org/2002/07/owl#deprecated": "deprecated",
    f"{SKOS}notation": "notation",
    f"{SKOS_XL}literalForm": "literalForm",
    **{namespace + kind: kind for namespace in (SKOS, SKOS_XL) for kind in LABEL_KINDS},
}
CONCEPT = NamedNode(f"{SKOS}Concept")
BASE = "urn:graffiti:vocabulary/"  # of relative URIs: the file's path would change with a move
# Editors shorten namespaces with entities. Any other kind can exhaust memory.
RISKY_ENTITY = re.compile(r"""<!ENTITY(?!\s+[\w.-]+\s+(?:"[^"&%<]{0,200}"|'[^'&%<]{0,200}')\s*>)""")

Statements = dict[str, defaultdict[object, list]]  # property -> subject -> values


def read(file: SourceFile) -> Iterator[Item]:
    said = _statements(file)
    subjects = [s for s, types in said["type"].items() if CONCEPT in types]
    named = [subject for subject in subjects if isinstance(subject, NamedNode)]
    if not named:
        raise UnknownFormatError(f"{file.name} is RDF, but has no SKOS concepts.")
    preferred = {s: _labels(said, s, "prefLabel") or _labels(said, s, "label") for s in named}
    languages = _languages(preferred, file)
    for subject, labels in preferred.items():
        labels.sort(key=lambda label: (languages[label.language or ""], label.value))
        labels += _labels(said, subject, "altLabel") + _labels(said, subject, "hiddenLabel")
        deprecated = any(
            flag.value in ("true", "1") for flag in _labels(said, subject, "deprecated")
        )
        notations = [code.value for code in _labels(said, subject, "notation")]
        yield concept(
            subject.value,
            [] if deprecated else [label.value for label in labels],
            min(notations, default=""),
            f"{file.name}, {subject.value}",
            file,
        )


def _statements(file: SourceFile) -> Statements:
    said: Statements = {name: defaultdict(list) for name in PROPERTIES.values()}
    for quad in _triples(file):
        if name := PROPERTIES.get(quad.predicate.value):
            said[name][quad.subject].append(quad.object)
    return said


def _triples(file: SourceFile) -> Iterator[Quad]:
    text = file.read_text()
    is_xml = bool(re.match(r"\s*<(?:[?!]|[\w:]+\s+(?!<))", text))
    if is_xml and RISKY_ENTITY.search(text):
        raise declares_entities(file.name)
    if is_xml and not re.search(r"</(?:\w+:)?RDF\s*>", text):
        raise cut_short(file.name)
    syntax = RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE
    try:
        yield from parse(DECLARATION.sub("", text), syntax, base_iri=BASE, lenient=True)
    except SyntaxError as error:
        where = f"{file.name}:{error.lineno}" if error.lineno else file.name
        raise SourceError(f"{where} is not valid {syntax.name} ({error.msg}).") from error


def _labels(said: Statements, subject: NamedNode, kind: str) -> list[Literal]:
    """SKOS-XL makes each label a resource of its own."""
    values = said[kind].get(subject, ())
    forms = (form for value in values for form in said["literalForm"].get(value, [value]))
    return [form for form in forms if isinstance(form, Literal)]


def _languages(preferred: dict[NamedNode, list[Literal]], file: SourceFile) -> dict[str, int]:
    """Each language's rank: the one that names most concepts is first, and English in a tie."""
    counts = Counter(label.language or "" for labels in preferred.values() for label in labels)
    ranked = sorted(counts, key=lambda code: (-counts[code], not code.startswith("en"), code))
    return {code: rank for rank, code in enumerate(in_language_order(ranked, file))}
