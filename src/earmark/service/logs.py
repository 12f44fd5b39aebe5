"""Logging that holds no message text and no secret."""

import logging
import sys
import traceback
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError


def describe(error: BaseException) -> str:
    """Other libraries' messages may quote a transcript or a password, so only their kind and place are given."""
    error = getattr(error, "orig", None) or error
    if isinstance(error, EarmarkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    if name := getattr(error, "sqlite_errorname", None):
        return f"the database answered {name}"
    places = [f" at {Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    return type(error).__name__ + "".join(places[-1:])


class _Discreet(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return describe(ei[1])


def start_logging() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Discreet("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    # Only these: the others log addresses with their passwords, or what they send.
    logging.getLogger().addHandler(logging.NullHandler())
    for name, level in (("earmark", logging.INFO), ("uvicorn.error", logging.ERROR)):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(level)
