"""How close a shortened sentence is to those that people made by deleting words. Punctuation does not count."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from statistics import fmean

from jellyfish import levenshtein_distance

from earmark.records import Word


@dataclass(frozen=True, slots=True)
class Agreement:
    """Means over the labellers."""

    word_f1: float
    character_accuracy: float
    kept: int
    size: int


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def compare(tokens: Sequence[str], masks: Sequence[Sequence[int]], words: Sequence[Word], language: str) -> Agreement:
    """`words` may be cut differently from `tokens`, so a token counts as kept when most of its letters are."""
    flags = [bool(word.kept) for word in words for _ in _letters(word.text)]
    letters = [_letters(token) for token in tokens]
    stops = accumulate(map(len, letters))
    ours = [2 * sum(flags[stop - len(own) : stop]) > len(own) for own, stop in zip(letters, stops, strict=True)]
    text = "".join(compress("".join(letters), flags))
    f1s, accuracies = [], []
    for mask in masks:
        theirs = [bool(flag and own) for flag, own in zip(mask, letters, strict=True)]
        f1s.append(2 * sum(compress(ours, theirs)) / max(1, sum(ours) + sum(theirs)))
        reference = "".join(compress(letters, theirs))
        accuracies.append(1 - levenshtein_distance(reference, text) / max(1, len(reference)))
    kept, size = (len(text), len(flags)) if language == "zh" else (sum(ours), sum(map(bool, letters)))
    return Agreement(fmean(f1s), fmean(accuracies), kept, size)


def compression_measures(agreements: Sequence[Agreement]) -> dict[str, float | None]:
    return {
        "word_f1": fmean(agreement.word_f1 for agreement in agreements),
        "character_accuracy": fmean(agreement.character_accuracy for agreement in agreements),
        "share_kept": sum(agreement.kept for agreement in agreements) / sum(agreement.size for agreement in agreements),
    }
