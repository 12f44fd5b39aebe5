"""Timed text as a file gives it, and the words that it holds."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from statistics import median

from earmark.language.script import has_han
from earmark.language.words import word_ranges
from earmark.records import Part, Seconds, TimeSpan, Word

LATEST: Seconds = 1e7
_PAUSE: Seconds = 0.45
_LONGEST_CHINESE_WORD = 4
# What recognisers write for a noise, a silence or a word that they do not know.
_NO_WORD = re.compile(r"\[[^\[\]\d]*\][.,]?|<[^<>]*>|\+\+\w+\+\+|!SIL|%[A-Za-z]+")


@dataclass(frozen=True, slots=True)
class Cue:
    """A phrase, a word or a piece of one, with its own spacing."""

    text: str
    span: TimeSpan | None = None
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Written:
    """One message of a transcript file."""

    cues: Sequence[Cue]
    part: Part | None = None
    language: str | None = None  # as the file states it
    in_pieces: bool = False  # whether a word may run across cues
    error: str | None = None  # where the file records a failure in place of words

    @property
    def text(self) -> str:
        return "".join(cue.text for cue in self.cues)


def is_noise(text: str) -> bool:
    return _NO_WORD.fullmatch(text.strip()) is not None


def spaced(cues: Iterable[Cue]) -> list[Cue]:
    """For cues that come with no spacing. Chinese words get none, as a space there stands for a pause."""
    said = [replace(cue, text=cue.text.strip()) for cue in cues if cue.text.strip() and not is_noise(cue.text)]
    are_words = bool(said) and median(len(cue.text) for cue in said) < _LONGEST_CHINESE_WORD

    def gap(earlier: Cue, later: Cue) -> str:
        paused = earlier.span and later.span and later.span.start - earlier.span.end >= _PAUSE
        runs_on = are_words and not paused and has_han(earlier.text[-1]) and has_han(later.text[0])
        return "" if runs_on or re.search("[，。？！；：、]", earlier.text[-1] + later.text[0]) else " "

    return [replace(cue, text=cue.text + gap(cue, following)) for cue, following in pairwise(said)] + said[-1:]


def words_in(written: Written, text: str) -> tuple[Word, ...]:
    """`text` is the message's own, in any script. A word that shares its cue gets no time of its own."""
    cues = written.cues
    edges = list(accumulate((len(cue.text) for cue in cues), initial=0))
    by_character = all(len(cue.text.strip()) == 1 for cue in cues if has_han(cue.text))
    ranges = word_ranges(text) if written.in_pieces or by_character else _ranges_by_cue(text, edges)
    places = _as_the_file_parts_them(ranges, cues, edges)
    owners = [range(bisect_right(edges, start) - 1, bisect_left(edges, stop)) for start, stop in places]
    sharing = Counter(n for own in owners for n in own)
    following = [start for start, _ in places[1:]] + [len(text)]
    words = []
    for (start, stop), next_start, own in zip(places, following, owners, strict=False):
        spans = [span for n in own if (span := cues[n].span)]
        span = TimeSpan(min(spans).start, max(end for _, end in spans)) if len(spans) == len(own) else None
        alone = all(sharing[n] == 1 for n in own)
        words.append(
            Word(
                text[start:stop],
                re.sub(r"\s+", " ", text[stop:next_start]),
                span if alone else None,
                min((chance for n in own if (chance := cues[n].confidence) is not None), default=None),
                cue=None if alone else span,
            )
        )
    return tuple(words)


def _ranges_by_cue(text: str, edges: Sequence[int]) -> Iterator[tuple[int, int]]:
    for first, last in pairwise(edges):
        yield from ((first + start, first + stop) for start, stop in word_ranges(text[first:last]))


def _as_the_file_parts_them(
    ranges: Iterable[tuple[int, int]], cues: Sequence[Cue], edges: Sequence[int]
) -> list[tuple[int, int]]:
    """What the file gives as one word stays one, even where we would have cut it in two."""
    single = [cue.span is not None and _is_one_word(cue.text.strip()) for cue in cues]
    places: list[tuple[int, int]] = []
    for start, stop in ranges:
        cue = bisect_right(edges, start) - 1
        if places and single[cue] and places[-1][1] > edges[cue]:
            start = places.pop()[0]
        places.append((start, stop))
    return places


def _is_one_word(text: str) -> bool:
    if has_han(text):
        return re.fullmatch(rf"\W*\w{{1,{_LONGEST_CHINESE_WORD}}}\W*", text) is not None
    return text.isascii() and len(text.split()) == 1 and len(text) <= 40
