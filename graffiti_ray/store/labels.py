"""What each source said of a document's tags, and what follows from it.

A label's version is when a person last changed it, so the latest act wins. A label that
is no new act (a feed's, or a second source repeating a tag) has version 0.
"""

from collections.abc import Container, Iterable, Mapping

from msgspec import Struct

from graffiti_ray.document import LabelState, fold_tag

REVIEW = "review"  # the source of decisions made in Graffiti itself
EARLIER = "earlier"  # what copies said that are gone or have gone back
FEED, ONCE = "feed", "once"  # all feeds are one source, and so is all that is read only once
LEARNT: tuple[LabelState, ...] = ("given", "accepted")
RANK: dict[LabelState, int] = {"written": 0, "rejected": 1, "given": 2, "accepted": 3}


class Label(Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    tag: str
    state: LabelState
    version: int
    # What it was before it vanished, in case a later entry of the same file still has it.
    before: Label | None = None


class Reading(Struct, array_like=True, omit_defaults=True, gc=False):
    """One source's latest word on one document. Each file or app's bookmark is a source."""

    version: int
    labels: list[Label]
    private: bool = False
    gone: bool = False
    read_by: str = ""  # `Document.tags_read_by`
    # For a file that is the document:
    content: bytes = b""  # `Document.content_digest`
    modified: int = 0  # in nanoseconds
    packed: bool = False  # it is inside an archive
    former_names: list[str] = []  # of this source


def bookmark_source(app: str, id: object) -> str:
    return f"{app}#{id}"


def written_form(tag: str) -> str:
    """Apps that allow no space in a tag put a hyphen or an underscore in its place."""
    return fold_tag(tag).replace("-", " ").replace("_", " ")


def decide(readings: Mapping[str, Reading]) -> dict[str, Label]:
    """The label that holds for each folded tag."""
    if len(readings) == 1:
        (reading,) = readings.values()
        return {fold_tag(label.tag): label for label in reading.labels}
    holding: dict[str, Label] = {}
    written: dict[str, Label] = {}
    labels = [label for reading in readings.values() for label in reading.labels]
    for label in sorted(labels, key=lambda label: (label.version, RANK[label.state], label.tag)):
        (written if label.state == "written" else holding)[fold_tag(label.tag)] = label
    for folded, label in written.items():
        act = holding.get(folded)
        if act is None or (act.state == "rejected" and act.version < label.version):
            holding[folded] = label
    return {(folded := fold_tag(label.tag)): holding[folded] for label in labels}


def read_again(
    readings: dict[str, Reading],
    source: str,
    tags: Iterable[str],
    version: int,
    *,
    replace: bool,
    written: Container[str],
    read_by: str,
) -> None:
    """Take in the tags that a source shows now. With `replace`, a vanished one is rejected.

    A tag in `written` that turns up is no act of a person: it may come from an old copy.
    """
    reading = readings.setdefault(source, Reading(0, []))
    if replace and version < reading.version:
        return
    shown: dict[str, str] = {}
    for tag in tags:
        shown.setdefault(fold_tag(tag), tag)
    shown.pop("", None)
    if len(readings) == 1 and not (reading.labels or written) and source != FEED:  # a new document
        reading.labels = [Label(tag, "given", version) for tag in shown.values()]
        reading.version, reading.read_by = max(reading.version, version), read_by
        return
    first_entry, is_pooled = version > reading.version, source in (FEED, ONCE)
    labels = {fold_tag(label.tag): label for label in reading.labels}
    for folded, tag in shown.items():
        label = labels.get(folded)
        ours = Label(tag, "written", 0) if written and written_form(tag) in written else None
        if label is None:
            new_act = source != FEED and not _was_given(readings, folded)
            labels[folded] = ours or Label(tag, "given", version if new_act else 0)
        elif label.state == "rejected" and replace:
            undone = label.before if label.version == version else None
            labels[folded] = undone or ours or Label(tag, "given", version)
        elif label.tag != tag and (first_entry if replace else is_pooled and tag < label.tag):
            labels[folded] = Label(tag, label.state, label.version)
    if replace and first_entry:
        for folded, label in list(labels.items()):
            if folded not in shown and label.state != "rejected" and label.version < version:
                if read_by == reading.read_by:
                    labels[folded] = Label(label.tag, "rejected", version, label)
                else:  # nobody took it off: the tags are now looked for elsewhere
                    del labels[folded]
        reading.read_by = read_by
    # Feeds answer in any order, which may not show.
    reading.labels = [labels[folded] for folded in (sorted(labels) if source == FEED else labels)]
    reading.version = max(reading.version, version)


def _was_given(readings: Mapping[str, Reading], folded: str) -> bool:
    return any(
        fold_tag(label.tag) == folded and (label.before or label).state == "given"
        for reading in readings.values()
        for label in reading.labels
    )


def set_label(
    readings: dict[str, Reading], source: str, tag: str, state: LabelState | None, version: int
) -> None:
    """Put one label of a source into a state, or with None take it away without a trace."""
    reading = readings.setdefault(source, Reading(0, [], gone=source == REVIEW))
    folded = fold_tag(tag)
    if any(fold_tag(label.tag) == folded and label.version > version for label in reading.labels):
        return
    reading.labels = [label for label in reading.labels if fold_tag(label.tag) != folded]
    if state:
        reading.labels.append(Label(tag, state, version))


def set_aside(readings: dict[str, Reading], labels: Iterable[Label], private: bool = False) -> None:
    """Let labels, and privacy, hold although their source no longer shows them."""
    earlier = readings.get(EARLIER) or Reading(0, [], gone=True)
    by_age = sorted((*earlier.labels, *labels), key=lambda label: label.version)
    earlier.labels = list({fold_tag(label.tag): label for label in by_age}.values())
    earlier.private = earlier.private or private
    if earlier.labels or earlier.private:
        readings[EARLIER] = earlier
