"""Names the clip or report of each input."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from earmark.errors import OutputError


def targets(given: str | None, suffix: str, inputs: Sequence[str], alone: bool) -> dict[str, Path]:
    """In a folder, names end in `.summary.wav`, so that they do not collide with any recording there."""
    if given is None:
        return {}
    if alone and not Path(given).is_dir():
        return {inputs[0]: Path(given)}
    if Path(given).suffix.lower() == suffix and not Path(given).is_dir():
        raise OutputError(f"several inputs need a folder for their {suffix} files, not {given}")
    try:
        Path(given).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder {given}: {error.strerror}") from error
    taken, named = {str(Path(name).resolve()).casefold() for name in inputs}, {}
    for name in inputs:
        stem = "stdin" if name == "-" else Path(name).stem
        options = (Path(given, f"{stem}{f'-{n}' if n > 1 else ''}.summary{suffix}") for n in count(1))
        named[name] = next(path for path in options if str(path.resolve()).casefold() not in taken)
        taken.add(str(named[name].resolve()).casefold())
    return named
