"""Stretches of words that stand for one thing: values and names."""

import re
from dataclasses import dataclass

from earmark.language.reading import Reading

_LONGEST_NAME = 4
_NEVER_A_NAME = re.compile("hi|hey|hello|hiya|dear|thanks|thank|bye|sorry|yes|no|not|if|call|ring|tell|ask|morning")


@dataclass(frozen=True, slots=True)
class Value:
    words: range
    kind: str


def find_values(reading: Reading) -> list[Value]:
    """Days, dates, times, sums and other numbers, in order."""
    values: list[Value] = []
    taken: set[int] = set()
    for kind, pattern in reading.language.values.items():
        for words in reading.find(pattern):
            # The 一 of 一起 is no number.
            inside_a_word = len(words) == 1 and not reading.language.compile(pattern).fullmatch(reading.keys[words[0]])
            if taken.isdisjoint(words) and (reading.language.space or not inside_a_word):
                values.append(Value(words, kind))
                taken.update(words)
    return sorted(values, key=lambda value: value.words.start)


def opens_a_statement(reading: Reading, value: Value) -> bool:
    """In "I can't do Tuesday, sorry, Wednesday is better", Wednesday repairs nothing."""
    return not reading.breaks[value.words[-1]] and reading.opens_with(reading.language.predicate, value.words.stop)


def find_names(reading: Reading) -> list[range]:
    """What capitals and titles show to be a name. Lower-case text and Chinese show none."""
    dated = {n for value in find_values(reading) for n in value.words}
    titles = {n for title in reading.find(reading.language.title) for n in title}
    cased = any(word.text.islower() for word in reading.words)

    def is_part(n: int) -> bool:
        looks_like = n in titles or n - 1 in titles or (cased and reading.words[n].text[0].isupper())
        return looks_like and reading.is_content(n) and n not in dated and not _NEVER_A_NAME.fullmatch(reading.keys[n])

    names: list[range] = []
    for n in filter(is_part, range(len(reading))):
        if names and names[-1].stop == n and not reading.breaks[n - 1] and len(names[-1]) < _LONGEST_NAME:
            names[-1] = range(names[-1].start, n + 1)
        else:
            names.append(range(n, n + 1))
    return [name for name in names if len(name) > 1 or reading.sentences[name.start].start != name.start]
