"""Everything that differs between languages, as data."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from earmark.language.punctuation import Break

NOTHING = "(?!)"


@dataclass(frozen=True, slots=True)
class DigitGroup:
    """Digits said in one go, such as "double four" or "555-0143"."""

    words: range
    digits: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """Patterns are matched against a `Reading`'s line: lower case, Simplified, with `,` and `.` for all breaks.

    Where a pattern has a group named `it`, only that part counts as found.
    """

    code: str | None
    space: str = " "
    marks: Mapping[Break, str] = field(
        default_factory=lambda: {Break.CLAUSE: ", ", Break.SENTENCE: ". ", Break.QUESTION: "? "}
    )
    function_words: frozenset[str] = frozenset()
    digit_groups: Callable[[Sequence[str], Sequence[Break]], list[DigitGroup]]
    is_phone_number: Callable[[str], bool]
    """Whether digits have the shape of a number that speakers of this language dial."""

    digit_spellings: Sequence[Sequence[str]] = ()
    """Ways to write digits out, each a list of words with their spacing, for hearing a number again."""
    number_word: str = r"\d"
    beside_a_zero: str = NOTHING
    """Words after which a guessed break would turn the "oh" of a number into an exclamation."""
    filler: str = NOTHING
    leans_forward: str = NOTHING
    """Words that a phrase cannot end on."""
    leans_back: str = NOTHING
    """Words that a phrase should not start with."""
    courtesy: str = NOTHING
    """Greetings and goodbyes, which are not worth spare room."""
    bound: str = NOTHING
    """Words that mean something else, or nothing, apart."""
    title: str = NOTHING
    relative: str = NOTHING
    """Names one person by another ("son of", 的儿子), who must not be left standing in the first one's place."""
    negation: str = NOTHING
    denies_subject: str = NOTHING
    """The negations that deny a verb, and so bear on its subject too."""
    hedge: str = NOTHING
    """Like a negation, it changes what follows it: a doubt, or a claim that is someone else's."""
    own_plan: str = NOTHING
    """Says that the speaker will do it. Without this, the verb after it would read as an order."""
    new_clause: str = NOTHING
    """Opens a clause even where no comma says so."""
    turn: str = NOTHING
    """Brings in another subject or speaker inside a clause."""
    alternative: str = NOTHING
    condition: str = NOTHING
    afterthought: str = NOTHING
    """The conditions that tend to follow what they govern."""
    points_back: str = NOTHING
    """Before a condition, it hangs that on what was just said: "that's if"."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Days, dates and numbers by kind; an earlier kind wins an overlap."""
    limit: str = NOTHING
    """Just before a value, it changes the value: "before", "up to"."""
    change: str = NOTHING
    """What stands between an old value and a new one: "to"."""
    correction: str = NOTHING
    """The whole gap between a slip and its repair."""
    retraction: str = NOTHING
    """Straight after a value, with the break before it: takes the value back, though the repair may come later."""
    recantation: str = NOTHING
    """So plain a retraction that it takes back the last phrase, whatever that was."""
    predicate: str = NOTHING
    """After a value, it shows that the value opens a new statement and repairs nothing."""
    introduction: str = NOTHING
    """Comes just before the caller's name."""
    ring: str = NOTHING
    not_to_ring: str = NOTHING
    ring_instead: str = NOTHING
    """After `not_to_ring`, it shows that the number is one to ring after all."""
    again: str = NOTHING
    """Announces that a number is being repeated."""
    extension: str = NOTHING

    @cached_property
    def _compiled(self) -> dict[str, re.Pattern[str]]:
        return {}

    def compile(self, pattern: str) -> re.Pattern[str]:
        """In a spaced language, a pattern matches whole words only."""
        if pattern not in self._compiled:
            self._compiled[pattern] = re.compile(f"(?<![^ ])(?:{pattern})(?![^ ])" if self.space else pattern)
        return self._compiled[pattern]

    def size(self, text: str) -> int:
        """What a word counts for in a ratio: one, or its characters where words are not spaced."""
        return 1 if self.space else len(text)
