"""The Graffiti paper's English-only filter."""

from graffiti_ray.net.addresses import literal_address
from graffiti_ray.net.url_parts import host_of

NOT_ENGLISH = "not in English"
DOMAINS = ("com", "net", "org", "edu", "info", "biz", "au", "uk")


def is_english_domain(url: str) -> bool:
    """An address or a bare name has no top-level domain to judge it by."""
    host = host_of(url)
    return "." not in host or bool(literal_address(host)) or host.rpartition(".")[2] in DOMAINS


def is_english_header(content_language: str) -> bool:
    languages = [part.strip().lower() for part in content_language.split(",") if part.strip()]
    return not languages or any(language.partition("-")[0] == "en" for language in languages)
