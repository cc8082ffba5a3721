"""Annif's tab-separated corpora and vocabularies, and the subjects beside a text file."""

import re
from collections.abc import Iterator

from graffiti_ray.document import Document, Problem
from graffiti_ray.sources.cleaning import tidy, too_large
from graffiti_ray.sources.concepts import concept
from graffiti_ray.sources.files import SourceFile, cut_short
from graffiti_ray.sources.records import Item

URI = r"(?:<\w+:[^\s<>]+>|(?:https?|urn):[^\s<>]+)"
CONCEPT_LINE = re.compile(rf' *"?({URI})"? *\t([^\t]*)')
SUBJECTS = re.compile(rf'"?(?:{URI}\s*)++"?')
OPEN_URI = re.compile(r"<[^\s<>]*+\Z")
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
            open_end = not line.endswith("\n")
            if open_end and OPEN_URI.search(line):
                raise cut_short(where)
            yield (
                _concept(line, where, file) if is_vocabulary else _text(line, where, file, open_end)
            )


def _concept(line: str, where: str, file: SourceFile) -> Item:
    uri, label, notation, *_ = [*map(_unquoted, line.split("\t")), "", ""]
    return concept(uri if re.fullmatch(URI, uri) else "", [label], notation, where, file)


def _text(line: str, where: str, file: SourceFile, open_end: bool) -> Item:
    text, uris, _ = _split(line)
    if uris:
        return tidy(
            Document(page=text, tags=uris, may_be_cut=open_end), where, file.options.settings
        )
    if open_end and "\t" not in line.rstrip():
        raise cut_short(where)
    return Problem(where, "is not a text, a tab and subject URIs")


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes a cell and doubles the quotes inside it."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def subject_uris(cell: str) -> list[str]:
    return [uri.strip("<>") for uri in re.findall(URI, cell.strip().strip('"'))]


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
