"""Taking in files that are one document each. Every copy of a post has a reading of its own."""

from collections.abc import Iterator, Mapping

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.identity import document_key, is_inside, path_key
from graffiti_ray.store import places
from graffiti_ray.store.documents import Edit
from graffiti_ray.store.labels import Label, Reading, set_aside, written_form
from graffiti_ray.store.merging import Arrival, Intake, Outcome
from graffiti_ray.store.recognising import Match, recognise
from graffiti_ray.store.records import Record, text_digest

NOT_AS_BEFORE = "?"  # as `read_by`: a tag that is missing now was taken off by nobody


def put_posts(
    edit: Edit, intake: Intake, files: Mapping[str, Document], positions: Mapping[str, int]
) -> Iterator[tuple[str, tuple[Record, Outcome]]]:
    """All by path."""
    matches = recognise(edit, intake.origin, files)
    displaced = list(_displaced(edit, files, matches))
    ids: dict[str, int] = {}
    for path, document in files.items():
        match = matches[path]
        id = ids[match.original] if match.original else match.id
        record = (id is not None and edit.record(id)) or _unclaimed(edit, document, path_key(path))
        ids[path] = record.id
        yield path, (record, _put(edit, intake, record, document, path, match, positions[path]))
    for id, source in displaced:
        if (loser := edit.record(id)) and source in loser.readings:
            set_aside(loser.readings, loser.readings.pop(source).labels)
            places.save_after_loss(edit, loser, intake.version)


def _displaced(
    edit: Edit, files: Mapping[str, Document], matches: Mapping[str, Match]
) -> Iterator[tuple[int, str]]:
    """The records whose path now holds another post."""
    for path, match in matches.items():
        is_in_place = match.id is not None and not match.renamed_from
        holder = None if is_in_place else edit.at(path_key(path))
        if holder is None or holder.id == match.id:
            continue
        if path_key(path) in holder.readings:
            yield holder.id, path_key(path)
        elif holder.url and holder.url == files[path].url:
            # Format 1 fused the notes that had one URL, with all their tags.
            for source in holder.files():
                if not holder.readings[source].content:
                    holder.readings[source].read_by = NOT_AS_BEFORE
            edit.save(holder)


def _unclaimed(edit: Edit, document: Document, source: str) -> Record:
    """A new post is one with the bookmark or feed entry of its URL, but not with another post."""
    for key in (document_key(document), source):
        holder = edit.by_key(key)
        if holder is None or not holder.files():
            return holder or edit.new_record(key)
    return edit.new_record(source)


def _put(
    edit: Edit,
    intake: Intake,
    record: Record,
    document: Document,
    path: str,
    match: Match,
    position: int,
) -> Outcome:
    source, readings = path_key(path), record.readings
    arrival = Arrival(edit, intake, record, document, source)
    if arrival.is_outdated:
        return "outdated"
    named_by, is_first = (record.url, record.path), not record.files()
    moved_from = match.renamed_from
    if moved_from and path_key(moved_from) in readings:
        places.rename_source(record, path_key(moved_from), source)
    reading = readings.setdefault(source, Reading(0, []))
    content, modified = document.content_digest(), places.modified_ns(document.path)
    is_edited = content != reading.content
    others = places.other_copies(record, source)

    if is_first:
        leads = True
        if match.lookalike is not None and (lookalike := edit.record(match.lookalike)):
            _inherit(record, lookalike, document, source)
    elif not reading.version:  # one more copy
        latest = max(readings[other].modified for other in record.files())
        is_ahead = modified > latest > 0 and not _has_former_text(edit, record, document)
        leads = is_ahead and len(document.text) >= len(edit.text(record.id).joined)
        _take_as_it_is(record, document, source, keep_missing=True)
    elif moved_from and not _is_renamed_nearby(moved_from, path, intake):
        # A folder that moved, or an old copy of one that has gone.
        is_older = modified < reading.modified or _has_former_text(edit, record, document)
        leads = not (is_older or others or reading.packed)
        _take_as_it_is(record, document, source, keep_missing=not leads)
    elif others and _has_gone_back(edit, record, document, reading, others):
        leads = False
        _take_as_it_is(record, document, source, keep_missing=True)
    else:
        leads = is_edited or not others
        _note_echoes(record, document, source)

    # A file that was cut before its first word has lost everything at once.
    is_sound = is_first or bool(document.tags) or any(map(str.isalnum, document.text))
    is_sound = is_sound or not edit.text(record.id).joined
    was_private = reading.private
    if leads and is_sound:
        arrival.merge_content(position, newer=intake.version >= record.version)
    arrival.merge_labels(sound=is_sound)
    if was_private and not reading.private:
        for earlier in readings.values():
            earlier.private = earlier.private and not earlier.gone
    reading.packed = not document.path
    if is_sound:
        reading.content, reading.modified = content, modified
    if is_edited:
        places.note_text(edit, record, document)
    edit.note_place(source, record)
    places.choose_path(record)
    if not is_first and named_by != (record.url, record.path):
        places.choose_key(edit, record)
    return arrival.save()


def _is_renamed_nearby(old: str, new: str, intake: Intake) -> bool:
    return is_inside(old, intake.origin.name) or old.rpartition("/")[0] == new.rpartition("/")[0]


def _has_former_text(edit: Edit, record: Record, document: Document) -> bool:
    is_current = record.text_digest == text_digest(document)
    return not is_current and edit.once_had_text(document) == record.id


def _has_gone_back(
    edit: Edit, record: Record, document: Document, reading: Reading, others: list[str]
) -> bool:
    """Whether an older version has taken this copy's place. Of an archive there is no telling."""
    if not document.path or places.modified_ns(document.path) < reading.modified:
        return True
    if document.content_digest() == reading.content or not _has_former_text(edit, record, document):
        return False
    current = edit.document(record).content_digest()
    return any(record.readings[other].content == current for other in others)


def _take_as_it_is(record: Record, document: Document, source: str, keep_missing: bool) -> None:
    """Nobody is known to have just put these tags here, so they overrule no rejection."""
    reading = record.readings[source]
    labels = {fold_tag(label.tag): label for label in reading.labels}
    shown = {fold_tag(tag): tag for tag in document.tags}
    aside = []
    for folded, tag in shown.items():
        if folded not in labels or labels[folded].state == "rejected":
            aside += [labels[folded]] if folded in labels else []
            is_ours = written_form(tag) in record.written
            labels[folded] = Label(tag, "written" if is_ours else "given", 0)
    if keep_missing:
        missing = [key for key, x in labels.items() if key not in shown and x.state != "rejected"]
        aside += [label for label in map(labels.pop, missing) if label.state != "written"]
    reading.labels = list(labels.values())
    set_aside(record.readings, aside, private=keep_missing and reading.private)


def _note_echoes(record: Record, document: Document, source: str) -> None:
    """A clone that pulls an edit repeats an old act, which must not overrule later ones."""
    others = [other for other in record.files() if other != source]
    shown = set(map(fold_tag, document.tags)) if others else set()
    labels = record.readings[source].labels
    for act in (label for other in others for label in record.readings[other].labels):
        folded, is_off = fold_tag(act.tag), act.state == "rejected"
        for number, own in enumerate(labels):
            is_echo = fold_tag(own.tag) == folded and is_off != (folded in shown)
            if is_echo and is_off != (own.state == "rejected") and act.version > own.version:
                labels[number] = act


def _inherit(record: Record, lookalike: Record, document: Document, source: str) -> None:
    """The tags that came along with another post's text are what they were there."""
    record.note_written(tag for tag in document.tags if written_form(tag) in lookalike.written)
    labels = (lookalike.labels().get(fold_tag(tag)) for tag in document.tags)
    if rejected := [label for label in labels if label and label.state == "rejected"]:
        _take_as_it_is(record, document, source, keep_missing=True)
        set_aside(record.readings, rejected)
