"""How close a summary is to what labellers kept. Punctuation does not count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.metrics import roc_auc_score

from earmark.evaluation.corpus import Labelled
from earmark.evaluation.overlap import covered, letters
from earmark.evaluation.slots import Slots, count_slots, slot_measures
from earmark.records import Reals, Summary
from earmark.speech.frames import Mask

_BY_SENTENCE = ("word_f1", "character_accuracy", "character_ins", "character_del", "character_sub")


@dataclass(frozen=True, slots=True)
class Agreement:
    """Means over the labellers."""

    shares: Reals  # _BY_SENTENCE
    slots: Reals
    sizes: tuple[int, int]  # kept, and all
    scores: Reals
    important: Mask

    @property
    def character_accuracy(self) -> float:
        return float(self.shares[_BY_SENTENCE.index("character_accuracy")])


def character_errors(reference: str, summary: str) -> tuple[float, float, float, float]:
    """Equation 10 of Huang, Hsieh and Wu (2005): accuracy, then insertions, deletions and substitutions."""
    edits = Counter(edit.tag for edit in Levenshtein.editops(reference, summary))
    inserted, deleted, substituted = (edits[tag] / max(1, len(reference)) for tag in ("insert", "delete", "replace"))
    return 1 - inserted - deleted - substituted, inserted, deleted, substituted


def compare(item: Labelled, summary: Summary) -> Agreement:
    kept = np.array([word.kept for word in summary.words], bool)
    texts = [word.text for word in summary.words]
    chosen = list(compress(texts, kept))
    # The summary's words may be cut or spelt otherwise, so a reference word is kept when most of it is.
    ours = covered(item.reference_spans, item.spans[kept]) > np.maximum(
        covered(item.reference_spans, item.spans) / 2, 0.25
    )
    shares, slots = [], []
    for mask in item.masks:
        theirs = list(compress(item.reference, mask))
        f1 = 2 * (ours & mask).sum() / max(1, ours.sum() + mask.sum())
        shares.append((f1, *character_errors(letters("".join(theirs)), letters("".join(chosen)))))
        slots.append(count_slots(chosen, item.spans[kept], theirs, item.reference_spans[mask]))
    sizes = np.array([len(letters(text)) if summary.language == "zh" else bool(letters(text)) for text in texts], int)
    scores = np.array([word.score for word in summary.words], float)
    return Agreement(
        np.mean(shares, axis=0), np.mean(slots, axis=0), (sizes[kept].sum(), sizes.sum()), scores, item.important
    )


def agreement_measures(agreements: Sequence[Agreement]) -> dict[str, float | None]:
    kept, size = np.sum([each.sizes for each in agreements], axis=0).tolist()
    important = np.concatenate([each.important for each in agreements])
    scores = np.concatenate([each.scores for each in agreements])
    return {
        "share_kept": kept / max(1, size),
        **dict(zip(_BY_SENTENCE, np.mean([each.shares for each in agreements], axis=0).tolist(), strict=True)),
        "roc_area": float(roc_auc_score(important, scores)) if 0 < important.sum() < len(important) else None,
        **slot_measures(Slots(*np.sum([each.slots for each in agreements], axis=0).tolist())),
    }
