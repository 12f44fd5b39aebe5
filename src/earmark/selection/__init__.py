"""Chooses the words that fit the budget, for every method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark.language.punctuation import Break
from earmark.language.reading import Reading
from earmark.methods.scores import Scores
from earmark.records import Reals
from earmark.selection.budget import Budget, TextBudget
from earmark.selection.guards import Guards, Link
from earmark.selection.long_texts import search_any_length
from earmark.selection.phrasing import Phrasing
from earmark.selection.search import Lattice, Rules

_REACH = 8


@dataclass(frozen=True, slots=True)
class Numbers:
    """The phone numbers of a message, by their words."""

    texts: Mapping[range, str] = field(default_factory=dict)
    wanted: Sequence[range] = ()
    unwanted: Sequence[range] = ()


@dataclass(frozen=True, slots=True)
class Selection:
    text: str
    kept: frozenset[int]  # words of the reading
    gain: float


def select(reading: Reading, scores: Scores, guards: Guards, numbers: Numbers, budget: Budget) -> Selection:
    phrasing = Phrasing(reading, guards.whole, numbers.texts)
    items = phrasing.items
    worth = np.add.reduceat(scores.gains.astype(float), [item.words.start for item in items])
    lattice = _lattice(reading, phrasing, scores, worth, budget)
    by_text = isinstance(budget, TextBudget)
    rules = _rules(phrasing, guards, numbers, by_text)
    kept = list(range(len(items)))
    if lattice.cost(kept) > budget.limit:
        starts = {n for n, item in enumerate(items) if reading.sentences[item.words.start].start == item.words.start}
        kept = search_any_length(lattice, rules, budget.limit, worth, starts, fill=not by_text)
    text = phrasing.render(kept)
    closed = text + (phrasing.closing_mark(kept[-1]) if kept else "")
    if isinstance(budget, TextBudget):
        text = budget.spell(closed if budget.measure(budget.spell(closed)) <= budget.limit else text)
    else:
        text = closed
    return Selection(text, frozenset(n for item in kept for n in items[item].words), float(worth[kept].sum()))


def _lattice(reading: Reading, phrasing: Phrasing, scores: Scores, worth: Reals, budget: Budget) -> Lattice:
    items = phrasing.items
    parting = -scores.cut_losses[[item.words[-1] for item in items]].astype(float)
    opening = np.concatenate([[0], parting[:-1]])
    parting[-1] = 0
    if scores.opening_losses is not None:
        opening -= scores.opening_losses[[item.words.start for item in items]]
    gains = np.repeat((worth + opening)[:, None], _REACH + 2, axis=1)
    gains[:, 0] = worth
    for slot in range(1, min(_REACH, len(items) - 1)):
        gains[slot + 1 :, slot] += parting[: -slot - 1]
    costs = np.zeros(gains.shape, np.int64)
    if not isinstance(budget, TextBudget):
        costs += [[sum(reading.language.size(reading.words[n].text) for n in item.words)] for item in items]
        return Lattice(gains, costs, parting)
    costs += [[budget.measure(budget.spell(item.text))] for item in items]
    for later in range(len(items)):
        for slot in range(min(later, _REACH)):
            costs[later, slot] += len(phrasing.between(later - slot - 1, later))
    costs[:, _REACH] += len(reading.language.marks[Break.SENTENCE])
    return Lattice(gains, costs, parting)


def _rules(phrasing: Phrasing, guards: Guards, numbers: Numbers, by_text: bool) -> Rules:
    item_of = [n for n, item in enumerate(phrasing.items) for _ in item.words]

    def links(pairs: Sequence[Link]) -> list[Link]:
        return sorted({(item_of[a], item_of[b]) for a, b in pairs if item_of[a] != item_of[b]})

    wanted = frozenset(item_of[words.start] for words in numbers.wanted)
    return Rules(
        # The number to ring is the number to ring, whatever "if" or "not" came before it.
        needs=[(item, need) for item, need in links(guards.needs) if item not in wanted],
        # A shortened text may name someone in every sentence; an SMS has no room to.
        exclusive=links(guards.repeats) if by_text else (),
        banned=frozenset(item_of[words.start] for words in (*numbers.unwanted, *guards.retracted)) - wanted,
        wanted=wanted,
    )
