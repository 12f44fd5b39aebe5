"""Names the clip or report of each message."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from earmark.errors import OutputError
from earmark.pipeline.batch import Input
from earmark.readers.inputs import Content, name_of


class Targets:
    """In a folder, names end in `.summary.wav`, so that they do not collide with any recording there."""

    def __init__(self, given: str | None, suffix: str, inputs: Sequence[Input], alone: bool) -> None:
        self._given, self._suffix, self._alone = Path(given) if given else None, suffix, alone
        names = (name_of(each) for entry in inputs for each in (entry.source, entry.audio) if each and given)
        self._taken = {_identity(Path(name)) for name in names}
        if self._given and not alone:
            self._make_folder(self._given)

    def name_for(self, content: Content) -> Path | None:
        if not self._given or (self._alone and not content.part and not self._given.is_dir()):
            return self._given
        self._make_folder(self._given)
        stem = "stdin" if content.source == "-" else Path(content.source).stem
        stem += re.sub(r"\W+", "-", f" {content.part}")[-60:] if content.part else ""
        options = (self._given / f"{stem}{f'-{n}' if n > 1 else ''}.summary{self._suffix}" for n in count(1))
        target = next(path for path in options if _identity(path) not in self._taken)
        self._taken.add(_identity(target))
        return target

    def _make_folder(self, folder: Path) -> None:
        if folder.suffix.lower() == self._suffix and not folder.is_dir():
            raise OutputError(f"several messages need a folder for their {self._suffix} files, not {folder}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot make the folder {folder}: {error.strerror}") from error


def _identity(path: Path) -> str:
    return os.path.realpath(path).casefold()
