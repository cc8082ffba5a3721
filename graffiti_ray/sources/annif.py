"""Annif's tab-separated corpora and vocabularies, and the subjects beside a text file."""

import re
from collections.abc import Iterator

from graffiti_ray.document import Concept, Document, Problem
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import Item
from graffiti_ray.sources.tidying import SURROGATE, one_line, tidy, too_large

URI = r"(?:<\w+:[^\s<>]+>|(?:https?|urn):[^\s<>]+)"
CONCEPT_LINE = re.compile(rf' *"?({URI})"? *\t([^\t]*)')
SUBJECTS = re.compile(rf'\s*"?(?:{URI}\s*)*+"?\s*')
SUBJECT_SUFFIXES = (".tsv", ".key")


def is_annif(opening: str) -> bool:
    """Without brackets, a vocabulary would look like a list of links with their titles."""
    lines = [line.rstrip() for line in opening.splitlines()[:50] if line.strip()]
    fitting = sum(
        (line.lstrip('" ').startswith("<") and bool(CONCEPT_LINE.match(line)))
        or ("\t" in line.lstrip() and bool(SUBJECTS.fullmatch(line.partition("\t")[2])))
        for line in lines
    )
    return fitting > 0 and fitting >= len(lines) // 4


def read(file: SourceFile) -> Iterator[Item]:
    settings = file.options.settings
    opening = [line for line in file.opening.splitlines()[:50] if line.strip()]
    is_vocabulary = sum(bool(CONCEPT_LINE.match(line)) for line in opening) * 2 > len(opening)
    for number, line in enumerate(file.lines(), 1):
        where = f"{file.name}:{number}"
        if line is None:
            yield too_large(where, settings)
        elif not line.strip("\x1a \t\n"):
            continue
        elif is_vocabulary:
            match = CONCEPT_LINE.match(line)
            uri, label = match.groups() if match else ("", "")
            yield concept(uri, label, where, file)
        else:
            text, tab, subjects = line.partition("\t")
            if tab and SUBJECTS.fullmatch(subjects):
                document = Document(page=_unquoted(text), tags=subject_uris(subjects))
                yield tidy(document, where, settings)
            else:
                yield Problem(where, "is not a text, a tab and subject URIs")


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes a cell and doubles the quotes inside it."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def subject_uris(cell: str) -> list[str]:
    return [uri.strip("<>") for uri in re.findall(URI, cell.strip().strip('"'))]


def concept(uri: str, label: str, where: str, file: SourceFile) -> Concept | Problem:
    uri, label = uri.strip().strip("<>"), one_line(_unquoted(label))
    if not uri or not label or SURROGATE.search(uri + label):
        return Problem(where, "is not a URI and a label")
    if max(len(uri), len(label)) > (limit := file.options.settings.max_tag_length):
        return Problem(where, f"is over {limit} characters (the setting max_tag_length)")
    return Concept(uri, label)


def subjects_beside(file: SourceFile) -> list[str]:
    """A line is a label, a URI, or a URI, a tab and a label."""
    twin = next(filter(None, map(file.beside, SUBJECT_SUFFIXES)), None)
    if twin is None or file.suffix != ".txt":
        return []
    lines = (line.strip().split("\t") for line in twin.read_text("max_document_bytes").splitlines())
    return [cells[1] if len(cells) > 1 else cells[0].strip("<>") for cells in lines]


def is_subjects_file(file: SourceFile) -> bool:
    if file.suffix not in SUBJECT_SUFFIXES or not file.beside(".txt"):
        return False
    return "\t" not in file.opening or bool(CONCEPT_LINE.match(file.opening.lstrip()))
