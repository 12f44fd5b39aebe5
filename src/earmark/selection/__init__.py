"""Chooses the words that fit the budget, for every method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark.language.reading import Reading
from earmark.methods.scores import Scores
from earmark.selection.budget import Budget, TextBudget
from earmark.selection.guards import Guards, Link
from earmark.selection.lattice import build_lattice, with_sequence_scores
from earmark.selection.long_texts import search_any_length
from earmark.selection.phrasing import Phrasing
from earmark.selection.search import Rules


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
    lattice = build_lattice(reading, phrasing, scores, worth, budget)
    by_text = isinstance(budget, TextBudget)
    kept = list(range(len(items)))
    rules = _rules(phrasing, guards, numbers, by_text)
    if lattice.cost(kept) > budget.limit or rules.banned or not scores.fills_budget:
        if scores.sequence:
            lattice = with_sequence_scores(lattice, items, scores.sequence)
        starts = {n for n, item in enumerate(items) if reading.sentences[item.words.start].start == item.words.start}
        kept = search_any_length(lattice, rules, budget.limit, worth, starts, fill=scores.fills_budget and not by_text)
    text = phrasing.render(kept)
    closed = text + (phrasing.closing_mark(kept[-1]) if kept else "")
    if isinstance(budget, TextBudget):
        text = budget.spell(closed if budget.measure(budget.spell(closed)) <= budget.limit else text)
    else:
        text = closed
    return Selection(text, frozenset(n for item in kept for n in items[item].words), float(worth[kept].sum()))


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
