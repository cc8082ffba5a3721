"""What `add` and `run` do with their sources."""

from array import array
from collections import Counter

from actors.runtime.system import System
from graffiti_ray.cli.output import ReportProgress, counted, progress_bar, say
from graffiti_ray.crawl.pages import waiting_links
from graffiti_ray.operations.reading import Sources
from graffiti_ray.store.intake import Intake, put_documents, retire_missing
from graffiti_ray.store.layout import Store
from graffiti_ray.store.remembered_options import remember


class Adding:
    """Stores the documents itself, so that they are safe before Ray is even up."""

    def __init__(self, store: Store, system: System, inputs: Sources, *, retry: bool) -> None:
        self.ids = array("I")  # of the distinct documents, in input order
        self._store = store
        self._system = system
        self._inputs = inputs
        self._retry = retry
        self._outcomes: Counter[str] = Counter()

    def run(self) -> None:
        with progress_bar() as progress:
            self._store_all(progress)
            fetch = self._inputs.fetch and self._has_links()
            if fetch or self._store.documents.environment.count("pending"):
                self._system.drain(progress, fetch=fetch)
        self._summarise(self._count_fetches() if self._inputs.fetch else Counter())

    def counts(self) -> dict[str, int]:
        kinds = "added", "updated", "unchanged", "retired"
        return {kind: self._outcomes[kind] for kind in kinds} | {
            "skipped": self._inputs.skipped.total()
        }

    def _store_all(self, progress: ReportProgress) -> None:
        documents, inputs = self._store.documents, self._inputs
        for source in inputs.sources:
            version, hosts = documents.next_version(), inputs.fetch_settings.allow_hosts
            intake = Intake(source.origin, version, inputs.fetch, self._retry, hosts)
            position = 0
            for batch in inputs.batches(source):
                with documents.editing() as edit:
                    results = put_documents(edit, intake, batch, position)
                position += len(batch)
                self._outcomes.update(outcome for _, outcome in results)
                self.ids.extend(r.id for r, outcome in results if outcome != "repeated")
                if documents.environment.count("pending"):
                    self._system.warm_up()
                progress(f"Reading: {counted(len(self.ids), 'document')}", None)
            if position:
                remember(self._store, source.origin, inputs.options)
            if source.complete:
                with documents.editing() as edit:
                    self._outcomes["retired"] += retire_missing(edit, intake)
        if inputs.concepts:
            with documents.editing_book() as book:
                book.concepts |= {concept.uri: concept.label for concept in inputs.concepts}
            say(f"The vocabulary has {counted(len(book.concepts), 'concept')}.")

    def _has_links(self) -> bool:
        with self._store.documents.reading() as view:
            return any(not link.tag for link in waiting_links(view))

    def _count_fetches(self) -> Counter[str]:
        statuses: Counter[str] = Counter()
        with self._store.documents.reading() as view:
            for record in map(view.record, self.ids):
                if record and record.fetch:
                    statuses[record.fetch.status] += 1
                    if record.fetch.status != "ok":
                        status, cause = record.fetch.status.capitalize(), record.fetch.cause
                        self._inputs.name(f"{status} link {record.name}: {cause}")
        return statuses

    def _summarise(self, fetches: Counter[str]) -> None:
        outcomes = self._outcomes
        parts = [f"Added {outcomes['added']:,}", f"updated {outcomes['updated']:,}"]
        wording = {
            "unchanged": "unchanged",
            "repeated": "merged duplicates",
            "outdated": "removed earlier",
            "retired": "retired",
        }
        parts += [f"{words} {outcomes[key]:,}" for key, words in wording.items() if outcomes[key]]
        say(f"{', '.join(parts)}, {self._inputs.skipped_summary()}.")
        if fetches:
            failures = (
                f", {fetches[s]:,} {s}" for s in ("dead", "blocked", "skipped") if fetches[s]
            )
            say(f"Links: {fetches['ok']:,} with their page{''.join(failures)}.")
        if fetches["dead"]:
            say("Dead links teach through their titles. Add with --retry to try them again now.")
        if fetches["blocked"]:
            say("Blocked links lead to private addresses. `--allow-host HOST` lets them through.")
