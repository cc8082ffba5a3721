"""Links that must not be followed or shown: those that hold a secret, and those that act."""

import re
from urllib.parse import unquote

HIDDEN = "***"
LOGIN = re.compile(r"^(\s*[a-z][a-z0-9+.-]*://)[^/?#]*@", re.I)
SECRET_NAME = (
    r"(?:[\w.-]{0,40}(?:[_.\[-]|%5B))?(?:"
    r"[a-z]{0,30}(?:token|secret|password)|(?:rl|resource|pass)key"
    r"|(?:api|app|access|auth|secret|private|feed|user|license|reset|activation|subscription)"
    r"(?:[_-]|%5F)?key"
    r"|(?:auth|reset|login|invite|access|verification|confirmation|activation)[_-]?code"
    r"|passwd|passcode|pwd|auth|jwt|otp|signature|credentials?|hmac|nonce)(?:\]|%5D)?"
    r"|key|pass|sig|_wpnonce"
)
# `code` and `..._key` mostly name a product or a column, so only a long random value counts.
VAGUE_NAME = r"code|ticket|[\w-]{1,40}[_-]key"
# In both, the one group is what stays. They begin with one character, which makes them fast.
SECRET_PARAMETER = re.compile(
    rf"([?&#;](?:(?:{SECRET_NAME})=|(?:{VAGUE_NAME})=(?=[^&#\s\d]{{0,99}}\d)(?=[^&#\s]{{20}})))"
    r"[^&#\s]+",
    re.I,
)
# In a link that is itself a parameter, as after `?next=`.
ENCODED_SECRET = re.compile(rf"(%(?:3F|26)(?:{SECRET_NAME})%3D)[^&#\s]+", re.I)
SECRET_IN_PATH = re.compile(
    r"(/(?:feeds/(?=[0-9a-f]{40}/)|secret:"  # linkding's and Pinboard's private feeds
    r"|hooks\.slack\.com/services/\w+/\w+/|api/webhooks/\d+/|api\.telegram\.org/bot"
    r"|(?:reset[_-]?password|password[_/-]?reset|reset|unsubscribe|verify(?:[_-]?email)?|confirm"
    r"|activate|magic[_-]?link|invite|token)/(?:\w{1,8}/)?"
    # A long word with a digit, but no slug.
    r"(?![a-z0-9]+(?:-[a-z0-9]{1,12})+(?:[/?#]|$))(?=[\w.=-]{0,99}\d)(?=[\w.=-]{16})))"
    r"[^/?#\s]+",
    re.I,
)
PARTS = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^?#]*)\??([^#]*)")
# These act as they stand.
ENDS_SOMETHING = re.compile(
    r"(user[_-]?)?(log|sign)[_-]?(out|off)|unsub(scribe)?|opt[_-]?out", re.I
)
# These act when they are told on what.
CHANGES_SOMETHING = re.compile(
    r"(delete|remove|destroy|trash|cancel|confirm|verify|activate|deactivate|approve|revoke|reset"
    r"|subscribe|vote|upvote|downvote|accept|decline)"
    r"([_-]?(account|email|password|post|user|item|order|comment|subscription|invite|file|record"
    r"|entry|message|page|task|product|booking|all))?"
    r"|password[_-]?reset|add[_-]to[_-]cart",
    re.I,
)
COMMAND_PARAMETERS = ("action", "act", "do", "cmd", "op", "mode", "task")
READING_PARAMETER = re.compile(
    r"utm_\w+|\w+clid|view|lang|hl|locale|ref|source|page|tabs?|v|version|highlight|retiredlocale"
    r"|wprov|sort"
)
# Below these, `logout` is what a page is about.
REFERENCE_FOLDER = re.compile(
    r"wiki|docs?|documentation|reference|manual|man\d?|help|guides?|tutorials?|blog|posts|articles?"
    r"|tags?|tagged|topics?|category|questions|packages?|project|blob|tree|dictionary|(19|20)\d\d",
    re.I,
)
SCRIPT_SUFFIX = re.compile(r"\.(php|aspx?|jsp|cgi|do|action|pl)$", re.I)
URL_IN_TEXT = re.compile(r"\b[a-z][a-z0-9+.-]{1,15}://\S*[^\s:,;.]", re.I)


def has_secret(url: str | None) -> bool:
    """Whether it holds a login, a key or a token."""
    if not url:
        return False
    return bool(
        ("@" in url and LOGIN.match(url))
        or ("=" in url and SECRET_PARAMETER.search(url))
        or ("%" in url and ENCODED_SECRET.search(url))
        or SECRET_IN_PATH.search(url)
    )


def link_refusal(url: str) -> str | None:
    """Why a link that the user did not type is not requested."""
    return "link with a secret" if has_secret(url) else "link that acts" if acts(url) else None


def redacted(url: str) -> str:
    """Fit to print: `https://me:pw@a.test/?token=x` is `https://***@a.test/?token=***`."""
    if not has_secret(url):
        return url
    for secret in (SECRET_PARAMETER, ENCODED_SECRET, SECRET_IN_PATH):
        url = secret.sub(rf"\1{HIDDEN}", url)
    return LOGIN.sub(rf"\1{HIDDEN}@", url)


def without_secrets(message: str) -> str:
    """With every URL in it redacted."""
    return URL_IN_TEXT.sub(lambda url: redacted(url[0]), message) if "://" in message else message


def acts(url: str) -> bool:
    """Whether requesting it may do something, like `/logout` or `/admin/delete?id=7`.

    Only whole steps of the path count, so `/how-to-delete-a-branch` is an article.
    """
    parts = PARTS.match(url.strip())
    path, query = parts.groups() if parts else ("", "")
    steps = [SCRIPT_SUFFIX.sub("", unquote(s).partition(";")[0]) for s in path.split("/") if s]
    pairs = (parameter.lower().partition("=") for parameter in query.split("&") if parameter)
    asked = {name: value for name, _, value in pairs if not READING_PARAMETER.fullmatch(name)}
    commands = [asked[name] for name in COMMAND_PARAMETERS if name in asked]
    if any(ENDS_SOMETHING.fullmatch(c) or CHANGES_SOMETHING.fullmatch(c) for c in commands):
        return True
    if any(map(ENDS_SOMETHING.fullmatch, asked)) or "add-to-cart" in asked:
        return True
    is_reference = False
    for number, step in enumerate(steps):
        before, after = steps[max(0, number - 1) : number], steps[number + 1 :]
        names_an_item = any(map(str.isdecimal, before + after[:1])) and len(after) < 2
        if ENDS_SOMETHING.fullmatch(step):
            if asked or not is_reference:
                return True
        elif CHANGES_SOMETHING.fullmatch(step):
            if (asked and not after) or (names_an_item and not _is_dated(steps)):
                return True
            if "admin" in steps[:number] and not is_reference:
                return True
        is_reference = is_reference or bool(REFERENCE_FOLDER.fullmatch(step))
    return False


def _is_dated(steps: list[str]) -> bool:
    return bool(re.search(r"(^|/)(19|20)\d\d/\d\d?/", "/".join(steps)))
