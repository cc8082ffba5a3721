"""The calls that write tags back. Their operations load late: most servers never apply."""

from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO, Literal

from aiohttp import web
from msgspec import Struct, convert

from graffiti_ray.document import Problem
from graffiti_ray.urls import without_secrets
from graffiti_ray.web.bodies import file_reply
from graffiti_ray.web.endpoints import Endpoint
from graffiti_ray.web.refusals import Refusal
from graffiti_ray.web.service import Service

if TYPE_CHECKING:
    from graffiti_ray.targets.changes import Change
    from graffiti_ray.targets.plans import Plan
    from graffiti_ray.targets.writing import Outcome

EXPORT_NAMES = {"netscape": "bookmarks-tagged.html", "csv": "tagged.csv", "jsonl": "tagged.jsonl"}


class Source(Struct):
    name: str
    kind: str


class Run(Struct):
    """`target` is null for an export. If it is a tagged copy, `importing` says how to use it."""

    run: int
    time: str
    documents: int
    target: str | None
    importing: str | None


class Sources(Struct):
    sources: list[Source]
    runs: list[Run]


class DiffRequest(Struct, forbid_unknown_fields=True):
    source: str


class ApplyRequest(DiffRequest):
    """`digest` is the diff's own, or with `reviewed_only` its `reviewed_digest`."""

    digest: str
    reviewed_only: bool = False


class DocumentDiff(Struct):
    """`unreviewed` has the scores of the added tags that nobody has looked at."""

    id: int
    name: str
    title: str
    kept: list[str]
    added: list[str]
    removed: list[str]
    unreviewed: dict[str, float | None]


class Diff(Struct):
    changes: list[DocumentDiff]
    destinations: list[str]
    unsure: int
    problems: list[str]
    digest: str
    reviewed_digest: str


class RunRequest(Struct, forbid_unknown_fields=True):
    run: int


class CopyRequest(Struct, forbid_unknown_fields=True):
    target: str


class RunResult(Struct):
    run: int
    documents: int
    problems: list[str]
    notes: list[str]


class ExportRequest(Struct, forbid_unknown_fields=True):
    format: Literal["netscape", "csv", "jsonl"] = "jsonl"
    suggest: bool = False


async def sources(service: Service) -> Sources:
    """The store's sources that can take tags, and the runs on them that can be undone."""
    from graffiti_ray.operations.applying import writable_sources
    from graffiti_ray.operations.stored_sources import stored_runs

    store = service.store
    found = await service.read(
        lambda: {"sources": writable_sources(store), "runs": stored_runs(store)}
    )
    return convert(found, Sources, from_attributes=True)


async def diff(service: Service, request: DiffRequest) -> Diff:
    """What applying to one of those sources would change."""
    plan = await _plan(service, request.source)
    unspellable = [f"This source allows no tag like “{tag}”." for tag in plan.unspellable]
    return Diff(
        changes=list(map(_document_diff, plan.changes)),
        destinations=plan.destinations,
        unsure=plan.unsure,
        problems=[*_sentences([*plan.refused, *plan.skipped]), *unspellable],
        digest=plan.digest,
        reviewed_digest=plan.reviewed().digest,
    )


async def apply(service: Service, request: ApplyRequest) -> RunResult:
    """Write the changes of a diff, unless they would now be others."""
    from graffiti_ray.operations.applying import carry_out

    whole = await _plan(service, request.source)
    plan = whole.reviewed() if request.reviewed_only else whole
    if plan.digest != request.digest:
        raise Refusal(409, "Nothing was written, as the changes are no longer those shown.")
    return _result(await service.go_through(lambda: carry_out(service.store, plan)))


async def undo_apply(service: Service, request: RunRequest) -> RunResult:
    """Take a run back. Edits that were made since then stay."""
    from graffiti_ray.operations.stored_sources import undo_run

    return _result(await service.go_through(lambda: undo_run(service.store, request.run)))


async def download_copy(service: Service, request: CopyRequest) -> web.Response:
    """The tagged copy of a bookmark file that a run wrote."""
    from graffiti_ray.operations.stored_sources import tagged_copy

    path = await service.read(lambda: tagged_copy(service.store, request.target))
    return file_reply(path.open("rb"), path.name)


async def download_export(service: Service, request: ExportRequest) -> web.Response:
    """The whole collection, as `graffiti export` gives it."""
    from graffiti_ray.operations.exporting import export
    from graffiti_ray.targets.planning import Policy

    def written() -> BinaryIO:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(TemporaryFile())
            export(service.store, file, request.format, Policy() if request.suggest else None)
            file.seek(0)
            on_failure.pop_all()
        return file

    return file_reply(await service.go_through(written), EXPORT_NAMES[request.format])


async def _plan(service: Service, source: str) -> Plan:
    from graffiti_ray.operations.stored_sources import plan_source

    tagger = await service.model.tagger_if_any()
    return await service.go_through(lambda: plan_source(service.store.reloaded(), source, tagger))


def _document_diff(change: Change) -> DocumentDiff:
    return DocumentDiff(
        id=change.id,
        name=change.name,
        title=change.title,
        kept=[tag for tag in change.before if tag not in change.removed],
        added=[tag for tag in change.added if tag not in change.unreviewed],
        removed=list(change.removed),
        unreviewed=change.unreviewed,
    )


def _result(outcome: Outcome) -> RunResult:
    stopped = [without_secrets(str(outcome.fault))] if outcome.fault else []
    problems = [*stopped, *_sentences(outcome.problems)]
    return RunResult(outcome.run, outcome.done, problems, outcome.notes)


def _sentences(problems: list[Problem]) -> list[str]:
    return [without_secrets(f"{problem.where}: {problem.cause}.") for problem in problems]


ENDPOINTS = [
    Endpoint("GET", "/api/sources", sources),
    Endpoint("POST", "/api/diff", diff),
    Endpoint("POST", "/api/apply", apply),
    Endpoint("POST", "/api/undo-apply", undo_apply),
    Endpoint("POST", "/api/tagged-copy", download_copy),
    Endpoint("POST", "/api/export", download_export),
]
