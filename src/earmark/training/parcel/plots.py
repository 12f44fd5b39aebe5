"""The paper's Figures 1 and 2, for the user's own corpus."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from earmark.features.columns import FEATURE_NAMES
from earmark.methods.parcel.hull import Hull
from earmark.training.parcel.selection import Candidate, Curve

_MOST_CURVES, _MOST_LABELS = 6, 9


def _roc_axes(title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.set(xlabel="False-positive rate", ylabel="True-positive rate", title=title, xlim=(0, 1), ylim=(0, 1.01))
    axes.grid(alpha=0.25)
    return figure, axes


def plot_single_features(curves: Mapping[Candidate, Curve], path: Path) -> None:
    """Figure 1: the best features, each with the classifier that does best on it."""
    figure, axes = _roc_axes("One feature at a time, out of fold")
    single = sorted(((curve, s[0]) for (_, s), curve in curves.items() if len(s) == 1), key=lambda pair: -pair[0].area)
    best: dict[int, Curve] = {}
    for curve, feature in single:
        best.setdefault(feature, curve)
    for feature, curve in list(best.items())[:_MOST_CURVES]:
        axes.plot(*curve.rates.T, label=f"f{feature} {FEATURE_NAMES[feature]} ({curve.area:.3f})")
    axes.legend(loc="lower right", title="Feature (area)")
    figure.savefig(path, dpi=110)


def plot_hull(hull: Hull, path: Path) -> None:
    """Figure 2: the hull, with the classifier and features behind each vertex."""
    figure, axes = _roc_axes(f"Parcel's hull, out of fold (area {hull.area:.3f})")
    axes.plot(*hull.rates.T, color="black", linewidth=1)
    by_label = defaultdict(list)
    for vertex, point in zip(hull.vertices, hull.rates.tolist(), strict=True):
        if vertex.classifier:
            features = ", ".join(f"f{n}" for n in vertex.classifier.features)
            by_label[f"{vertex.classifier.kind} {{{features}}}"].append(point)
    ranked = sorted(by_label, key=lambda label: -len(by_label[label]))
    for label, marker in zip(ranked[:_MOST_LABELS], "osD^v<>PX", strict=False):
        axes.plot(*zip(*by_label[label], strict=True), marker, label=label)
    if others := [point for label in ranked[_MOST_LABELS:] for point in by_label[label]]:
        axes.plot(*zip(*others, strict=True), ".", color="grey", label="others")
    axes.legend(loc="lower right", title="Vertex", fontsize="small")
    figure.savefig(path, dpi=110)
