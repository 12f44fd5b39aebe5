"""How much a summary may hold."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TextBudget:
    """At most `limit`, counted on the finished text."""

    limit: int
    measure: Callable[[str], int] = len
    spell: Callable[[str], str] = str


@dataclass(frozen=True, slots=True)
class WordBudget:
    """As near `limit` words (characters, for Chinese) as can be, without passing it."""

    limit: int


Budget = TextBudget | WordBudget
