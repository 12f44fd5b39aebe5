"""The options, defined once for the command line and the Python API."""

from dataclasses import dataclass
from os import PathLike

from earmark.errors import SettingsError

LANGUAGES = ("en", "zh")
SCRIPTS = ("simplified", "traditional")
METHODS = ("tagger", "lead")
DEFAULT_RECOGNIZERS = {"en": "small", "zh": "large-v3-turbo"}

StrPath = str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """With neither `chars` nor `ratio`, a summary is at most 140 characters and one SMS segment."""

    chars: int | None = None
    ratio: float | None = None
    method: str = METHODS[0]
    language: str | None = None
    script: str | None = None
    recognizer: StrPath | None = None
    weights: StrPath | None = None
    contacts: StrPath | None = None
    prosody: bool = False

    def __post_init__(self) -> None:
        if self.chars is not None and self.ratio is not None:
            raise SettingsError("give chars or ratio, not both")
        if self.chars is not None and self.chars < 1:
            raise SettingsError(f"chars must be at least 1, not {self.chars}")
        if self.ratio is not None and not 0 < self.ratio <= 1:
            raise SettingsError(f"ratio must be above 0 and at most 1, not {self.ratio}")
        for name, choices in (("method", METHODS), ("language", LANGUAGES), ("script", SCRIPTS)):
            if (value := getattr(self, name)) is not None and value not in choices:
                raise SettingsError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if self.weights is not None and self.method == "lead":
            raise SettingsError("the method lead has no weights")
