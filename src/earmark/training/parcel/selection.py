"""Parcel (Scott, Niranjan and Prager, 1998): forward selection that keeps whatever extends the ROC hull."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from earmark.methods.parcel.classifiers import KINDS, Classifier
from earmark.methods.parcel.hull import EVERYTHING, NOTHING, Hull, Vertex, upper_hull
from earmark.records import Reals
from earmark.training.parcel.fitting import Labels, fit_classifier

Candidate = tuple[str, tuple[int, ...]]
"""A kind of classifier, and its features."""

TOLERANCE = 0.002
_FOLDS = 3
_MOST_SUBSETS_EXTENDED = 3


@dataclass(frozen=True, slots=True)
class Curve:
    rates: Reals  # (point, 2): false-positive and true-positive rate
    thresholds: Reals
    corners: list[int]  # the points on its own hull

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.rates[:, 1], self.rates[:, 0]))


class ParcelSearch:
    """Curves come from out-of-fold scores, with each group's rows kept in one fold."""

    def __init__(self, matrix: Reals, labels: Labels, groups: NDArray[Any], seed: int = 0) -> None:
        self._matrix, self._labels, self._seed = matrix, labels, seed
        self._folds = list(GroupKFold(_FOLDS, shuffle=True, random_state=seed).split(matrix, labels, groups))
        if any(len(np.unique(labels[trained])) < 2 or len(trained) < 3 for trained, _ in self._folds):
            raise ValueError("too few groups hold each class: every fold must train on both")
        self.curves: dict[Candidate, Curve] = {}
        self._fitted: dict[Candidate, Classifier] = {}

    def curve(self, candidate: Candidate) -> Curve:
        if candidate not in self.curves:
            scores = np.empty(len(self._labels))
            for trained, held in self._folds:
                classifier = fit_classifier(*candidate, self._matrix[trained], self._labels[trained], self._seed)
                scores[held] = classifier.scores(self._matrix[held])
            false, true, thresholds = roc_curve(self._labels, scores)
            rates = np.column_stack([false, true])
            # Halfway to the next score down, so that refitting does not tip a binary feature's words over the line.
            distinct = np.unique(scores)
            below = distinct[np.maximum(np.searchsorted(distinct, thresholds) - 1, 0)]
            self.curves[candidate] = Curve(rates, (thresholds + below) / 2, upper_hull(rates))
        return self.curves[candidate]

    def select(self, features: Sequence[int], kinds: Sequence[str] = KINDS, tolerance: float = TOLERANCE) -> Hull:
        """Adds one feature at a time to the subsets that hold most of the hull, until its area stops growing."""
        tried: list[Candidate] = []
        subsets: Iterable[tuple[int, ...]] = [()]
        area = 0.0
        with threadpool_limits(1):  # the matrices are too small to share out
            while True:
                grown = {tuple(sorted({*subset, feature})) for subset in subsets for feature in features}
                new = [(kind, subset) for subset in sorted(grown) for kind in kinds if (kind, subset) not in tried]
                corners = self._corners(tried + new)
                rates = np.array([rate for rate, _, _ in corners])
                gain = (wider := float(np.trapezoid(rates[:, 1], rates[:, 0]))) - area
                tried, area = tried + new, wider
                if gain < tolerance or not new:
                    return self.hull(tried)
                lengths = np.linalg.norm(np.gradient(rates, axis=0), axis=1)
                held: Counter[tuple[int, ...]] = Counter()
                for (_, _, candidate), length in zip(corners, lengths, strict=True):
                    if candidate:
                        held[candidate[1]] += length
                subsets = [subset for subset, _ in held.most_common(_MOST_SUBSETS_EXTENDED)]

    def hull(self, candidates: Sequence[Candidate]) -> Hull:
        """Each vertex's classifier is fitted again, on all the rows."""
        vertices = []
        for (false, true), threshold, candidate in self._corners(candidates):
            if candidate and candidate not in self._fitted:
                self._fitted[candidate] = fit_classifier(*candidate, self._matrix, self._labels, self._seed)
            end = EVERYTHING if true else NOTHING
            vertices.append(Vertex(false, true, threshold, self._fitted[candidate]) if candidate else end)
        return Hull(vertices, float(self._labels.mean()))

    def _corners(self, candidates: Sequence[Candidate]) -> list[tuple[list[float], float, Candidate | None]]:
        points: list[tuple[list[float], float, Candidate | None]] = [([0, 0], 0, None), ([1, 1], 0, None)]
        for candidate in candidates:
            curve = self.curve(candidate)
            points += [(curve.rates[n].tolist(), float(curve.thresholds[n]), candidate) for n in curve.corners]
        return [points[n] for n in upper_hull(np.array([rates for rates, _, _ in points]))]
