"""Arithmetic on words as stretches of time, or of text."""

from collections.abc import Sequence

import numpy as np

from earmark.language.words import key
from earmark.records import Reals


def letters(text: str) -> str:
    """What counts when two words are compared."""
    return key("".join(filter(str.isalnum, text)))


def letter_spans(texts: Sequence[str], least: int = 0) -> Reals:
    """(word, 2): where each word's letters start and stop, for texts that have no times."""
    sizes = np.array([max(least, sum(map(str.isalnum, text))) for text in texts], float)
    return np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()])


def covered(spans: Reals, by: Reals) -> Reals:
    """The share of each of `spans` that lies inside any of `by`, which are in order and do not overlap."""
    if not len(by):
        return np.zeros(len(spans))
    lengths = by[:, 1] - by[:, 0]
    so_far = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()])
    inside = np.interp(spans, by.ravel(), so_far.ravel())
    shares: Reals = (inside[:, 1] - inside[:, 0]) / np.maximum(spans[:, 1] - spans[:, 0], 1e-9)
    return shares
