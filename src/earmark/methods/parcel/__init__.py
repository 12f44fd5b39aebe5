"""Koumpis, Renals and Niranjan (2001): each word is kept or dropped on its own, at a chosen point on an ROC hull."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np

from earmark.features.columns import FEATURE_NAMES, TAGGER_FEATURE, Columns, word_columns
from earmark.language.reading import Reading
from earmark.methods.parcel.hull import Hull, switch
from earmark.methods.parcel.model import ParcelModel
from earmark.methods.scores import Request, Scores
from earmark.methods.tagger import Tagger
from earmark.models.sessions import ASSETS
from earmark.records import Reals
from earmark.settings import Settings

_REJECTED = -0.05  # a guard may still bring such a word in


def as_matrix(columns: Columns) -> Reals:
    """Column `n` is feature `n`."""
    matrix = np.full((len(columns[2]), max(FEATURE_NAMES) + 1), np.nan)
    matrix[:, list(columns)] = np.column_stack(list(columns.values()))
    return matrix


def tagger_column(tagger: Tagger, reading: Reading) -> Columns:
    return {TAGGER_FEATURE: tagger.score(reading, Request()).importance}


class ParcelMethod:
    needs_prosody = True

    def __init__(self, weights: Path | None = None) -> None:
        folder = weights or ASSETS / "parcel"
        self._model = cache(lambda language: ParcelModel.load(folder, language))

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger()

    def score(self, reading: Reading, request: Request) -> Scores:
        model = self._model(reading.language.code)
        columns = word_columns(reading, model.collection)
        if any(TAGGER_FEATURE in entry.features for entry in model.entries):
            columns |= tagger_column(self._tagger, reading)
        hull = model.hull_for(columns, request.settings.preset)
        acceptances = hull.acceptances(as_matrix(columns))
        ranking, chosen = hull.ranking(acceptances), _chosen_place(hull, request.settings)
        accepted = switch(acceptances, hull.at_share_kept(request.room) if chosen is None else chosen)
        # The search then drops the lowest-ranked of the accepted words until the rest fit.
        return Scores(
            importance=ranking,
            gains=np.where(accepted, 0.01 + ranking**4, _REJECTED * (2 - ranking)),
            cut_losses=np.zeros(len(reading)),
            evidence={f"f{n} {FEATURE_NAMES[n]}": column for n, column in columns.items()},
            fills_budget=chosen is None,
        )


def _chosen_place(hull: Hull, settings: Settings) -> float | None:
    if settings.false_positive_rate is not None:
        return hull.at_false_positive_rate(settings.false_positive_rate)
    return None if settings.miss_cost is None else hull.at_miss_cost(settings.miss_cost)
