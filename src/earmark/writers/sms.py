"""What fits in one SMS segment: 160 units of the GSM-7 alphabet, or else 70 of UCS-2."""

import unicodedata
from functools import cache

import gsm0338
from anyascii import anyascii

from earmark.selection.budget import TextBudget

GSM_SEGMENT, UCS2_SEGMENT = 160, 70
SUMMARY_CHARACTERS = 140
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


def sms_budgets(text: str, language: str | None) -> list[TextBudget]:
    """The ways to fit words of `text` in one segment. With a few foreign words, either may hold more."""
    narrow, wide = TextBudget(SUMMARY_CHARACTERS, gsm_units, gsm_spelling), TextBudget(UCS2_SEGMENT, ucs2_units)
    if language == "zh":
        return [wide]
    return [narrow] if is_gsm(gsm_spelling(text)) else [narrow, wide]
