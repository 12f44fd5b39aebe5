"""Parcel for any feature matrix."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from earmark.methods.parcel.classifiers import KINDS
from earmark.methods.parcel.hull import switch
from earmark.records import Reals
from earmark.training.parcel.selection import TOLERANCE, ParcelSearch


class Parcel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier for two classes, which picks features and classifiers for every operating point.

    `false_positive_rate`, or else `miss_cost`, sets that point, and can be changed without fitting again.
    After fitting, `hull_` holds the vertices and `curves_` every out-of-fold ROC curve that was tried.
    """

    def __init__(
        self,
        *,
        false_positive_rate: float | None = None,
        miss_cost: float = 1.0,
        classifiers: Sequence[str] = KINDS,
        tolerance: float = TOLERANCE,
        random_state: int = 0,
    ) -> None:
        self.false_positive_rate = false_positive_rate
        self.miss_cost = miss_cost
        self.classifiers = classifiers
        self.tolerance = tolerance
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows of one group, such as the words of a message, stay in one fold."""
        matrix, targets = validate_data(self, X, y, dtype=float)
        check_classification_targets(targets)
        self.classes_ = np.unique(targets)
        if len(self.classes_) != 2:
            raise ValueError(f"Only binary classification is supported, and y has {len(self.classes_)} class(es).")
        if unknown := set(self.classifiers) - set(KINDS):
            raise ValueError(f"classifiers must be among {KINDS}, not {unknown}")
        groups = np.arange(len(matrix)) if groups is None else np.asarray(groups)
        search = ParcelSearch(matrix, targets == self.classes_[1], groups, self.random_state)
        self.hull_ = search.select(range(matrix.shape[1]), self.classifiers, self.tolerance)
        self.curves_ = search.curves
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        acceptances, rate = self._acceptances(X), self.false_positive_rate
        place = self.hull_.at_miss_cost(self.miss_cost) if rate is None else self.hull_.at_false_positive_rate(rate)
        predicted: NDArray[Any] = self.classes_[switch(acceptances, place, self.random_state).astype(int)]
        return predicted

    def score_samples(self, X: ArrayLike) -> Reals:
        """From 0 to 1, whatever the operating point: the share of false-positive rates at which a row is accepted."""
        acceptances = self._acceptances(X)
        return self.hull_.ranking(acceptances)

    def _acceptances(self, X: ArrayLike) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.hull_.acceptances(validate_data(self, X, dtype=float, reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
