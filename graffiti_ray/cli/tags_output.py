"""What `graffiti tags` prints."""

from typing import TYPE_CHECKING

from graffiti_ray.cli.output import counted, plain, print_json, print_table, say, shorten

if TYPE_CHECKING:
    from graffiti_ray.operations.feedback import Receipt
    from graffiti_ray.tags.discovery.choosing import Discovery
    from graffiti_ray.tags.listing import TagRow
    from graffiti_ray.tags.rules import RuleChange

NEXT_STEPS = (
    "Next: `graffiti suggest --stored untagged` to see the tags, `graffiti serve` to review them,"
    " or `graffiti apply SOURCE` to write the sure ones."
)


def print_topics(found: Discovery, *, as_json: bool = False, adopted: bool = False) -> None:
    if not found.topics:
        say(
            f"Found no new topic that several of the {counted(found.documents, 'document')} share:"
            " name your own with `graffiti tags add TAG...`."
        )
        return
    if as_json:
        print_json(found.topics)
    else:
        lines = (
            (
                topic.tag + " (private)" * topic.private,
                f"{topic.documents:,}",
                shorten(", ".join(topic.variants[:2]), 24),
                shorten(topic.examples[0], 48),
            )
            for topic in found.topics
        )
        print_table(("topic", "documents", "also", "example"), lines, "<>")
    share, documents = found.covered / found.documents, counted(found.documents, "document")
    say(f"{share:.0%} of {documents} name one of these topics or have a tag already.")
    if adopted:
        say("They are your tags now; drop one with `graffiti tags add --undo TAG`.")
        say(NEXT_STEPS)
    else:
        say("Take all with `graffiti tags discover --adopt`, or some with `tags add TAG...`.")


def row_notes(row: TagRow) -> str:
    notes = ["ignored"] * row.ignored + [f"also {tag}" for tag in row.merged]
    if row.declared:
        notes.append(f"declared: {shorten(row.about)}" if row.about else "declared")
    return "; ".join(notes)


def print_changes(changes: list[RuleChange], sentence: str, as_json: bool) -> None:
    from graffiti_ray.document import fold_tag

    if as_json:
        print_json(changes)
        return
    for change in changes:
        outcome = sentence.format(tag=f"“{change.tag}”", into=f"“{change.into}”")
        if change.into and fold_tag(change.tag) == fold_tag(change.into):
            outcome = f"“{change.tag}” is one tag in upper and lower case"
        already = "" if change.changed else ", as before"
        print(plain(f"{outcome}{already} ({counted(change.documents, 'document')})."), flush=True)


def print_rules(changes: list[RuleChange], sentence: str, as_json: bool) -> None:
    print_changes(changes, sentence, as_json)
    if not as_json and any(change.changed and not change.documents for change in changes):
        say("No document has that tag yet. The rule holds for those that come; --undo drops it.")


def print_receipt(receipt: Receipt, as_json: bool) -> None:
    if as_json:
        print_json([{"url": receipt.name, "tags": receipt.tags, "rejected": receipt.rejected}])
        return
    print(plain(receipt.name))
    print(plain(f"  tags: {', '.join(receipt.tags) or 'none'}"))
    if written := [label.tag for label in receipt.labels if label.state == "written"]:
        print(plain(f"  written by Graffiti: {', '.join(written)}"))
    if receipt.rejected:
        print(plain(f"  rejected: {', '.join(receipt.rejected)}"))
