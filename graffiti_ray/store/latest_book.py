"""The tag book for a process that asks again and again."""

from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.store.view import View


class LatestBook:
    """A vocabulary takes far longer to decode than a document takes to tag."""

    def __init__(self) -> None:
        self._latest: tuple[int, bytes | None, TagBook] = (-1, None, TagBook())

    def of(self, view: View) -> TagBook:
        """The same object for as long as the book is unchanged. Not for an Edit."""
        transaction, packed, book = self._latest
        if transaction != view.txn.id():
            now = view.packed_book()
            book = book if now == packed else view.book()
            self._latest = (view.txn.id(), now, book)
        return book
