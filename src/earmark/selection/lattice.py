"""Prices every way in which one kept item can follow another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.language.punctuation import Break
from earmark.language.reading import Reading
from earmark.methods.scores import NO_WORD, Scores, SequenceScores
from earmark.records import Reals
from earmark.selection.budget import Budget, TextBudget
from earmark.selection.phrasing import Item, Phrasing
from earmark.selection.search import Lattice

# How many items back a join is priced exactly. Scores for word after word need to see further.
_REACH, _SEQUENCE_REACH, _WHOLE_SENTENCE = 8, 24, 64


def build_lattice(reading: Reading, phrasing: Phrasing, scores: Scores, worth: Reals, budget: Budget) -> Lattice:
    items = phrasing.items
    reach = _REACH if not scores.sequence else len(items) if len(items) <= _WHOLE_SENTENCE else _SEQUENCE_REACH
    parting = -scores.cut_losses[[item.words[-1] for item in items]].astype(float)
    opening = np.concatenate([[0], parting[:-1]])
    parting[-1] = 0
    if scores.opening_losses is not None:
        opening -= scores.opening_losses[[item.words.start for item in items]]
    gains = np.repeat((worth + opening)[:, None], reach + 2, axis=1)
    gains[:, 0] = worth
    for slot in range(1, min(reach, len(items) - 1)):
        gains[slot + 1 :, slot] += parting[: -slot - 1]
    costs = np.zeros(gains.shape, np.int64)
    if not isinstance(budget, TextBudget):
        costs += [[sum(reading.language.size(reading.words[n].text) for n in item.words)] for item in items]
        return Lattice(gains, costs, parting)
    costs += [[budget.measure(budget.spell(item.text))] for item in items]
    for later in range(len(items)):
        for slot in range(min(later, reach)):
            costs[later, slot] += len(phrasing.between(later - slot - 1, later))
    costs[:, reach] += len(reading.language.marks[Break.SENTENCE])
    return Lattice(gains, costs, parting)


def with_sequence_scores(lattice: Lattice, items: Sequence[Item], score: SequenceScores) -> Lattice:
    """Each word is scored after the two kept before it, whether those are in its own item or in earlier ones."""
    firsts = np.array([item.words.start for item in items])
    lasts = np.array([*(item.words[-1] for item in items), NO_WORD])
    is_long = np.append(lasts[:-1] > firsts, False)
    # earlier[item, slot] is the item in that slot, or the spare last row.
    earlier = np.arange(len(items) + 1)[:, None] - np.arange(1, lattice.reach + 3)
    earlier[earlier < 0] = earlier[:, lattice.reach :] = earlier[-1] = len(items)
    previous = earlier[:-1]
    one_back = lasts[previous]
    two_back = np.where(is_long[previous][..., None], one_back[..., None] - 1, lasts[earlier[previous]])
    triples = score(two_back, one_back[..., None], firsts[:, None, None])
    gains, long = lattice.gains.copy(), np.flatnonzero(is_long)
    gains[long] += score(one_back[long], firsts[long, None], firsts[long, None] + 1)
    for n in long.tolist():
        inner = np.array(items[n].words[2:], np.int64)
        gains[n] += score(inner - 2, inner - 1, inner).sum()
    return replace(lattice, gains=gains, triples=triples)
