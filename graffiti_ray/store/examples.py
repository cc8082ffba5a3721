"""What a stored document teaches."""

from graffiti_ray.models.suggestion import Example
from graffiti_ray.store.labels import LEARNT
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook


def record_example(record: Record, book: TagBook, text: str = "") -> Example:
    labels = [label for label in book.labels(record).values() if book.is_topic(label.tag)]
    return Example(
        key=record.key,
        text=text,
        title=record.title,
        url=record.url,
        date=record.date,
        tags=[label.tag for label in labels if label.state in LEARNT],
        rejected=[label.tag for label in labels if label.state == "rejected"],
    )
