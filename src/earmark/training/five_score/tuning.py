"""Chooses equation 1's weights on held-out sentences."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from earmark.evaluation import at_reference_length
from earmark.evaluation.agreement import compare
from earmark.evaluation.corpus import Labelled
from earmark.methods.five_score import FiveScore
from earmark.methods.five_score.tables import PAPER_WEIGHTS, Tables
from earmark.pipeline.summarizing import summary_of
from earmark.settings import Settings

_FACTORS = (0.1, 0.4, 2.5)
_ROUNDS = 2
_WORTH_CHANGING = 0.002

log = logging.getLogger(__name__)


def tuned_weights(tables: Tables, corpus: Sequence[Labelled]) -> dict[str, float]:
    """From the paper's weights, one at a time, for character accuracy. A and C are tuned on audio alone."""
    method, settings = FiveScore(), Settings(method="five-score")

    def accuracy(weights: Mapping[str, float], items: Sequence[Labelled]) -> float:
        trial = replace(tables, weights=weights)
        method.tables = lambda _: trial
        return fmean(
            compare(
                item, summary_of(item.message, method, replace(settings, ratio=at_reference_length(item)), None, None)
            ).character_accuracy
            for item in items
        )

    weights, heard = dict(PAPER_WEIGHTS), [item for item in corpus if item.message.contours]
    for name in "LBAC" * _ROUNDS:  # only the ratios matter, so R stays as it is
        if items := heard if name in "AC" else corpus:
            trials = {factor: accuracy(weights | {name: weights[name] * factor}, items) for factor in (1, *_FACTORS)}
            best = max(trials, key=lambda factor: trials[factor] + _WORTH_CHANGING * (factor == 1))
            weights[name] *= best
            log.info("%s weighs %.3f: character accuracy %.3f on %d", name, weights[name], trials[best], len(items))
    return {name: round(weight / sum(weights.values()), 4) for name, weight in weights.items()}
