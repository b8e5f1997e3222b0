"""Secrets that can be told by their shape. Transcripts are full of them."""

from __future__ import annotations

import re

from pulse_tui.config.secrets import REDACTED

_TOKENS = re.compile(
    r"\b(?:sk-(?=[\w-]*\d)[\w-]{16,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|(?:nvapi|pypi|xai)-[\w-]{30,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}|\d{8,10}:AA[\w-]{30,})"
)
_ASSIGNED = re.compile(
    r"""(?ix) ( (?:password|passwd|secret|token|api[_-]?key|(?:access|private|secret)[_-]key) ["']? [ \t]*[:=][ \t]* )
        (?: "[^"\s$]{6,}" | '[^'\s$]{6,}' | (?=[^\s,;"'(]*\d) [^\s,;"'()$]{6,} (?![^\s,;"')]) )"""
)
_BEARER = re.compile(r"(?i)(\b(?:bearer|authorization: basic) )(?=\S*[\d=])[\w.~+/=-]{16,}")
_LOGIN = re.compile(r"(://[^\s:/@]*:)[^\s@/]+(?=@)")
# Looking for these first is many times quicker than running the patterns over every turn.
_TOKEN_STARTS = (
    "sk-",
    "k_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "_pat_",
    "glpat-",
    "xox",
    "akia",
    "asia",
    "aiza",
    "hf_",
    "npm_",
    "nvapi-",
    "pypi-",
    "xai-",
    "eyj",
    ":aa",
)
_SIGNS = (
    (_TOKEN_STARTS, _TOKENS, REDACTED),
    (("passw", "secret", "token", "key"), _ASSIGNED, rf"\1{REDACTED}"),
    (("bearer ", "basic "), _BEARER, rf"\1{REDACTED}"),
    (("://",), _LOGIN, rf"\1{REDACTED}"),
)


def without_secrets(text: str) -> str:
    lower = text.lower()
    for signs, pattern, replacement in _SIGNS:
        if any(sign in lower for sign in signs):
            text = pattern.sub(replacement, text)
    return text
