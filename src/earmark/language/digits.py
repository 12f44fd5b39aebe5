"""The grammar of digits as people say them in a phone number."""

import re
import unicodedata
from collections.abc import Sequence

from earmark.language.base import DigitGroup
from earmark.language.punctuation import Break

_UNITS = "zero one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ENGLISH = {word: str(n) for n, word in enumerate(_UNITS + _TEENS)} | {w: f"{n}0" for n, w in enumerate(_TENS, 2)}
_ZEROS = {"oh": "0", "o": "0", "nought": "0", "naught": "0"}
_TIMES = {"double": 2, "triple": 3, "treble": 3}
_ROUND = {"hundred": "00", "thousand": "000"}
_HAN = str.maketrans("零〇幺一二两三四五六七八九", "0011223456789")
ENGLISH_NUMBER_WORDS = (*_ENGLISH, *_ROUND)

# Not a price, a time, a date or a decimal.
_WRITTEN = re.compile(r"\+?\d+(?:-\d+)*|\(\d+\)|\d+(?:[.-]\d+){2,}|\d{3,}\.\d{4,}")
_WRITTEN_DATE = re.compile(r"(?:19|20)\d\d[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.](?:19|20)\d\d")


def written_digits(text: str) -> str | None:
    text = unicodedata.normalize("NFKC", text)
    if not (text.isascii() and _WRITTEN.fullmatch(text)) or _WRITTEN_DATE.fullmatch(text):
        return None
    return re.sub(r"\D", "", text)


def written_groups(keys: Sequence[str], breaks: Sequence[Break]) -> list[DigitGroup]:
    return [DigitGroup(range(n, n + 1), digits) for n, text in enumerate(keys) if (digits := written_digits(text))]


def mandarin_groups(keys: Sequence[str], breaks: Sequence[Break]) -> list[DigitGroup]:
    """Only a word that is nothing but digits counts, so 一起 and 四舍五入 stay words."""
    return written_groups([text.translate(_HAN) for text in keys], breaks)


def english_groups(keys: Sequence[str], breaks: Sequence[Break]) -> list[DigitGroup]:
    groups, at = [], 0
    while at < len(keys):
        digits, length = _english_group(keys[at : at + 2], joined=not breaks[at])
        if keys[at] == "hundred" and (rest := _rest_of_a_hundred(keys, breaks, at)):
            digits, length = rest
        if digits and (keys[at] not in _ZEROS or _beside_digits(keys, breaks, at)):
            groups.append(DigitGroup(range(at, at + length), digits))
        at += length
    return groups


def _rest_of_a_hundred(keys: Sequence[str], breaks: Sequence[Break], at: int) -> tuple[str, int] | None:
    """The 17 of "six hundred seventeen". But "eight hundred twelve twelve" is toll-free."""
    start = at + 1 + (keys[at + 1 : at + 2] == ["and"])
    if breaks[at] or start == len(keys):
        return None
    digits, length = _english_group(keys[start : start + 2], joined=not breaks[start])
    after_and = start > at + 1
    if (
        not digits
        or len(digits) > 2
        or not (after_and or (keys[start].split("-")[0] in _TEENS + _TENS and keys[at - 1] != "eight"))
    ):
        return None
    return digits.zfill(2), start + length - at


def _english_group(words: Sequence[str], *, joined: bool) -> tuple[str | None, int]:
    """The digits that `words` open with, and how many words they take."""
    first, second = words[0], words[1] if len(words) > 1 else ""
    if first in _TIMES and len(repeated := _one_word(second) or "") >= 1 and second not in _ROUND:
        return repeated[0] * _TIMES[first] + repeated[1:], 2
    if first in _TENS and joined and second in _UNITS[1:]:
        return _ENGLISH[first][0] + _ENGLISH[second], 2
    return _one_word(first), 1


def _one_word(word: str) -> str | None:
    if known := written_digits(word) or (_ENGLISH | _ZEROS | _ROUND).get(word):
        return known
    if "-" not in word or _WRITTEN_DATE.fullmatch(word):
        return None
    parts, digits = word.split("-"), ""  # "sixty-one", "oh-one-four-two", "555-O142"
    while parts:
        found, length = _english_group([re.sub(r"^o(?=\d)", "0", part) for part in parts[:2]], joined=True)
        if not found:
            return None
        parts, digits = parts[length:], digits + found
    return digits


def _beside_digits(keys: Sequence[str], breaks: Sequence[Break], at: int) -> bool:
    """In "0143. Oh, and..." and "Oh, 412-555-0143" it is no zero."""
    before = at > 0 and bool(_one_word(keys[at - 1]))
    after = at + 1 < len(keys) and (bool(_one_word(keys[at + 1])) or keys[at + 1] in _TIMES)
    return (before and not breaks[at - 1]) or (
        after and (not breaks[at] or (before and breaks[at - 1] < Break.SENTENCE))
    )
