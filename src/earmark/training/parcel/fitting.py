"""Fits the paper's four classifiers with scikit-learn, and takes their parameters out."""

import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import MLPClassifier

from earmark.methods.parcel.classifiers import Classifier
from earmark.records import Reals

Labels = NDArray[np.bool_]

# At most ten features need no more, and a stored 3-NN holds every one.
_MOST_ROWS = 4000
_JITTER = 1e-3  # parts equal points, on which a k-d tree is slow and always picks the same three


def fit_classifier(kind: str, features: tuple[int, ...], matrix: Reals, labels: Labels, seed: int = 0) -> Classifier:
    chance = np.random.default_rng(seed)
    rows = np.concatenate(
        [
            chance.permutation(own)[: max(2, len(own) * _MOST_ROWS // len(labels))]
            for own in map(np.flatnonzero, (~labels, labels))
        ]
    )
    x, y = matrix[rows][:, features], labels[rows]
    mean, spread = x.mean(axis=0), np.where(x.std(axis=0) > 1e-12, x.std(axis=0), 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        arrays = _parameters(kind, (x - mean) / spread, y, chance)
    return Classifier(kind, features, {"mean": mean, "spread": spread} | arrays)


def _parameters(kind: str, x: Reals, y: Labels, chance: np.random.Generator) -> dict[str, Reals]:
    if kind == "3-NN":
        points = x + chance.normal(0, _JITTER, x.shape)
        return {"points": points.astype(np.float16), "signs": np.where(y, 1, -1).astype(np.float16)}
    if kind == "Gaussian":
        # Each class twice over: the fit is the same, and a class of one row is allowed.
        fits = [GaussianMixture(reg_covar=0.05, init_params="random").fit(np.tile(x[y == c], (2, 1))) for c in (0, 1)]
        whiteners = np.concatenate([fit.precisions_cholesky_ for fit in fits])
        offsets = np.log([1 - y.mean(), y.mean()]) + np.linalg.slogdet(whiteners).logabsdet
        return {"centres": np.concatenate([fit.means_ for fit in fits]), "whiteners": whiteners, "offsets": offsets}
    if kind == "perceptron":
        unit = LogisticRegression().fit(x, y)
        return {"output": unit.coef_[0], "output_bias": unit.intercept_}
    network = MLPClassifier((10,), "tanh", solver="lbfgs", alpha=1, max_iter=25, random_state=0).fit(x, y)
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return {"hidden": hidden, "hidden_bias": hidden_bias, "output": output[:, 0], "output_bias": output_bias}
