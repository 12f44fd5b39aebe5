"""A trained Parcel model for one language, and its two files."""

import json
from collections.abc import Collection as Features
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.features.columns import Collection
from earmark.methods.parcel.classifiers import Classifier
from earmark.methods.parcel.hull import Hull, Vertex
from earmark.models.hub import read_arrays, read_description
from earmark.settings import PRESETS

FORMAT = 1
# The four vertices that the paper's Table 3 reports, in its order.
PAPER_VERTICES = dict(
    zip(
        PRESETS["parcel"],
        [("MLP", (2, 3, 4, 6)), ("Gaussian", (2, 3, 6)), ("3-NN", (2, 3, 4)), ("Gaussian", (3, 4, 7))],
        strict=True,
    )
)


@dataclass(frozen=True)
class Entry:
    """A hull for inputs that give these features. Its classifiers' columns are feature numbers."""

    features: tuple[int, ...]
    preset: str | None
    hull: Hull


@dataclass(frozen=True)
class ParcelModel:
    collection: Collection
    entries: list[Entry]

    def hull_for(self, available: Features[int], preset: str | None) -> Hull:
        """The one that asks for the most features, and none that is missing."""
        usable = [entry for entry in self.entries if entry.preset == preset and {*entry.features} <= {*available}]
        return max(usable, key=lambda entry: len(entry.features)).hull

    def save(self, folder: Path, language: str) -> None:
        vertices = [vertex for entry in self.entries for vertex in entry.hull.vertices]
        numbers = {each: n for n, each in enumerate(dict.fromkeys(v.classifier for v in vertices if v.classifier))}
        hulls = [
            {
                "features": entry.features,
                "preset": entry.preset,
                "share_important": entry.hull.share_important,
                "vertices": [
                    [
                        round(v.false_positive_rate, 6),
                        round(v.true_positive_rate, 6),
                        v.threshold,
                        v.classifier and numbers[v.classifier],
                    ]
                    for v in entry.hull.vertices
                ],
            }
            for entry in self.entries
        ]
        classifiers = [{"kind": each.kind, "features": each.features} for each in numbers]
        about = {"format": FORMAT, "classifiers": classifiers, "hulls": hulls, "collection": vars(self.collection)}
        (folder / f"parcel-{language}.json").write_text(
            json.dumps(about, ensure_ascii=False, separators=(",", ":")), "utf-8"
        )
        arrays = {f"{n}.{name}": array for each, n in numbers.items() for name, array in each.arrays.items()}
        np.savez_compressed(folder / f"parcel-{language}.npz", allow_pickle=False, **arrays)

    @classmethod
    def load(cls, folder: Path, language: str) -> "ParcelModel":
        about = read_description(folder / f"parcel-{language}.json", FORMAT)
        arrays = read_arrays(folder / f"parcel-{language}.npz")
        classifiers = [
            Classifier(
                each["kind"],
                tuple(each["features"]),
                {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{n}.")},
            )
            for n, each in enumerate(about["classifiers"])
        ]
        entries = []
        for hull in about["hulls"]:
            vertices = [Vertex(x, y, at, None if n is None else classifiers[n]) for x, y, at, n in hull["vertices"]]
            entries.append(Entry(tuple(hull["features"]), hull["preset"], Hull(vertices, hull["share_important"])))
        return cls(Collection(**about["collection"]), entries)
