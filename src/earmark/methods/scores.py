"""What a method is asked, and what it makes of a message."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from earmark.language.punctuation import Break
from earmark.language.reading import Reading
from earmark.records import Contours, Reals
from earmark.settings import Settings

NO_WORD = -1
Places = NDArray[np.int64]
SequenceScores = Callable[[Places, Places, Places], Reals]
"""The gain of keeping the third word straight after the first two. The arrays broadcast, and may hold NO_WORD."""


@dataclass(frozen=True)
class Request:
    settings: Settings = field(default_factory=Settings)
    room: float = 1.0  # roughly, the share of the message that the budget holds
    contours: Contours | None = None

    @property
    def by_ratio(self) -> bool:
        """A ratio asks for a shorter version of the text, not for its facts."""
        return self.settings.ratio is not None


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Arrays have one entry a word. What a method cannot tell is None."""

    importance: Reals  # from 0 to 1, for people to read
    evidence: Mapping[str, Reals] = field(default_factory=dict)

    gains: Reals  # of keeping the word, for the search
    cut_losses: Reals  # of keeping only one of the word and the next
    opening_losses: Reals | None = None  # of keeping the word without the one before, besides
    sequence: SequenceScores | None = None
    size_limit: int | None = None  # under a ratio, no more than this is worth keeping
    fills_budget: bool = True
    keeps_callback: bool = True

    breaks: Sequence[Break] | None = None  # with those that the text left out
    names: Sequence[range] = ()
    caller: range | None = None
    callback_chances: Reals | None = None
    category: str | None = None
    urgent: bool | None = None


class Method(Protocol):
    needs_prosody: bool

    def score(self, reading: Reading, request: Request) -> Scores: ...
