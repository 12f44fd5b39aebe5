"""What fits in one SMS segment: 160 units of the GSM-7 alphabet, or else 70 of UCS-2."""

import unicodedata
from collections.abc import Callable
from functools import cache

import gsm0338
from anyascii import anyascii

from earmark.records import Call
from earmark.selection.budget import TextBudget

GSM_SEGMENT, UCS2_SEGMENT = 160, 70
SUMMARY_CHARACTERS = 140
_LONGEST_NAME, _LONGEST_WIDE_NAME, _LONGEST_NUMBER = 24, 8, 20
_NEVER_FITS = 10_000
_CODEC = gsm0338.Codec()


@cache
def _septets(character: str) -> int:
    try:
        return len(_CODEC.encode(character)[0])
    except ValueError:
        return _NEVER_FITS


def gsm_units(text: str) -> int:
    """The euro sign and a few others take two. A character outside the alphabet never fits."""
    return sum(map(_septets, text))


def ucs2_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def is_gsm(text: str) -> bool:
    return all(_septets(character) < _NEVER_FITS for character in text)


def fits_one_segment(text: str) -> bool:
    return gsm_units(text) <= GSM_SEGMENT or ucs2_units(text) <= UCS2_SEGMENT


def gsm_spelling(text: str) -> str:
    """One curly quote or one ł would halve the room, so punctuation and Latin letters take their nearest GSM form."""

    def nearest(character: str) -> str:
        close = unicodedata.category(character)[0] in "PZ" or unicodedata.name(character, "").startswith("LATIN")
        return (anyascii(character) or character) if close and not is_gsm(character) else character

    return "".join(map(nearest, unicodedata.normalize("NFC", text)))


def sms_budgets(text: str, language: str | None, prefix: str = "") -> list[TextBudget]:
    """The ways to fit words of `text` in one segment after `prefix`. With a few foreign words, either may hold more."""
    narrow = TextBudget(min(SUMMARY_CHARACTERS, GSM_SEGMENT - gsm_units(prefix)), gsm_units, gsm_spelling)
    wide = TextBudget(max(1, UCS2_SEGMENT - ucs2_units(prefix)), ucs2_units)
    if language == "zh" or narrow.limit < wide.limit:
        return [wide]
    return [narrow] if is_gsm(gsm_spelling(text)) else [narrow, wide]


def caller_prefix(call: Call, text: str = "") -> str:
    """The caller ID, to stand before a summary of `text`. Where that can be GSM, a name in any script is spelt so."""
    is_wide = sum(not is_gsm(letter) for letter in gsm_spelling(text)) > len(text) / 4
    name, number = ("".join(c for c in part or "" if c.isprintable()).strip() for part in (call.name, call.number))
    number = _shortened(_as_gsm(number), _LONGEST_NUMBER, gsm_units)
    if not is_wide:
        name = _shortened(_as_gsm(name), _LONGEST_NAME, gsm_units)
    elif number and ucs2_units(name) > _LONGEST_WIDE_NAME:  # of 70 characters, the summary needs most
        name = ""
    else:
        name = _shortened(name, _LONGEST_NAME, ucs2_units)
    return f"{name} {number}".strip() + ": " if name or number else ""


def _as_gsm(text: str) -> str:
    return "".join(c if is_gsm(c) else anyascii(c).replace("`", "'") or "?" for c in gsm_spelling(text)).strip()


def _shortened(text: str, limit: int, measure: Callable[[str], int]) -> str:
    if measure(text) <= limit:
        return text
    return next(cut for size in range(limit, -1, -1) if measure(cut := text[:size].rstrip() + "...") <= limit)
