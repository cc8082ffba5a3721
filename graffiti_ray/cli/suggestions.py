"""Printing suggestions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from graffiti_ray.cli.output import print_json, print_table, say, shorten
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.operations.suggesting import Asked, Suggested, SuggestOptions, suggest
from graffiti_ray.urls import redacted

if TYPE_CHECKING:
    from graffiti_ray.operations.tagger import Tagger


def print_suggestions(
    tagger: Tagger, asked: Iterable[Asked], options: SuggestOptions, as_json: bool
) -> int:
    """Returns the number of documents."""
    if notice := tagger.notice:
        say(notice)
    count = 0
    for answers in suggest(tagger, asked, options):
        if as_json:
            print_json(
                {"url": query.url, "title": query.title, "tags": tags}
                | ({"path": path} if path else {})
                for query, path, tags in answers
            )
        elif options.explain or (len(answers) == 1 and not count):
            for answer in answers:
                _print_in_full(*answer)
        else:
            _print_rows(answers)
        count += len(answers)
    if tagger.withheld:
        say("Tags that only private documents have were kept off the public ones.")
    return count


def _name(query: Query, path: str | None) -> str:
    return shorten(query.title or redacted(query.url or "") or path or query.text or "(empty)")


def _print_rows(answers: list[Suggested]) -> None:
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
    sentences = dict.fromkeys(mention.sentence or mention.text for mention in why.mentions)
    reasons += [f"mentioned: “{shorten(sentence, 100)}”" for sentence in list(sentences)[:2]]
    return reasons + [f"like: {shorten(other.title or other.url)}" for other in why.similar]
