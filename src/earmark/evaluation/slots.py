"""The time-aligned slot errors of Koumpis, Renals and Niranjan (2001), section 5.1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.evaluation.overlap import letters
from earmark.records import Reals


class Slots(NamedTuple):
    correct: float
    substituted: float
    deleted: float
    inserted: float


def count_slots(kept: Sequence[str], spans: Reals, reference: Sequence[str], reference_spans: Reals) -> Slots:
    """Two words share a slot when each overlaps more than half of the other. Spelling then decides if it is correct."""
    correct = substituted = 0
    for text, (start, end) in zip(kept, spans, strict=True):
        n = int(np.searchsorted(reference_spans[:, 1], (start + end) / 2))  # a match must hold this word's middle
        if n < len(reference):
            first, last = reference_spans[n]
            if min(end, last) - max(start, first) > max(end - start, last - first) / 2:
                same = letters(text) == letters(reference[n])
                correct, substituted = correct + same, substituted + (not same)
    matched = correct + substituted
    return Slots(correct, substituted, len(reference) - matched, len(kept) - matched)


def slot_measures(slots: Slots) -> dict[str, float]:
    """Shares of the reference's kept words, but for `ser_table`.

    The paper's Table 3 counts substitutions twice in its denominator, and its text charges half for a substitution
    or an insertion.
    """
    correct, substituted, deleted, inserted = slots
    reference = (correct + substituted + deleted) or 1
    return {
        "corr": correct / reference,
        "sub": substituted / reference,
        "del": deleted / reference,
        "ins": inserted / reference,
        "ser": (substituted + deleted + inserted) / reference,
        "ser_table": (substituted + deleted + inserted) / (reference + substituted),
        "ser_weighted": (deleted + (substituted + inserted) / 2) / reference,
    }
