"""The items that the search chooses among, and the text that a choice of them makes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from earmark.features.spans import find_names
from earmark.language import mentions_number
from earmark.language.punctuation import Break
from earmark.language.reading import Reading
from earmark.language.script import has_han

_MOST_SKIPPED_SILENTLY = 3  # content words


@dataclass(frozen=True, slots=True)
class Item:
    """Words that are kept or dropped together."""

    words: range
    text: str


class Phrasing:
    def __init__(self, reading: Reading, whole: Sequence[range], numbers: Mapping[range, str]) -> None:
        """`numbers` gives the text of phone numbers."""
        self._reading, self._numbers = reading, {words.start: (words, text) for words, text in numbers.items()}
        self._number_ends = {words[-1] for words in numbers}
        glued = {n for words in (*whole, *numbers) for n in words[1:]}
        edges = [n for n in range(len(reading) + 1) if n not in glued]
        self.items = [Item(words := range(start, stop), self._text(words)) for start, stop in pairwise(edges)]
        # Dropping one of these may hand a predicate to another subject, so the cut has to show.
        language = reading.language
        turns = {n for words in (*reading.find(language.turn), *reading.find(language.negation)) for n in words}
        turns |= {name.start for name in find_names(reading) if name.start and reading.is_content(name.start - 1)}
        weights = (_MOST_SKIPPED_SILENTLY + 1 if n in turns else reading.is_content(n) for n in range(len(reading)))
        self._skipped = list(accumulate(weights, initial=0))
        self._numeric = [mentions_number(text) for text in reading.keys]

    def _text(self, words: range) -> str:
        text, at = "", words.start
        while at < words.stop:
            part, spelling = self._numbers.get(at, (range(at, at + 1), self._reading.words[at].text))
            text += spelling + (
                self._mark(part[-1], part.stop, self._reading.breaks[part[-1]]) if part.stop < words.stop else ""
            )
            at = part.stop
        return text

    def between(self, earlier: int, later: int) -> str:
        """What stands between two items when nothing else is kept between them."""
        reading, last, first = self._reading, self.items[earlier].words[-1], self.items[later].words.start
        if first == last + 1:
            kind = reading.breaks[last]
        elif reading.sentences[last] != reading.sentences[first]:
            kind = max(Break.SENTENCE, reading.breaks[reading.sentences[last][-1]])
        elif (
            reading.clauses[last] != reading.clauses[first]
            or self._skipped[first] - self._skipped[last + 1] > _MOST_SKIPPED_SILENTLY
            or (self._numeric[last] and self._numeric[first])
        ):
            kind = Break.CLAUSE
        else:
            kind = Break.NONE
        return self._mark(last, first, kind)

    def _mark(self, last: int, first: int, kind: Break) -> str:
        reading = self._reading
        before, after = reading.words[last], reading.words[first]
        if last in self._number_ends and self._is_doubted(last):
            return " "
        if kind is Break.QUESTION and self._numeric[last] and last in self._number_ends:
            kind = Break.SENTENCE  # a question mark after a number says that it is in doubt
        if kind:
            return " " if kind is Break.SENTENCE and before.text.endswith(".") else reading.language.marks[kind]
        if reading.origins[first] == reading.origins[last] + 1 and re.fullmatch(r"[-/·~]?", before.after):
            return before.after
        return "" if has_han(before.text[-1] + after.text[0]) and not reading.language.space else " "

    def _is_doubted(self, last: int) -> bool:
        return any(words[-1] == last and text.endswith("?") for words, text in self._numbers.values())

    def render(self, kept: Sequence[int]) -> str:
        text, opens_sentence = "", True
        for item, following in zip(kept, [*kept[1:], None], strict=False):
            said = self.items[item].text
            capital = said[0].upper()
            text += (
                capital + said[1:]
                if opens_sentence and capital.isascii() and said[0].isascii() and said.split()[0].islower()
                else said
            )
            if following is not None:
                text += (mark := self.between(item, following))
                opens_sentence = mark in (". ", "? ")
        return text

    def closing_mark(self, item: int) -> str:
        """A question stays one. A full stop at the end would only cost a character."""
        last = self.items[item].words[-1]
        asks = self._reading.breaks[self._reading.sentences[last][-1]] is Break.QUESTION
        return self._reading.language.marks[Break.QUESTION].strip() if asks and last not in self._number_ends else ""
