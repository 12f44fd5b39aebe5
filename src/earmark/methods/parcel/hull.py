"""The maximum realisable ROC: the convex hull of many classifiers' curves, and the points along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.methods.parcel.classifiers import Classifier
from earmark.records import Reals


@dataclass(frozen=True, slots=True)
class Vertex:
    """It accepts scores of at least `threshold`. The hull's two ends need no classifier."""

    false_positive_rate: float
    true_positive_rate: float
    threshold: float
    classifier: Classifier | None

    def accepts(self, scores: Reals) -> NDArray[np.bool_]:
        return scores >= self.threshold if self.classifier else np.full(len(scores), self.true_positive_rate == 1)


NOTHING, EVERYTHING = Vertex(0, 0, 0, None), Vertex(1, 1, 0, None)


def upper_hull(points: Reals) -> list[int]:
    """The rows of (false-positive rate, true-positive rate) on the hull, from left to right. Of equals, the first."""
    hull: list[int] = []
    rows = points.tolist()
    for n in np.lexsort((points[:, 1], points[:, 0])).tolist():
        x, y = rows[n]
        if hull and rows[hull[-1]] == [x, y]:
            continue
        while len(hull) > 1:
            (x0, y0), (x1, y1) = rows[hull[-2]], rows[hull[-1]]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0) - 1e-15:
                break
            hull.pop()
        hull.append(n)
    return hull


@dataclass(frozen=True)
class Hull:
    """A place on it is a vertex's number, or a fraction of the way from one to the next."""

    vertices: Sequence[Vertex]
    share_important: float

    @property
    def rates(self) -> Reals:
        return np.array([(vertex.false_positive_rate, vertex.true_positive_rate) for vertex in self.vertices])

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.rates[:, 1], self.rates[:, 0]))

    def at_false_positive_rate(self, rate: float) -> float:
        return self._place(self.rates[:, 0], rate)

    def at_share_kept(self, share: float) -> float:
        return self._place(self.rates @ [1 - self.share_important, self.share_important], share)

    def at_miss_cost(self, cost: float) -> float:
        """The least expected loss, where missing an important word costs `cost` and keeping another costs 1."""
        return float((self.rates @ [1 - self.share_important, -cost * self.share_important]).argmin())

    def _place(self, rising: Reals, wanted: float) -> float:
        return float(np.interp(wanted, rising, np.arange(len(rising))))

    def acceptances(self, matrix: Reals) -> NDArray[np.bool_]:
        """(vertex, row)"""
        classifiers = {vertex.classifier for vertex in self.vertices}
        scores = {each: each.scores(matrix) if each else matrix[:, 0] for each in classifiers}
        return np.array([vertex.accepts(scores[vertex.classifier]) for vertex in self.vertices])

    def ranking(self, acceptances: NDArray[np.bool_]) -> Reals:
        """One score for the whole hull: the share of false-positive rates at which a row is accepted."""
        steps = np.diff(self.rates[:, 0])
        ranks: Reals = (np.append(steps, 0) + np.append(0, steps)) / 2 @ acceptances
        return ranks


def switch(acceptances: NDArray[np.bool_], place: float, seed: int = 0) -> NDArray[np.bool_]:
    """Provost and Fawcett's random switching: each row goes to one of the two vertices around `place`."""
    rows = np.arange(acceptances.shape[1])
    chosen: NDArray[np.bool_] = acceptances[
        int(place) + (np.random.default_rng(seed).random(len(rows)) < place % 1), rows
    ]
    return chosen
