"""What the pipeline asks of a speech recogniser."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from earmark.records import Recording, TimeSpan


@dataclass(frozen=True, slots=True)
class Piece:
    """A bit of recognised text, with its own spacing: a word, part of one, or punctuation (which has no span)."""

    text: str
    span: TimeSpan | None
    probability: float


@dataclass(frozen=True, slots=True)
class Hearing:
    language: str
    pieces: tuple[Piece, ...]


@dataclass(frozen=True, slots=True)
class Blank:
    """A stretch whose first and last words are known, and whose middle is to be heard again."""

    span: TimeSpan
    before: str
    after: str


class Recognizer(Protocol):
    def recognize(self, recording: Recording, speech: Sequence[TimeSpan], language: str | None) -> Hearing:
        """What is said during `speech`, which is never empty. With no `language`, it is detected."""
        ...

    def align(self, recording: Recording, speech: Sequence[TimeSpan], language: str, text: str) -> Hearing:
        """`text` itself, in pieces with their times. Only corpora with audio and untimed text need this."""
        ...

    def rehear(
        self, recording: Recording, language: str, blank: Blank, vocabularies: Sequence[Sequence[str]]
    ) -> Iterable[Mapping[str, float]]:
        """For each vocabulary, the likeliest ways to fill `blank` with its words alone, with their chances.

        A recogniser that cannot do this returns nothing, and a doubtful number then stays in doubt.
        """
        ...
