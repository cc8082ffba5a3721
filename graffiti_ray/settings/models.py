"""The [models] section of graffiti.toml."""

from typing import Annotated

from msgspec import Meta, Struct

from graffiti_ray.settings.ranges import Count, Positive


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    # How far from 0.5 a score must be for a "yes" or a "no".
    verdict_margin: Annotated[float, Meta(ge=0, le=0.5)] = 0.15
    max_tags: Count = 0  # learn only this many of the commonest tags; 0 for all
    paper_models: bool = True  # whether graffiti, atr and similar are trained beside the blend
    encoder: str = ""  # for --meaning: OWNER/NAME[@REVISION] on Hugging Face, or a folder
    min_term_documents: Positive = 10
    tag_in: Positive = 9
    tag_out: Count = 6
    svd_rank: Count = 0  # 0 for the full rank
    neighbours: Positive = 15
