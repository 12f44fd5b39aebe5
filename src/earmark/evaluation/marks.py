"""Text with its important words in square brackets: `[who: Dana] [from] [org: Brightside]`."""

import re
from collections import Counter
from dataclasses import dataclass

from earmark.errors import InputError
from earmark.language.words import placed_words
from earmark.models.tagger import LABELS
from earmark.records import Word

_MARK = re.compile(r"\[(?:([a-z]+): ?)?([^\[\]]+)\]")


@dataclass(frozen=True, slots=True)
class MarkedText:
    words: tuple[Word, ...]
    labels: tuple[str, ...]
    marks: tuple[int | None, ...]  # which pair of brackets holds each word


def parse_marks(marked: str) -> MarkedText:
    text, labels, end = "", {}, 0
    owners: list[int | None] = []
    for n, mark in enumerate(_MARK.finditer(marked)):
        labels[n] = mark[1] or "detail"
        if labels[n] not in LABELS:
            raise InputError(f"unknown mark {labels[n]!r}")
        text += marked[end : mark.start()] + mark[2]
        owners += [None] * (mark.start() - end) + [n] * len(mark[2])
        end = mark.end()
    text += marked[end:]
    owners += [None] * (len(marked) - end)
    if re.search(r"[\[\]]", text):
        raise InputError("a square bracket is nested or not closed")
    placed = placed_words(text)
    # Chinese is segmented as it will be when summarising, so a word can straddle a bracket.
    marks = tuple(
        max(Counter(owners[where.start : where.stop]).items(), key=lambda item: (item[1], item[0] is not None))[0]
        for _, where in placed
    )
    return MarkedText(
        tuple(word for word, _ in placed), tuple("drop" if n is None else labels[n] for n in marks), marks
    )
