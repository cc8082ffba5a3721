"""Asking for suggestions in batches, and printing them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from graffiti_ray.cli.output import plain, print_json, print_table, say, shorten
from graffiti_ray.errors import UsageError
from graffiti_ray.models.suggestion import MODEL_NAMES, Query, Suggestion

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger
    from graffiti_ray.store.documents import View
    from graffiti_ray.store.records import Record

BATCH = 1000
Asked = tuple[Query, str | None]  # with the document's path, if it is a file
Answered = tuple[Query, str | None, list[Suggestion]]


@dataclass(frozen=True)
class Request:
    k: int | None
    model: str | None
    known_only: bool
    explain: bool
    as_json: bool

    def __post_init__(self) -> None:
        if self.model and self.model not in MODEL_NAMES:
            raise UsageError(f"There is no model {self.model!r}: use {', '.join(MODEL_NAMES)}.")


def stored_queries(view: View, records: Iterable[Record], *, untagged: bool) -> Iterator[Asked]:
    from graffiti_ray.store.queries import is_untagged, stored_query

    book = view.book()
    for record in records:
        if not untagged or is_untagged(record, book):
            yield stored_query(view, record, book), record.path


def print_suggestions(tagger: Tagger, asked: Iterable[Asked], request: Request) -> int:
    """Returns the number of documents."""
    if tagger.notice:
        say(tagger.notice)
    remaining, count = iter(asked), 0
    while batch := list(islice(remaining, BATCH)):
        found = tagger.suggest_batch(
            [query for query, _ in batch],
            k=request.k,
            model=request.model,
            known_only=request.known_only,
            explain=request.explain,
        )
        answers = [(*pair, tags) for pair, tags in zip(batch, found, strict=True)]
        if request.as_json:
            print_json(
                {"url": query.url, "title": query.title, "tags": tags}
                | ({"path": path} if path else {})
                for query, path, tags in answers
            )
        elif request.explain or (len(answers) == 1 and not count):
            for answer in answers:
                _print_in_full(*answer)
        else:
            _print_rows(answers)
        count += len(batch)
    return count


def _name(query: Query, path: str | None) -> str:
    return shorten(query.title or query.url or path or query.text or "(empty)")


def _print_rows(answers: list[Answered]) -> None:
    def describe(tag: Suggestion) -> str:
        return f"{tag.tag} {tag.score:.0%}{' (new)' if tag.new else ''}"

    def listed(tags: list[Suggestion], *, sure: bool) -> str:
        return ", ".join(describe(tag) for tag in tags if (tag.verdict == "yes") == sure) or "-"

    rows = (
        (_name(query, path), listed(tags, sure=True), listed(tags, sure=False))
        for query, path, tags in answers
    )
    print_table(("Document", "Tags", "Less sure"), rows)


def _print_in_full(query: Query, path: str | None, tags: list[Suggestion]) -> None:
    if query.title or query.url or path:
        print(_name(query, path))
    if not tags:
        print("No suggestions.")
        return
    rows: list[tuple[str, ...]] = []
    for tag in tags:
        first, *more = _reasons(tag) or [""]
        name = f"{tag.tag} (new)" if tag.new else tag.tag
        rows += [(name, f"{tag.score:.0%}", tag.verdict, first), *(("", "", "", r) for r in more)]
    explained = any(tag.explanation for tag in tags)
    print_table(("Tag", "Score", "Verdict", "Why" if explained else ""), rows, "<>")
    if explained:
        print()


def _reasons(tag: Suggestion) -> list[str]:
    why, reasons = tag.explanation, []
    if why is None:
        return []
    if why.terms:
        reasons.append(f"terms: {', '.join(why.terms)}")
    if why.mentions:
        places = (f"“{plain(m.text)}” in the {m.field} at {m.start}" for m in why.mentions[:3])
        reasons.append(f"mentioned: {', '.join(places)}")
    return reasons + [f"like: {shorten(other.title or other.url)}" for other in why.similar]
