"""What the five scores know about one language, and its two files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.models.hub import Array, read_arrays, read_description
from earmark.records import Reals

FORMAT = 1
Ids = NDArray[np.int64]

UNKNOWN, START = 0, 1
SPECIAL_WORDS = ("<unknown>", "<start>")
ID_BITS = 16
PAPER_WEIGHTS = {"A": 0.18, "C": 0.21, "R": 0.22, "L": 0.23, "B": 0.16}


def pack(*ids: Ids) -> Ids:
    """Up to three ids as one number."""
    packed = np.zeros((), np.int64)
    for part in ids:
        packed = packed << ID_BITS | part
    return packed


def sparse_table(name: str, keys: Ids, values: Reals) -> dict[str, Array]:
    """Steps between sorted keys compress far better than the keys."""
    order = keys.argsort()
    return {f"{name}_steps": np.diff(keys[order], prepend=0), f"{name}_values": values[order].astype(np.float16)}


@dataclass(frozen=True)
class Tables:
    words: Sequence[str]
    arrays: Mapping[str, Array]
    weights: Mapping[str, float]  # equation 1's, by the score's letter

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: n for n, word in enumerate(self.words)}

    @cached_property
    def _keys(self) -> dict[str, Ids]:
        return {name.removesuffix("_steps"): a.cumsum() for name, a in self.arrays.items() if name.endswith("_steps")}

    def ids(self, keys: Sequence[str]) -> Ids:
        return np.array([self._ids.get(key, UNKNOWN) for key in keys], np.int64)

    def look_up(self, name: str, *ids: Ids) -> Reals:
        """In a `sparse_table`; 0 where it has no entry."""
        keys, wanted = self._keys[name], pack(*ids)
        if not len(keys):
            return np.zeros(wanted.shape, np.float32)
        at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[at] == wanted, self.arrays[f"{name}_values"][at], np.float32(0)).astype(np.float32)

    def save(self, folder: Path, language: str) -> None:
        about = {"format": FORMAT, "weights": self.weights, "words": self.words}
        (folder / f"five-score-{language}.json").write_text(
            json.dumps(about, ensure_ascii=False, separators=(",", ":")), "utf-8"
        )
        np.savez_compressed(folder / f"five-score-{language}.npz", allow_pickle=False, **self.arrays)

    @classmethod
    def load(cls, folder: Path, language: str) -> "Tables":
        about = read_description(folder / f"five-score-{language}.json", FORMAT)
        return cls(about["words"], read_arrays(folder / f"five-score-{language}.npz"), about["weights"])
