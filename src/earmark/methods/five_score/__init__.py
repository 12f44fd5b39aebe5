"""Huang, Hsieh and Wu (2005): the word sequence with the best weighted sum of five scores (equation 1)."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from earmark.features.spans import find_values
from earmark.language.reading import Reading
from earmark.methods.five_score import equations
from earmark.methods.five_score.tables import PAPER_WEIGHTS, START, Ids, Tables
from earmark.methods.scores import NO_WORD, Places, Request, Scores
from earmark.models.sessions import ASSETS
from earmark.records import Reals
from earmark.settings import FIVE_SCORES
from earmark.speech.frames import Mask

_DISREGARDED = -10.0  # not minus infinity, since a guard may need the word
_KEYWORD_SIMILARITY, _LEAST_RATIO, _MOST_RATIO = 0.5, 0.2, 0.8
_REPEAT_REACH = 200  # words; about one news item, which is the paper's document
_SCALING_REACH = 4


class FiveScore:
    needs_prosody = True

    def __init__(self, weights: Path | None = None) -> None:
        self.tables: Callable[[str], Tables] = cache(partial(Tables.load, weights or ASSETS / "five_score"))

    def score(self, reading: Reading, request: Request) -> Scores:
        settings, tables = request.settings, self.tables(reading.language.code or "")
        chosen = PAPER_WEIGHTS if settings.preset else tables.weights
        # A score that tuning gave no weight must still work when it is asked for alone.
        weights = {name: max(chosen[name], 1e-3) * (name in (settings.scores or FIVE_SCORES)) for name in FIVE_SCORES}
        ids = tables.ids(reading.keys)
        candidates = _candidates(reading, tables.arrays["is_stop"][ids], settings.guards)
        similarity = equations.title_similarity(ids, tables)
        raw = {
            "A": equations.prosody(reading.words, request.contours) if request.contours else None,
            "C": equations.confidence(reading.words),
            "R": equations.significance(reading.keys, ids, similarity, tables),
        }
        own = {name: _scaler(values[candidates])(values) for name, values in raw.items() if values is not None}
        links = _Links(ids, np.flatnonzero(candidates), tables)
        # The paper counts words; here Chinese is budgeted in characters, and short words must not win for that alone.
        sizes = np.array([reading.language.size(word.text) for word in reading.words])

        def sequence(first: Places, second: Places, third: Places) -> Reals:
            linked = weights["L"] * links.trigram(first, second, third) + weights["B"] * links.dependency(second, third)
            gains: Reals = linked * sizes[third]
            return gains

        shown = own | links.after_the_candidates_before()
        limit = int(sizes[candidates].sum())
        if settings.ratio == "auto":
            keywords = sizes[candidates & (similarity >= _KEYWORD_SIMILARITY)].sum() / sizes.sum()
            limit = min(limit, round(np.clip(keywords, _LEAST_RATIO, _MOST_RATIO) * sizes.sum()))
        total = sum(weights[name] * values for name, values in shown.items()) / (
            sum(map(weights.__getitem__, shown)) or 1
        )
        gains = (1e-6 + sum(weights[name] * values for name, values in own.items())) * sizes
        return Scores(
            importance=np.where(candidates, total, 0),
            evidence={name: shown[name] for name in FIVE_SCORES if name in shown},
            gains=np.where(candidates, gains, _DISREGARDED),
            cut_losses=np.zeros(len(reading)),
            sequence=sequence,
            size_limit=max(1, limit),
        )


def _candidates(reading: Reading, is_stop: Mask, guarded: bool) -> Mask:
    """All but stop words and repeats. Under the guards, numbers, dates and negations are never either."""
    candidates, last_seen = ~is_stop, dict[str, int]()
    for n, key in enumerate(reading.keys):
        if n - last_seen.get(key, -_REPEAT_REACH) < _REPEAT_REACH:
            candidates[n] = False
        else:
            last_seen[key] = n
    if guarded:
        exempt = (*reading.find(reading.language.negation), *(value.words for value in find_values(reading)))
        candidates[[n for words in exempt for n in words]] = True
    return candidates if candidates.any() else ~candidates


def _scaler(sample: Reals) -> Callable[[Reals], Reals]:
    """Maps the range of `sample` to 0 to 1, and a constant to 0."""
    low, spread = sample.min(), np.ptp(sample)
    return lambda values: np.clip((values - low) / spread, 0, 1) if spread else np.zeros(values.shape)


class _Links:
    """L and B by the words' places, scaled to the range that they take between nearby candidates."""

    def __init__(self, ids: Ids, candidates: Places, tables: Tables) -> None:
        self._ids, self._candidates, self._tables = np.append(ids, START), candidates, tables
        steps = np.arange(1, _SCALING_REACH + 1)
        third = np.arange(len(candidates))[:, None, None]
        second, first = third - steps[:, None], third - steps[:, None] - steps
        first_id, second_id, third_id = (self._ids[self._place(rank)] for rank in (first, second, third))
        self._scale_trigram = _scaler(equations.trigram(first_id, second_id, third_id, tables))
        self._scale_dependency = _scaler(equations.dependency(second_id, third_id, tables))

    def _place(self, rank: Places) -> Places:
        return np.where(rank < 0, NO_WORD, self._candidates[np.maximum(rank, 0)])

    def trigram(self, *places: Places) -> Reals:
        first, second, third = (self._ids[place] for place in places)
        return self._scale_trigram(equations.trigram(first, second, third, self._tables))

    def dependency(self, earlier: Places, later: Places) -> Reals:
        return self._scale_dependency(equations.dependency(self._ids[earlier], self._ids[later], self._tables))

    def after_the_candidates_before(self) -> dict[str, Reals]:
        """For display: each word's L and B if nothing more before it were dropped."""
        third = np.arange(len(self._ids) - 1)
        rank = np.searchsorted(self._candidates, third)
        first, second = self._place(rank - 2), self._place(rank - 1)
        return {"L": self.trigram(first, second, third), "B": self.dependency(second, third)}
