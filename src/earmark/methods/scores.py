"""What a method makes of a message."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from earmark.language.punctuation import Break
from earmark.language.reading import Reading
from earmark.records import Reals


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One entry a word. What a method cannot tell is None."""

    importance: Reals  # from 0 to 1, for people to read
    gains: Reals  # of keeping the word, for the search
    cut_losses: Reals  # of keeping only one of the word and the next
    opening_losses: Reals | None = None  # of keeping the word without the one before, besides
    breaks: Sequence[Break] | None = None  # with those that the text left out
    names: Sequence[range] = ()
    caller: range | None = None
    callback_chances: Reals | None = None
    category: str | None = None
    urgent: bool | None = None
    keeps_callback: bool = True


class Method(Protocol):
    def score(self, reading: Reading, *, by_ratio: bool) -> Scores:
        """`by_ratio` asks for a shorter version of the text, not for its facts."""
        ...
