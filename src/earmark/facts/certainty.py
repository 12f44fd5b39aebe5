"""Settles the callback number's digits, and whether they can be stated as sure."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from earmark.features.phones import FEWEST_DIGITS, PhoneNumber
from earmark.language.reading import Reading
from earmark.language.words import split_words
from earmark.records import Callback, Seconds, TimeSpan, join_words
from earmark.speech.recognizer import Blank

Rehear = Callable[[Blank, Sequence[Sequence[str]]], Iterable[Mapping[str, float]]]
"""Hears a stretch once for each list of allowed words, and gives each hearing's texts with their chances."""

# Chosen on half of AN4's speakers; see docs/results.md.
_BEYOND_DOUBT = 0.9  # the least sure piece of a first hearing that needs no second
_SURE, _LEAST_SUPPORT = 0.8, 1.2  # the winner's share of the votes, and their sum; each hearing has at most 1
_ILL_FORMED = 0.02
_GARBLED = 0.5
_CONTEXT = 3  # words
_MARGIN: Seconds = 1.2
_UNEXPLORED = 0.02  # so a hearing whose every reading is unlikely casts little vote
_MOST_REHEARD = 2
_MOST_DIGITS_MENDED, MOST_MENDED_IF_ILL_FORMED = 2, 4


def settle(reading: Reading, mentions: Sequence[PhoneNumber], rehear: Rehear | None) -> Callback:
    """`mentions` are the times that the number is said, the best first."""
    best, confidence = mentions[0], _confidence(reading, mentions[0])
    as_heard = Callback(best.digits, False, next((m.extension.digits for m in mentions if m.extension), None))
    # A repeat may leave the area code out.
    agree = all(best.digits.endswith(other.digits) or other.digits.endswith(best.digits) for other in mentions)
    repeated = any(other.digits == best.digits for other in mentions[1:])
    if agree and confidence >= (_BEYOND_DOUBT / 2 if repeated else _BEYOND_DOUBT):
        return replace(as_heard, sure=best.well_formed)
    if rehear is None or best.mended or len(best.digits) < FEWEST_DIGITS:
        return as_heard

    def prior(digits: str) -> float:
        """Callers leave numbers that can be dialled."""
        if len(digits) == len(best.digits) if best.international else reading.language.is_phone_number(digits):
            return 1
        return _ILL_FORMED if len(digits) >= max(FEWEST_DIGITS, len(best.digits) - 1) else 0

    votes: dict[str, float] = defaultdict(float)
    for mention in mentions:
        votes[mention.digits] += _confidence(reading, mention) * prior(mention.digits)

    def leading() -> str:
        """A reading far from the first hearing is a failed one: it casts doubt, but replaces nothing."""
        from rapidfuzz.distance import Levenshtein

        reach = _MOST_DIGITS_MENDED if best.well_formed else MOST_MENDED_IF_ILL_FORMED
        return max(
            (digits for digits in votes if Levenshtein.distance(digits, best.digits) <= reach), key=votes.__getitem__
        )

    whole = [mention for mention in mentions if len(mention.digits) > len(best.digits) - 3][:_MOST_REHEARD]
    hearings = (h for mention in whole for h in rehear(_blank(reading, mention), reading.language.digit_spellings))
    for count, hearing in enumerate(hearings, 1):
        numbers = [(digits := _digits_of(text, reading), chance * prior(digits)) for text, chance in hearing.items()]
        total = sum(chance for _, chance in numbers) + _UNEXPLORED
        for digits, chance in numbers:
            votes[digits] += chance / total
        leader = leading()
        # One more hearing is enough to confirm the first, but not to overrule it.
        settled = count > (leader != best.digits) and votes[leader] >= max(_LEAST_SUPPORT, _SURE * sum(votes.values()))
        if settled and prior(leader) == 1:
            return replace(as_heard, number=leader, sure=True)
    leader = leading()
    return replace(as_heard, number=leader) if prior(leader) == 1 else as_heard


def is_same_number(digits: str, caller_id: str, language: str | None) -> bool:
    """Digit for digit, apart from the country code. A direct line may differ from its switchboard by just one."""
    import phonenumbers

    shown = re.sub(r"[\s().-]", "", caller_id)
    shorter, longer = sorted((shown, digits), key=len)
    if language == "en" and len(shorter) == 10 and longer == f"1{shorter}":  # in China, that 1 is part of the number
        return True
    in_full = shown.startswith("+") and phonenumbers.is_number_match(shown, digits) == phonenumbers.MatchType.NSN_MATCH
    return in_full or shown.removeprefix("+") == digits


def garbled_figures(reading: Reading) -> list[int]:
    """Long figures that were barely made out. One may be what is left of a phone number, so it shows its doubt too."""
    return [
        n
        for n, word in enumerate(reading.words)
        if sum(map(str.isdigit, word.text)) >= FEWEST_DIGITS
        and word.confidence is not None
        and word.confidence < _GARBLED
    ]


def _confidence(reading: Reading, number: PhoneNumber) -> float:
    """A transcript with no confidences is taken at its word."""
    return min((chance for n in number.words if (chance := reading.words[n].confidence) is not None), default=1.0)


def _blank(reading: Reading, number: PhoneNumber) -> Blank:
    """With a few words either side, since a cut at the number's own edge may lose a digit."""
    start, stop, space = number.words.start, number.words.stop, reading.language.space
    before, after = reading.words[max(0, start - _CONTEXT) : start], reading.words[stop : stop + _CONTEXT]
    spans = [word.span for word in (*before, *reading.words[start:stop], *after) if word.span]
    return Blank(
        TimeSpan(spans[0].start - (0.1 if before else _MARGIN), spans[-1].end + (0.1 if after else _MARGIN)),
        space + join_words(before) if before else "",
        space + after[0].text if after else "",
    )


def _digits_of(text: str, reading: Reading) -> str:
    heard = Reading.of(split_words(text), reading.language)
    return "".join(group.digits for group in reading.language.digit_groups(heard.keys, heard.breaks))
