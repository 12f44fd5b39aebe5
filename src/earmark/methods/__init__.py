"""Methods score words. Choosing among them is `selection`'s job."""

from importlib import import_module
from pathlib import Path

from earmark.methods.scores import Method

# Imported on use, so that the default method does not pay for SciPy.
_CLASSES = {"tagger": "Tagger", "parcel": "ParcelMethod", "five-score": "FiveScore", "lead": "Lead"}


def load_method(name: str, weights: Path | None = None) -> Method:
    kind = getattr(import_module(f"earmark.methods.{name.replace('-', '_')}"), _CLASSES[name])
    method: Method = kind(weights) if weights else kind()
    return method
