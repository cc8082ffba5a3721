"""Recognise pages that stand in for the article: they would teach the wrong words."""

import re

# An article may well discuss any of this, but at length and in its own words.
_LONGEST_NOTICE = 1500
_LONGEST_CONSENT_FORM = 3000
_MOST_GARBLED = 0.05  # of the characters


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


_CONSENT = _any_of(
    r"we (?:and our (?:\d+ )?partners )?use cookies",
    r"(?:site|website) uses cookies",
    r"accept (?:all|cookies)",
    r"reject all",
    r"manage (?:your )?(?:cookie |privacy )?(?:preferences|options|settings|choices)",
    r"cookie (?:policy|settings)",
    r"personali[sz]ed (?:ads|advertising|content)",
    r"before you continue",
    r"we value your privacy",
    r"your consent",
    r"wir verwenden cookies|alle akzeptieren|alle ablehnen|ihre einwilligung",
    r"nous utilisons des cookies|tout accepter|tout refuser|votre consentement",
    r"(?:utilizamos|usamos) cookies|aceptar tod[oa]|rechazar tod[oa]|política de cookies",
)
_CHALLENGE_TITLE = _any_of(
    r"just a moment\W*",
    r"attention required! \| cloudflare",
    r"access denied",
    r"access to this page has been denied\W*",
    r"are you a (?:robot|human)\?",
    r"(?:robot|security) check",
    r"making sure you're not a bot!",
    r"pardon our interruption\W*",
    r"(?:403 )?forbidden",
)
_CHALLENGE = _any_of(
    r"checking (?:your browser before|if the site connection is secure)",
    r"(?:verify|verifying|confirm) (?:that )?you(?: are|'re) (?:a human|human|not a (?:ro)?bot)",
    r"enable javascript and cookies to continue",
    r"(?:please|you need to) enable (?:javascript|js) (?:to|and)",
    r"unusual traffic from your computer",
    r"complete the security check",
)
_PARKED = _any_of(
    r"(?:this|the) domain(?: name)?(?: \S+)? (?:is|may be) (?:for sale|parked|available for)",
    r"^\S+\.\w+ (?:is|may be) for sale",
    r"buy this domain",
    r"this domain (?:name )?has expired",
    r"(?:page|domain) is parked",
    r"this account has been suspended",
)
_MISSING_TITLE = _any_of(
    r"(?:oops\W+)?(?:error\W*)?(?:404\W*)?(?:error\W*)?"
    r"(?:(?:page|file|post|article) )?not found\W*(?:404\W*)?",
    r"(?:error )?404(?: error)?",
    r"seite nicht gefunden|page (?:non trouvée|introuvable)|página no encontrada",
    r"страница не найдена|页面不存在|页面未找到|ページが見つかりません(?:でした)?",
)
_MISSING = _any_of(
    r"page (?:that )?you(?: are|'re| were)? (?:looking for|requested) "
    r"(?:could ?n[o']t|can ?n?[o']t|does ?n[o']t|was not|is not|isn't|no longer|has been|may have)",
    r"(?:can ?n?[o']t|could ?n[o']t) find (?:the|that|this) page",
    r"(?:this|that) page (?:does ?n[o']t exist|can ?n?[o']t be found|could not be found)",
    r"nothing was found at this location",
    r"requested url \S* ?was not found on this server",
)
# What could not be decoded, and UTF-8 that was called Latin-1.
_GARBLED = re.compile("\ufffd|[Â-ï][\x80-\xbf€‚ƒ„†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]")
_TITLE_PARTS = re.compile(r" [|–—·•»-] ")
# Someone who asks about such a message, or quotes it, writes as no notice does.
_PERSONAL = re.compile(r"\b(?:i|my) (?!accept|agree|understand|am human|am not a)\w|[\"“`]\w")


def junk_reason(title: str, text: str) -> str | None:
    """Why this is not the page that was meant, or None if it seems to be."""
    sample = text[:_LONGEST_CONSENT_FORM]
    if len(_GARBLED.findall(sample)) > 2 + _MOST_GARBLED * len(sample):
        return "wrong charset"
    if len(text) > _LONGEST_CONSENT_FORM:
        return None
    title, text = _plain(title), _plain(text)
    signs = len(set(_CONSENT.findall(text)))
    personal = _PERSONAL.search(text)
    if signs >= 3 + len(text) // 1000 + (2 if personal else 0) or (
        signs >= 2 and len(text) < 250 and not personal
    ):
        return "cookie wall"
    if len(text) > _LONGEST_NOTICE or personal:
        return None
    parts = [title, *_TITLE_PARTS.split(title)]
    opening = text[:400]
    if any(map(_CHALLENGE_TITLE.fullmatch, parts)) or _CHALLENGE.search(opening):
        return "challenge page"
    if _PARKED.search(title) or _PARKED.search(opening):
        return "parked domain"
    if any(map(_MISSING_TITLE.fullmatch, parts)) or _MISSING.search(opening):
        return "soft 404"
    return None


def _plain(text: str) -> str:
    return " ".join(text.replace("’", "'").lower().split())
