"""Earmark turns a recording into the few words that matter."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow every start of the command line
if TYPE_CHECKING:
    from earmark.api import summarize, transcribe
    from earmark.errors import EarmarkError
    from earmark.pipeline import Summarizer
    from earmark.records import Callback, Summary, Transcription, Word

__version__ = "0.1.0"
__all__ = ["Callback", "EarmarkError", "Summarizer", "Summary", "Transcription", "Word", "summarize", "transcribe"]


def __getattr__(name: str) -> object:
    """Loads NumPy and ONNX Runtime only once they are needed."""
    if name in __all__:
        for module in ("errors", "records", "api"):
            if found := getattr(import_module(f"earmark.{module}"), name, None):
                return found
    raise AttributeError(f"module 'earmark' has no attribute {name!r}")
