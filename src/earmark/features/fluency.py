"""Takes out what the speaker did not mean to say: fillers, stutters, and slips that were put right."""

from collections.abc import Iterator
from itertools import pairwise

from earmark.features.phones import find_phone_numbers
from earmark.features.spans import Value, find_names, find_values, opens_a_statement
from earmark.language import mentions_number
from earmark.language.punctuation import Break
from earmark.language.reading import Reading

_LONGEST_RESTART = 4
_RIGHTLY_DOUBLED = {"had", "that", "is", "in", "on", "her", "you", "it", "的", "了", "是", "要", "会", "对", "过"}


def fluent(reading: Reading) -> Reading:
    """A message of nothing but fillers is left as it is."""
    for find in (_fillers, _stutters, _slips):
        dropped = set(find(reading))
        if 0 < len(dropped) < len(reading):
            reading = reading.without(dropped)
    return reading


def _fillers(reading: Reading) -> Iterator[int]:
    for found in reading.find(reading.language.filler):
        # "ER" and "UM" are places, and 额 is a filler only as a word by itself.
        if not any(reading.words[n].text in ("ER", "UM", "UH") for n in found) or reading.words[-1].text.isupper():
            yield from found


def _stutters(reading: Reading) -> Iterator[int]:
    """The first go at "I, I" or "can you can you". Digits, letters and names do come twice."""
    keys = reading.keys
    for start in range(len(keys)):
        for length in range(1, _LONGEST_RESTART + 1):
            first, stop = range(start, start + length), start + length
            if keys[start:stop] != keys[stop : stop + length] or max(reading.breaks[start:stop]) >= Break.SENTENCE:
                continue
            if length == 1 and (reading.is_content(start) or keys[start] in _RIGHTLY_DOUBLED or keys[start] == "a"):
                continue
            if not any(mentions_number(keys[n]) or (len(keys[n]) == 1 and reading.is_content(n)) for n in first):
                yield from first


def _slips(reading: Reading) -> Iterator[int]:
    """Of "Tuesday, sorry, Wednesday", all but the last word. Slips in phone numbers have their own grammar."""
    language = reading.language
    dialled = {n for number in find_phone_numbers(reading) for n in number.words}
    values = [*find_values(reading), *(Value(name, "name") for name in find_names(reading))]
    values = sorted((value for value in values if dialled.isdisjoint(value.words)), key=lambda value: value.words.start)
    for n, (last, repair) in enumerate(pairwise(values)):
        gap = range(last.words.stop, repair.words.start)
        if not gap or not reading.gap_is(language.correction, last.words, repair.words):
            continue
        if opens_a_statement(reading, repair):
            continue
        if repair.kind == "name" and reading.breaks[last.words[-1]] >= Break.SENTENCE:
            continue  # "This is Omar. Sorry, Sam, ..."
        if last.kind == repair.kind:
            if [reading.keys[k] for k in last.words] != [reading.keys[k] for k in repair.words]:
                yield from range(last.words.start, repair.words.start)
        elif n and values[n - 1].kind == repair.kind and last.words.start - values[n - 1].words.stop <= 1:
            yield from values[n - 1].words  # "Tuesday at 3, sorry, Wednesday": the time still holds
            yield from gap
