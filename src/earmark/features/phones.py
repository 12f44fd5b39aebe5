"""Finds whatever might be a phone number."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from earmark.language.base import DigitGroup
from earmark.language.punctuation import Break
from earmark.language.reading import Reading

FEWEST_DIGITS, _MOST_DIGITS = 6, 15
_MOST_GROUPS = 16
_WITH_A_LETTER, _DOUBTFUL = re.compile(r"[\d-]*[A-NP-Z][\d-]*", re.ASCII), 0.9
_INSIDE_A_NUMBER = r"[,. ]*(?:dash|hyphen|then|and then|杠)?[,. ]*"
_BEFORE_A_TIME = "before|after|until|till|by|past|half"
_COUNTED = r"more|things?|hours?|days?|minutes?|times?|o'clock|[ap]\.?m\.?|last|other|of|[点月个天]"
_MONEY = "dollars|pounds|euros|rupees|[块元]|[美欧日]元"


@dataclass(frozen=True, slots=True)
class PhoneNumber:
    words: range
    digits: str
    well_formed: bool
    international: bool = False
    mended: bool = False  # put together from a slip and its repair
    extension: DigitGroup | None = None  # its words include the one that announces it


def find_phone_numbers(reading: Reading) -> list[PhoneNumber]:
    runs = list(_runs(reading))
    numbers: list[PhoneNumber] = []
    for run, previous in zip(runs, [None, *runs], strict=False):
        words = range(run[0].words.start, run[-1].words.stop)
        if announced := _announcement_of_extension(reading, words):
            extension = DigitGroup(range(announced.start, words.stop), _digits(run))
            if len(extension.digits) < FEWEST_DIGITS:
                if numbers and announced.start - numbers[-1].words.stop <= 3:
                    numbers[-1] = replace(numbers[-1], extension=extension)
                else:
                    numbers.append(PhoneNumber(words, extension.digits, well_formed=True))
                continue
        if previous and (mended := _mended(reading, previous, run)):
            numbers = [number for number in numbers if number.words.stop <= mended.words.start]
            numbers.append(mended)
        else:
            numbers += _numbers_in(reading, run)
    return sorted([*numbers, *_half_heard(reading)], key=lambda number: number.words.start)


def _half_heard(reading: Reading) -> Iterator[PhoneNumber]:
    """A recogniser may write a doubtful digit as a letter: "R214954", "412-422-982A"."""
    for n, word in enumerate(reading.words):
        if word.confidence is not None and word.confidence < _DOUBTFUL and _WITH_A_LETTER.fullmatch(word.text):
            digits = re.sub(r"\D", "", word.text)
            if FEWEST_DIGITS <= len(digits) <= _MOST_DIGITS:
                yield PhoneNumber(range(n, n + 1), digits, well_formed=False)


def _digits(groups: Sequence[DigitGroup]) -> str:
    return "".join(group.digits for group in groups)


def _runs(reading: Reading) -> Iterator[list[DigitGroup]]:
    run: list[DigitGroup] = []
    for group in reading.language.digit_groups(reading.keys, reading.breaks):
        start, stop = group.words.start, group.words.stop
        if not reading.breaks[stop - 1] and reading.opens_with(_MONEY, stop):
            continue
        if len(group.digits) <= 2 and (
            (start and reading.opens_with(_BEFORE_A_TIME, start - 1))
            or (not reading.breaks[stop - 1] and reading.opens_with(_COUNTED, stop))
        ):
            continue
        if run and not reading.gap_is(_INSIDE_A_NUMBER, run[-1].words, group.words):
            yield run
            run = []
        run.append(group)
    if run:
        yield run


def _announcement_of_extension(reading: Reading, words: range) -> range | None:
    found = reading.find(reading.language.extension, range(max(0, words.start - 3), words.start))
    return next((cue for cue in found if not any(map(reading.is_content, range(cue.stop, words.start)))), None)


def _number(reading: Reading, groups: Sequence[DigitGroup]) -> PhoneNumber:
    start, digits = groups[0].words.start, _digits(groups)
    spoken_plus = start > 0 and reading.keys[start - 1] == "plus"
    words = range(start - spoken_plus, groups[-1].words.stop)
    if not (spoken_plus or reading.keys[start].startswith("+")):
        return PhoneNumber(words, digits, reading.language.is_phone_number(digits))
    import phonenumbers

    return PhoneNumber(
        words,
        digits,
        phonenumbers.is_possible_number_string(f"+{digits}", phonenumbers.UNKNOWN_REGION),
        international=True,
    )


def _numbers_in(reading: Reading, run: Sequence[DigitGroup]) -> list[PhoneNumber]:
    """A run may hold a number twice, two numbers, or a number and a neighbour that is no part of it."""
    whole = _number(reading, run)
    half = len(whole.digits) // 2
    said_twice = half >= 7 and whole.digits[:half] == whole.digits[half:]
    cuts = [
        n
        for n in range(1, len(run))
        if reading.breaks[run[n - 1].words[-1]]
        or max(len(run[n - 1].digits), len(run[n].digits)) >= 7
        or (said_twice and len(_digits(run[:n])) == half)
    ]
    numbers, start, edges = [], 0, [*cuts, len(run)]
    while start < len(run):
        stops = [stop for stop in edges if start < stop <= start + _MOST_GROUPS]
        fitting = (stop for stop in reversed(stops) if _number(reading, run[start:stop]).well_formed)
        if stop := next(fitting, None):
            numbers.append(_number(reading, run[start:stop]))
        start = stop or next(edge for edge in edges if edge > start)
    covered = {n for number in numbers for n in number.words}
    # Where digits are read one by one with commas, any seven of them would pass for a number.
    strays = [group for group in run if group.words.start not in covered]
    clean_cut = all(len(group.digits) > 1 for group in run if group not in strays) or all(
        reading.breaks[number.words[-1]] >= Break.SENTENCE
        or not any(reading.breaks[number.words.start : number.words[-1]])
        for number in numbers
    )
    if numbers and (not strays or (clean_cut and len(_digits(strays)) <= 2) or len(whole.digits) > 12):
        return numbers
    return [whole] if FEWEST_DIGITS <= len(whole.digits) <= _MOST_DIGITS else []


def _mended(reading: Reading, slip: Sequence[DigitGroup], repair: Sequence[DigitGroup]) -> PhoneNumber | None:
    """From "555-0142, sorry, 0143" or "412 555, no, 556 0143"."""
    if not reading.gap_is(reading.language.correction, slip[-1].words, repair[0].words):
        return None
    old, new, is_number = _digits(slip), _digits(repair), reading.language.is_phone_number
    words = range(slip[0].words.start, repair[-1].words.stop)
    if is_number(new) and (len(new) >= max(len(old), 10) or new[:2] == old[:2] != ""):
        return PhoneNumber(words, new, well_formed=True)

    def agreement(at: int) -> int:
        return sum(a == b for a, b in zip(old[at:], new, strict=False))

    options = {at: old[:at] + new + old[at + len(new) :] for at in range(len(old))}
    if not (places := [at for at, digits in options.items() if is_number(digits) and (at or len(new) > 2)]):
        return None
    at = max(places, key=lambda at: (len(options[at]) == len(old), at + len(new) == len(old), agreement(at), at))
    if agreement(0) > agreement(at) and 0 in places:
        at = 0
    return PhoneNumber(words, options[at], well_formed=True, mended=True)
