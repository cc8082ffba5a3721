"""What a store says of suggestions, whichever model made them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from graffiti_ray.document import fold_tag, title_or_opening
from graffiti_ray.models.suggestion import Query, Suggestion
from graffiti_ray.models.verdicts import verdict
from graffiti_ray.operations.saved_json import read_saved, write_saved
from graffiti_ray.store.layout import Store
from graffiti_ray.store.queries import complete_query
from graffiti_ray.store.tag_book import TagBook
from graffiti_ray.urls import redacted

RULES_FILE = "rules.json"  # only in a model that was saved after its store's rules changed


class StoreRules:
    """For one state of the store. A saved model has the tag book alone, without the store."""

    def __init__(
        self, store: Store | None, book: TagBook, margin: float, *, retagged: bool
    ) -> None:
        """`retagged` says that the book has changed since training."""
        self.book, self.retagged = book, retagged
        self._store, self._margin = store, margin

    @classmethod
    def load(cls, folder: Path, margin: float) -> StoreRules | None:
        book = read_saved(folder / RULES_FILE, TagBook)
        return cls(None, book, margin, retagged=True) if book else None

    @staticmethod
    def save(rules: StoreRules | None, folder: Path) -> None:
        write_saved(folder / RULES_FILE, rules.book if rules and rules.retagged else None)

    def without_store(self) -> StoreRules | None:
        """None if the model was trained with all of them."""
        return StoreRules(None, self.book, self._margin, retagged=True) if self.retagged else None

    def completed(self, queries: Sequence[Query]) -> list[Query]:
        """With what the store knows of each document: its identity, rejections and privacy."""
        completed = [replace(q, given=list(map(self.book.shown, q.given))) for q in queries]
        if self._store is None:
            return completed
        with self._store.documents.reading() as view:
            for query in completed:
                complete_query(view, query, self.book)
        return completed

    def tags(self, learnt: list[str]) -> list[str]:
        """The model's as they are shown now, and the declared ones."""
        if not (self.retagged or self.book.declared):
            return learnt
        declared = (topic.tag for topic in self.book.declared_topics())
        shown = filter(self.book.is_topic, map(self.book.shown, learnt))
        return list({fold_tag(tag): tag for tag in (*declared, *shown)}.values())

    def may_change(self, query: Query) -> bool:
        return self.retagged or (query.public and bool(self.private_tags))

    def withholds(self, query: Query, suggestions: list[Suggestion]) -> bool:
        """Whether a likely tag is too private for this document."""
        likely = (self.book.shown(each.tag) for each in suggestions if each.verdict != "no")
        return query.public and not self.private_tags.isdisjoint(map(fold_tag, likely))

    def applied(self, query: Query, suggestions: list[Suggestion]) -> list[Suggestion]:
        """After merges, and without the tags that this document may not get. Best first."""
        barred = set(map(fold_tag, (*query.given, *query.rejected)))
        private = self.private_tags if query.public else ()
        kept: dict[str, Suggestion] = {}
        for suggestion in suggestions:
            shown = self.book.shown(suggestion.tag)
            folded = fold_tag(shown)
            if folded in barred or folded in private or not self.book.is_topic(shown):
                continue
            if first := kept.get(folded):
                # Either of two merged tags makes it the one that they became.
                first.score = round(1 - (1 - first.score) * (1 - suggestion.score), 4)
                first.verdict = verdict(first.score, self._margin)
                first.new = first.new and suggestion.new
            else:
                kept[folded] = suggestion
                if folded != fold_tag(suggestion.tag):
                    suggestion.tag, suggestion.new = shown, False
                suggestion.uri = self.book.uris.get(shown, suggestion.uri)
        return sorted(kept.values(), key=lambda suggestion: -suggestion.score)

    @cached_property
    def private_tags(self) -> frozenset[str]:
        """Folded: those that only private documents have. A vocabulary's are public."""
        if self.book.concepts or self._store is None:
            return frozenset()
        with self._store.documents.reading() as view:
            uses = view.tag_uses()
        private = {fold_tag(topic.tag) for topic in self.book.declared_topics() if topic.private}
        public = {fold_tag(topic.tag) for topic in self.book.declared_topics()} - private
        for tag, (public_uses, _) in uses.items():
            (public if public_uses else private).add(fold_tag(self.book.shown(tag)))
        return frozenset(private - public)

    def describe(self, key_hash: int) -> tuple[str, str] | None:
        """A similar document's address and title. The model holds neither."""
        if self._store is None:
            return None
        with self._store.documents.reading() as view:
            record = view.by_key_prefix(key_hash.to_bytes(8))
            if record is None or record.state != "live":
                return None
            title = title_or_opening(record.title, view.text(record.id).joined)
            return redacted(record.url or "") or record.path or "", title
