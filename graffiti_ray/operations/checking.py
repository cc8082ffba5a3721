"""Verifying a store, and mending what can be mended."""

from actors.runtime.system import attach
from graffiti_ray.progress import Notify, Progress, silent
from graffiti_ray.store.baseline import Baseline
from graffiti_ray.store.checking import check_registry, check_terms
from graffiti_ray.store.layout import Store
from graffiti_ray.store.published import withdraw
from graffiti_ray.store.running import read_status


def check(
    store: Store,
    *,
    repair: bool = False,
    address: str | None = None,
    progress: Progress = silent,
    notify: Notify = silent,
) -> list[str]:
    """The faults that it found, a sentence each. Ray starts only if there are shards to check.

    Raises StoreError for damage that no repair can undo.
    """
    progress("Checking the registry", None)
    faults = check_registry(store, repair=repair) + check_terms(store, repair=repair)
    registry = store.documents.environment
    with attach(store, address, notify) as system:
        if registry.is_writable and (registry.count("pointers") or read_status(store)):
            faults += system.check(progress, repair=repair)
        if fault := model_fault(store):
            faults.append(f"The model does not work: {fault}")
            if repair:
                withdraw(store)
                system.train(progress)
    return faults


def model_fault(store: Store) -> str | None:
    from graffiti_ray.models.suggestion import MODEL_NAMES
    from graffiti_ray.operations.tagger import Tagger

    if not store.model_path.exists():
        return None
    try:
        tagger = Tagger.load(store.path)
        papers = Baseline.load(store.model_path).settings.paper_models
        for model in MODEL_NAMES if papers else MODEL_NAMES[:1]:
            tagger.suggest(" ".join(tagger.tags[:20]), model=model)
    except Exception as error:  # damaged arrays fail in any way
        return str(error)
    return None
