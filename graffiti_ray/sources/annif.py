"""Annif's tab-separated corpora and vocabularies, and the subjects beside a text file."""

import re
from collections.abc import Iterator

from graffiti_ray.document import Concept, Document, Problem
from graffiti_ray.sources.cleaning import SURROGATE, one_line, tidy, too_large
from graffiti_ray.sources.files import SourceFile
from graffiti_ray.sources.records import Item

URI = r"(?:<\w+:[^\s<>]+>|(?:https?|urn):[^\s<>]+)"
CONCEPT_LINE = re.compile(rf' *"?({URI})"? *\t([^\t]*)')
SUBJECTS = re.compile(rf'"?(?:{URI}\s*)++"?')
SUBJECT_SUFFIXES = (".tsv", ".key")


def _split(line: str) -> tuple[str, list[str], bool]:
    """A line's text, its URIs, and whether those come first."""
    cells = [cell.strip() for cell in line.split("\t")]
    for index, cell in enumerate(cells):
        if len(cells) > 1 and SUBJECTS.fullmatch(cell):
            text = " ".join(cells[:index]) if index else cells[1]
            return _unquoted(text), subject_uris(cell), index == 0
    return _unquoted(line), [], False


def _first_lines(opening: str) -> list[str]:
    return [line for line in opening.split("\n")[:200] if line.strip()]


def is_annif(opening: str) -> bool:
    """Without brackets, a vocabulary would look like a list of links with their titles."""
    lines = _first_lines(opening)
    splits = zip(lines, map(_split, lines), strict=True)
    fitting = sum(bool(uris) and ("<" in line or not lead) for line, (_, uris, lead) in splits)
    return fitting > 0 and fitting >= len(lines) // 4


def read(file: SourceFile) -> Iterator[Item]:
    settings = file.options.settings
    splits = [(uris, lead) for _, uris, lead in map(_split, _first_lines(file.opening)) if uris]
    is_vocabulary = bool(splits) and all(lead and len(uris) == 1 for uris, lead in splits)
    for number, line in enumerate(file.lines(), 1):
        where = f"{file.name}:{number}"
        if line is None:
            yield too_large(where, settings)
        elif line.strip("\x1a \t\n"):
            text, uris, _ = _split(line)
            if is_vocabulary:
                yield concept(uris[0] if uris else "", text, where, file)
            elif uris:
                yield tidy(Document(page=text, tags=uris), where, settings)
            else:
                yield Problem(where, "is not a text, a tab and subject URIs")


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes a cell and doubles the quotes inside it."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def subject_uris(cell: str) -> list[str]:
    return [uri.strip("<>") for uri in re.findall(URI, cell.strip().strip('"'))]


def concept(uri: str, label: str, where: str, file: SourceFile) -> Concept | Problem:
    uri, label = uri.strip().strip("<>"), one_line(label)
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
