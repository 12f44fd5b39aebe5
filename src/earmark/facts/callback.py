"""The number to ring: which of a message's numbers it is, and how it is written."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from earmark.features.phones import FEWEST_DIGITS, PhoneNumber
from earmark.language.reading import Reading
from earmark.records import Reals

_CUE_REACH = 7
_CLOSING_WORDS = 8
_SOME_OTHER, _TAKEN_BACK = -4, -5


def mentions_to_ring(reading: Reading, numbers: Sequence[PhoneNumber], chances: Reals | None) -> list[PhoneNumber]:
    """Each time that the callback number is said, even if heard a little differently; the best mention first."""
    merits = {number: _merit(reading, number, numbers, chances) for number in numbers}
    # A number that was taken back hands its place in the sentence to the next.
    for earlier, later in pairwise(numbers):
        if _cue(reading, earlier, numbers) == _TAKEN_BACK and chances is not None:
            merits[later] += float(np.mean(chances[earlier.words]))
    best = max(numbers, key=lambda number: (merits[number], number.words.start), default=None)
    if best is None or merits[best] <= 0:
        return []
    repeats = [number for number in numbers if number != best and _is_repeat(reading, number, best, numbers)]
    fullest = max(
        (n for n in (best, *repeats) if n.digits.endswith(best.digits)), key=lambda n: n.well_formed * len(n.digits)
    )
    return [fullest, *(number for number in (best, *repeats) if number != fullest)]


def _merit(reading: Reading, number: PhoneNumber, numbers: Sequence[PhoneNumber], chances: Reals | None) -> float:
    cue = _cue(reading, number, numbers)
    shape = (0.15 if number.well_formed else -0.2) + 0.01 * min(len(number.digits), 10)
    # Order numbers are seldom grouped as phone numbers are.
    shape += 0.12 * (number.well_formed and (len(number.words) > 1 or "-" in reading.keys[number.words.start]))
    if chances is None:
        signs_off = len(reading) - number.words.stop <= _CLOSING_WORDS
        return 0.4 * cue + shape - (0.1 if signs_off else 0.3)
    return float(np.mean(chances[number.words])) + 0.25 * cue + shape - 0.3


def _cue(reading: Reading, number: PhoneNumber, numbers: Sequence[PhoneNumber]) -> int:
    """Above 0 if the words around it say to ring it, below 0 if they suggest or say that it is another number."""
    start = number.words.start
    earliest = max([start - _CUE_REACH, 0, *(other.words.stop for other in numbers if other.words.stop <= start)])
    language, before = reading.language, range(earliest, start)
    if number != numbers[-1] and reading.is_followed_by(language.retraction, number.words):
        return _TAKEN_BACK
    if before:
        sentence = range(max(earliest, reading.sentences[start].start), start)
        # In "0120, sorry, that's my old desk, 0128" the old number is the one before.
        about_earlier = any(
            reading.is_followed_by(language.retraction, n.words) for n in numbers if n.words.stop == earliest
        )
        last_against = max((cue.stop for cue in reading.find(language.not_to_ring, sentence)), default=None)
        if about_earlier:
            return 1
        if last_against is not None and not reading.has(language.ring_instead, range(last_against, start)):
            names_it = start - last_against <= 2 and not reading.has("on|at", range(last_against, start))
            return _SOME_OTHER if names_it else -1
    if len(reading) - len(number.words) < 3:  # a message that is nothing but a number
        return 2
    return int(reading.has(language.ring, before))


def _is_repeat(reading: Reading, number: PhoneNumber, best: PhoneNumber, numbers: Sequence[PhoneNumber]) -> bool:
    """A direct line or a fax may differ by one digit too, so a near match counts only if said as a repeat."""
    from rapidfuzz.distance import Levenshtein

    short, long = sorted((number.digits, best.digits), key=len)
    if len(short) < FEWEST_DIGITS or long.endswith(short):
        return len(short) >= 7
    if Levenshtein.distance(short, long) > 2 or _cue(reading, number, numbers) < 0:
        return False
    first, second = sorted((number.words, best.words), key=lambda words: words.start)
    between = range(first.stop, second.start)
    return len(between) <= 2 or reading.has(reading.language.again, between[-_CUE_REACH:])


def number_text(reading: Reading, number: PhoneNumber, digits: str) -> str:
    """Figures keep the transcript's grouping where it is tidy, since callers group digits as their country does."""
    said = " ".join(reading.words[n].text for n in number.words)
    as_written = digits == re.sub(r"\D", "", said) and re.fullmatch(r"[+(]?\d+\)?(?:[ .-]\d{2,}){0,4}", said, re.ASCII)
    if number.international:
        return said if as_written else f"+{digits}"
    american = reading.language.code == "en" and re.fullmatch(r"(1?)([2-9]\d\d)??([2-9]\d\d)(\d{4})", digits)
    if american and not re.fullmatch(r"\d{5} \d{5}", said):  # that grouping is Indian
        return "-".join(filter(None, american.groups()))
    return said.replace(".", "-").replace(" ", reading.language.space) if as_written else digits
