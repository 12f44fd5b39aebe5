"""The paper's four classifiers, as plain arrays that can be stored without pickling."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from earmark.records import Reals

KINDS = ("3-NN", "Gaussian", "perceptron", "MLP")


@dataclass(frozen=True, eq=False)
class Classifier:
    kind: str
    features: tuple[int, ...]  # columns of the matrix that it is given
    arrays: Mapping[str, Reals]

    def scores(self, matrix: Reals) -> Reals:
        """Higher for a word that is more likely to be important."""
        arrays = self.arrays
        x = (matrix[:, self.features] - arrays["mean"]) / arrays["spread"]
        if self.kind == "3-NN":
            distances, nearest = self._tree.query(x, k=3)
            votes = arrays["signs"][nearest]
            # Three votes give only four levels; nearer neighbours break the ties, and never outweigh a vote.
            scores = votes.sum(axis=1) + (votes / (1 + distances)).sum(axis=1) / 4
        elif self.kind == "Gaussian":
            whitened = np.einsum("cwf,cfg->cwg", x - arrays["centres"][:, None], arrays["whiteners"])
            likelihoods = arrays["offsets"][:, None] - np.square(whitened).sum(axis=2) / 2
            scores = likelihoods[1] - likelihoods[0]
        else:
            if self.kind == "MLP":
                x = np.tanh(x @ arrays["hidden"] + arrays["hidden_bias"])
            scores = x @ arrays["output"] + arrays["output_bias"]
        return np.asarray(scores, float)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.arrays["points"])
