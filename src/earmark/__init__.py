"""Earmark turns a recording into the few words that matter."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow every start of the command line
if TYPE_CHECKING:
    from earmark.api import summarize, transcribe
    from earmark.errors import EarmarkError
    from earmark.pipeline import Summarizer
    from earmark.records import Callback, Summary, Transcription, Word
    from earmark.training.parcel.estimator import Parcel

__version__ = "0.1.0"
__all__ = [
    "Callback",
    "EarmarkError",
    "Parcel",
    "Summarizer",
    "Summary",
    "Transcription",
    "Word",
    "summarize",
    "transcribe",
]
_LIGHTEST_FIRST = ("errors", "records", "api", "training.parcel.estimator")


def __getattr__(name: str) -> object:
    """Loads NumPy, ONNX Runtime and scikit-learn only once they are needed."""
    for module in _LIGHTEST_FIRST if name in __all__ else ():
        if found := getattr(import_module(f"earmark.{module}"), name, None):
            return found
    raise AttributeError(f"module 'earmark' has no attribute {name!r}")
