"""What the readers of vocabularies share."""

from collections.abc import Iterable

from graffiti_ray.document import Concept, Problem
from graffiti_ray.sources.cleaning import SURROGATE, distinct_tags
from graffiti_ray.sources.files import SourceFile


def concept(
    uri: str, labels: Iterable[str], notation: str, where: str, file: SourceFile
) -> Concept | Problem:
    """The first of the labels is shown, and the others are its aliases."""
    uri, names = uri.strip().strip("<>"), distinct_tags(labels)
    if not uri or SURROGATE.search("".join([uri, notation, *names])):
        return Problem(where, "is not a URI and a label")
    if not names:  # how Annif marks it
        return Problem(where, "is a deprecated subject", harmless=True)
    if max(len(uri), len(names[0])) > (limit := file.options.settings.max_tag_length):
        return Problem(where, f"is over {limit} characters (the setting max_tag_length)")
    aliases = tuple(name for name in names[1:] if len(name) <= limit)
    return Concept(uri, names[0], aliases, notation.strip())


def in_language_order(languages: list[str], file: SourceFile) -> list[str]:
    """With the language of the settings first. A choice that nobody made is announced."""
    wanted = file.options.settings.label_language.lower()
    ordered = sorted(languages, key=lambda code: wanted not in (code, code.partition("-")[0]))
    if len(ordered) > 1 and not ordered[0].startswith(wanted):
        file.hint(
            f"The labels of {file.name} are shown in “{ordered[0]}”; for another of"
            f" {', '.join(filter(None, ordered[:10]))}, set label_language under [sources]."
        )
    return ordered
