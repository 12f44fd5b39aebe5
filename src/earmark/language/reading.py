"""A message's words with their breaks, searchable by a language's patterns."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from earmark.language.base import Language
from earmark.language.punctuation import Break, written_breaks
from earmark.language.words import key
from earmark.records import Word

_LINE_MARKS = {Break.NONE: "", Break.CLAUSE: ",", Break.SENTENCE: ".", Break.QUESTION: "."}


@dataclass(frozen=True)
class Reading:
    language: Language
    words: Sequence[Word]
    breaks: Sequence[Break]
    origins: Sequence[int]  # each word's place in the transcript

    @classmethod
    def of(cls, words: Sequence[Word], language: Language) -> "Reading":
        return cls(language, words, written_breaks(words), range(len(words)))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def keys(self) -> list[str]:
        return [key(word.text) for word in self.words]

    @cached_property
    def _line(self) -> tuple[str, list[int]]:
        space = self.language.space
        parts = [
            text + space + (_LINE_MARKS[kind] + space if kind else "")
            for text, kind in zip(self.keys, self.breaks, strict=True)
        ]
        return "".join(parts), list(accumulate(map(len, parts), initial=0))

    def find(self, pattern: str, within: range | None = None) -> Iterator[range]:
        """The words that each match touches."""
        line, starts = self._line
        within = range(len(self)) if within is None else within
        for found in self.language.compile(pattern).finditer(line, starts[within.start], starts[within.stop]):
            start, stop = found.span("it" if found.groupdict().get("it") else 0)
            first = bisect_right(starts, start) - 1
            if start >= starts[first] + len(self.keys[first]):  # it begins with the mark after that word
                first += 1
            if words := range(first, bisect_left(starts, stop)):
                yield words

    def has(self, pattern: str, within: range) -> bool:
        return next(self.find(pattern, within), None) is not None

    def opens_with(self, pattern: str, at: int) -> bool:
        line, starts = self._line
        return self.language.compile(pattern).match(line, starts[at]) is not None

    def is_followed_by(self, pattern: str, words: range) -> bool:
        """Unlike `opens_with`, the pattern starts at the break after `words`."""
        line, starts = self._line
        end = starts[words[-1]] + len(self.keys[words[-1]]) + len(self.language.space)
        return self.language.compile(pattern).match(line, end) is not None

    def gap_is(self, pattern: str, before: range, after: range) -> bool:
        """Whether `pattern` matches all that stands between two stretches, breaks included."""
        line, starts = self._line
        gap = line[starts[before[-1]] + len(self.keys[before[-1]]) : starts[after.start]]
        return self.language.compile(pattern).fullmatch(gap.strip()) is not None

    def is_content(self, at: int) -> bool:
        return self.keys[at] not in self.language.function_words

    @cached_property
    def clauses(self) -> list[range]:
        """The clause that holds each word."""
        openers = {found.start for found in self.find(self.language.new_clause)}
        return self._stretches([kind >= Break.CLAUSE or n + 1 in openers for n, kind in enumerate(self.breaks)])

    @cached_property
    def sentences(self) -> list[range]:
        """The sentence that holds each word."""
        return self._stretches([kind >= Break.SENTENCE for kind in self.breaks])

    def _stretches(self, ends: Sequence[bool]) -> list[range]:
        stretches: list[range] = []
        for n, ending in enumerate(ends, 1):
            if ending or n == len(ends):
                stretch = range(len(stretches), n)
                stretches += [stretch] * len(stretch)
        return stretches

    def without(self, dropped: Collection[int]) -> "Reading":
        """The other words, read as if those had never been said."""
        kept = [n for n in range(len(self)) if n not in dropped]
        breaks = []
        for n, following in zip(kept, [*kept[1:], len(self)], strict=False):
            kind = self.breaks[n]
            if following > n + 1 and kind < Break.SENTENCE:
                last = self.breaks[following - 1]
                if last >= Break.SENTENCE and (kind or following == len(self)):
                    kind = last
                elif not self.is_content(n) or self.has(self.language.negation, range(n, n + 1)):
                    kind = Break.NONE  # "do not, um, come": the commas belonged to the filler
            breaks.append(kind)
        return Reading(self.language, [self.words[n] for n in kept], breaks, [self.origins[n] for n in kept])
