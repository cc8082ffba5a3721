"""Training in this process, on the documents that a program holds."""

from typing import TYPE_CHECKING, Any

from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.suggestion import Example
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.operations.reading import IN_MEMORY
from graffiti_ray.operations.rows import as_example, read_documents
from graffiti_ray.store.scratch import distinct_documents

if TYPE_CHECKING:
    from graffiti_ray.models.stages import Stages


def fit_rows(
    rows: Any, tags: Any, meaning: bool | str
) -> tuple[list[Example], TagModel, Stages | None]:
    """Rows that are one document are joined, as a store would join them."""
    documents = read_documents(rows, tags)
    examples = list(map(as_example, documents))
    if len({example.key for example in examples}) < len(examples):
        examples = list(map(as_example, distinct_documents([(IN_MEMORY, documents)])))
    stages = _fit_meaning(examples, meaning) if meaning and examples else None
    return examples, fit_model(examples), stages


def _fit_meaning(examples: list[Example], meaning: bool | str) -> Stages:
    from graffiti_ray.models.meaning.download import load_encoder
    from graffiti_ray.models.meaning.stage import Meaning
    from graffiti_ray.models.stages import Stages

    return Stages(Meaning.fit(load_encoder("" if meaning is True else str(meaning)), examples))
