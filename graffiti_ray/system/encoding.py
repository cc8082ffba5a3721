"""The step of training that `--meaning` adds."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from graffiti_ray.models import storage
from graffiti_ray.models.meaning.encoder import (
    MOST_CHARACTERS,
    EncoderFiles,
    encoder_of,
)
from graffiti_ray.models.meaning.stage import Meaning, most_telling
from graffiti_ray.models.stage_files import ENCODER_FILE, MEANING_FILE
from graffiti_ray.models.suggestion import Example
from graffiti_ray.progress import Progress
from graffiti_ray.store.documents import View
from graffiti_ray.store.examples import record_example
from graffiti_ray.store.layout import Store
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.vectors import (
    Batch,
    EncodeBatches,
    VectorCache,
    encoder_path,
    store_encoder,
    vectors_path,
)


def encode_here(files: EncoderFiles, batches: list[list[str]], names: bool) -> Iterator[Batch]:
    return ((batch, encoder_of(files).encode(batch, names)) for batch in batches)


def write_meaning(
    store: Store,
    ids: Sequence[int],
    book: TagBook,
    folder: Path,
    encode: EncodeBatches,
    progress: Progress,
) -> None:
    """Add these documents' vectors to the model in a folder, if the store has an encoder."""
    if (files := store_encoder(store)) is None:
        return

    def reporting(files: EncoderFiles, batches: list[list[str]], names: bool) -> Iterator[Batch]:
        for done, batch in enumerate(encode(files, batches, names), 1):
            progress("Encoding tags" if names else "Encoding texts", done / len(batches))
            yield batch

    with store.documents.reading() as view:
        examples = most_telling(_examples(view, ids, book))
        is_whole = len(ids) >= view.count("pointers") + view.count("pending")
    cache = VectorCache(vectors_path(store), files, reporting)
    meaning = Meaning.fit(files, examples, filter(book.is_topic, book.uris), cache.encode)
    if is_whole:  # or else a trial, after which the rest is needed again
        cache.drop_unused()
    storage.write(meaning.index, folder / MEANING_FILE)
    try:
        os.link(encoder_path(store), folder / ENCODER_FILE)
    except OSError:
        shutil.copyfile(encoder_path(store), folder / ENCODER_FILE)


def _examples(view: View, ids: Sequence[int], book: TagBook) -> Iterator[Example]:
    for record in filter(None, map(view.record, ids)):
        if record.state == "live":
            yield record_example(record, book, view.document(record).text[:MOST_CHARACTERS])
