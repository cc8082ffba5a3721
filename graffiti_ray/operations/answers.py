"""The way from queries to answers: the model, the stages after it, and the store's rules."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec import UNSET

from graffiti_ray.models.suggestion import Query, SimilarDocument, Suggestion
from graffiti_ray.models.tag_model import TagModel
from graffiti_ray.models.verdicts import MOST_SHOWN, shown_tags
from graffiti_ray.operations.bulk_tagging import BulkTagging
from graffiti_ray.operations.store_rules import StoreRules
from graffiti_ray.operations.suggesting import SuggestOptions

if TYPE_CHECKING:
    from graffiti_ray.models.stages import Stages

CANDIDATES = 30  # of the blend's, for meaning and declared tags to score again
SPARE = 15  # more suggestions to ask for where the store's rules may take some away


def find_answers(
    bulk: BulkTagging,
    model: TagModel,
    stages: Stages | None,
    rules: StoreRules | None,
    queries: list[Query],
    options: SuggestOptions,
) -> tuple[list[list[Suggestion]], bool]:
    """Also tells whether a private tag was kept off a public document."""
    queries = rules.completed(queries) if rules else queries
    ruled = rules if rules and any(map(rules.may_change, queries)) else None
    depth = (options.k or MOST_SHOWN) + SPARE if ruled else options.k
    answers = bulk.suggest_batch(
        model,
        queries,
        k=max(depth or 0, CANDIDATES) if stages else depth,
        model=options.model,
        known_only=options.known_only or bool(stages and not stages.allows_new_tags(model)),
        explain=options.explain,
    )
    if stages:
        answers = stages.refined(model, queries, answers, depth or MOST_SHOWN, options.explain)
    withheld = ruled is not None and any(map(ruled.withholds, queries, answers, strict=True))
    if ruled:
        answers = list(map(ruled.applied, queries, answers, strict=True))
    if ruled or stages:
        answers = [shown_tags(answer, options.k) for answer in answers]
    return answers, withheld


def name_similar(
    answers: list[list[Suggestion]], known: Mapping[int, tuple[str, str]], rules: StoreRules | None
) -> None:
    """`known` has addresses and titles by key hash. One that cannot be named is left out."""

    def describe(key_hash: int) -> tuple[str, str] | None:
        return known.get(key_hash) or (rules.describe(key_hash) if rules else None)

    for suggestion in (suggestion for answer in answers for suggestion in answer):
        if why := suggestion.explanation:
            found = ((each, each.key is not UNSET and describe(each.key)) for each in why.similar)
            why.similar = [SimilarDocument(*name, each.similarity) for each, name in found if name]
