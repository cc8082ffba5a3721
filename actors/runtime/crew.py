"""The Master's hands: keeps the actors that should exist in being, and no others."""

import shutil
from collections.abc import Sequence

import ray

from actors.cluster_cache import ClusterCache
from actors.collator import Collator
from actors.document_registry import DocumentRegistry
from actors.runtime.spawning import Handle, actor_log, dismiss, spawn
from actors.tag_worker import TagWorker
from actors.term_registry import TermRegistry
from graffiti_ray.settings.system import SystemSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.store.pending import requeue_if_stale
from graffiti_ray.store.terms import TermStore
from graffiti_ray.system.placement import (
    HEAD,
    Assignment,
    Host,
    HostFolder,
    collator_count,
    place_workers,
)
from graffiti_ray.text.tokenizer import TOKENIZER_VERSION


class Crew:
    """One thread arranges it; others may read `hosts`, `workers`, `caches` and `collators`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._log = actor_log("crew")
        self.terms = TermStore(store.terms_path)
        self._generation = f"{self.terms.identity()}-{TOKENIZER_VERSION}"
        with store.documents.editing() as edit:
            requeue_if_stale(edit, self._generation)
        for folder in store.derived_path.glob("*/"):
            if folder.name != self._generation:
                shutil.rmtree(folder)
        self._term_registry = spawn(TermRegistry, "TermRegistry", HEAD, store.terms_path)
        self._registry = spawn(DocumentRegistry, "DocumentRegistry", HEAD, store.documents_path)
        with store.documents.reading() as view:
            self._assignments: list[Assignment] = view.value("assignments", list[Assignment], [])
        self._handles: dict[str, Handle] = {}
        self.hosts: list[Host] = []
        self.workers: dict[Assignment, Handle] = {}
        self.caches: dict[str, Handle] = {}
        self.collators: dict[str, list[Handle]] = {}

    def arrange(
        self, hosts: list[Host], tags: Sequence[str], settings: SystemSettings, *, training: bool
    ) -> None:
        self._move_workers(place_workers(hosts, tags, settings, self._assignments))
        wanted: set[str] = set()

        def keep(plain: type, name: str, host: str, *arguments: object) -> Handle:
            wanted.add(name)
            if name not in self._handles:
                self._handles[name] = spawn(plain, name, host, *arguments)
            return self._handles[name]

        caches, workers, collators = {}, {}, {}
        for host in hosts:
            name, folder = f"ClusterCache[{host.name}]", self._folder(host.name)
            caches[host.name] = keep(
                ClusterCache, name, host.name, name, folder, self._term_registry
            )
        for assignment in self._assignments:
            arguments = (
                assignment,
                self._folder(assignment.host),
                self._registry,
                caches[assignment.host],
            )
            workers[assignment] = keep(TagWorker, assignment.name, assignment.host, *arguments)
        for host in hosts if training else ():
            names = [
                f"Collator[{host.name}/{n}]" for n in range(collator_count(host.cores, settings))
            ]
            folder = self._folder(host.name)
            collators[host.name] = [keep(Collator, name, host.name, name, folder) for name in names]
        self.workers, self.caches, self.collators = workers, caches, collators
        if hosts != self.hosts or wanted != self._handles.keys():
            self._log.info("hosts=%s", ",".join(host.name for host in hosts))
            self.hosts = hosts
            # Calls to the actors of an absent host would wait for ever; now they fail.
            for name in ray.util.list_named_actors():
                if name.endswith("]") and name not in wanted:
                    self._dismiss(name)

    def _move_workers(self, assignments: list[Assignment]) -> None:
        if assignments != self._assignments:
            staying = {(assignment.name, assignment.shard) for assignment in assignments}
            for assignment in self._assignments:
                if (assignment.name, assignment.shard) not in staying:
                    self._dismiss(assignment.name)
            # Only now, so that a Master that dies here still knows whom to dismiss.
            with self._store.documents.editing() as edit:
                edit.set_value("assignments", assignments)
            self._assignments = assignments

    def _dismiss(self, name: str) -> None:
        dismiss(name)
        self._handles.pop(name, None)

    def _folder(self, host: str) -> HostFolder:
        return HostFolder(self._generation, str(self._store.derived_path) if host == HEAD else None)
