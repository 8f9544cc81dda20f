"""Whether the name of a variable, header, parameter or field says that it holds a credential."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\dA-Za-z_]+")

# Whole words, and then endings, as in `PGPASSWORD` and `hapikey`.
_CREDENTIAL = re.compile(
    r"auth|authori[sz]ation|authentication|bearer|cookies?|creds?|jwt|key|pass|pat|psk|pw|pwd"
    r"|mnemonic|otp|session|sid|sig|signature|totp"
    r"|.*(?:credentials?|passcode|passphrase|passwd|passwords?|secrets?|sessionid|sessid|token)"
    r"|.*(?:access|account|admin|api|app|auth|client|consumer|encryption|licen[sc]e|master)key"
    r"|.*(?:private|secret|service|shared|signing|subscription)key"
    r"|.*(?:密码|密碼|密钥|密鑰|秘钥|令牌|口令)"
)
_PHRASE = re.compile(
    r"\b(?:(?:access|api|auth|bearer|secret) (?:keys|tokens)|(?:recovery|seed) phrase|oauth$)\b"
)

# `SORT_KEY` and `page_token` unlock nothing.
_HARMLESS_BEFORE = re.compile(
    r"bos|cache|continuation|cursor|eos|foreign|group|idempotency|issue|max|min|next|object|order"
    r"|page|pagination|partition|per|project|public|routing|row|sort|space|sync|completion|output"
)
# `TOKEN_URL` and `AUTH_TYPE` only tell about a credential.
_HARMLESS_LAST = re.compile(
    r"algorithm|budget|count|dir|directory|domain|email|enabled|endpoint|env|expiry|file|format"
    r"|header|host|id|len|length|lifetime|limit|method|mode|name|path|port|prefix|provider|region"
    r"|required|scheme|scopes?|seconds|server|size|timeout|ttl|type|uri|url|user|username|version"
    r"|backend|column|disabled|duration|encoding|field|interval|minutes|model|ms|policy|sock"
)


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """True for `API_KEY`, `GITHUB_PAT` and `accessToken`; not for `MAX_TOKENS` or `TOKEN_URL`."""
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or name == "PWD":
        return False
    # Whoever has the address of a webhook can post to it.
    if words[-1] == "webhook" or words[-2:] in (["webhook", "url"], ["session", "id"]):
        return True
    if _HARMLESS_LAST.fullmatch(words[-1]):
        return False
    return bool(_PHRASE.search(" ".join(words))) or any(
        _CREDENTIAL.fullmatch(word)
        and not (word in ("key", "token") and _HARMLESS_BEFORE.fullmatch(before))
        for before, word in zip(["", *words], words, strict=False)
    )
