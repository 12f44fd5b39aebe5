"""The options, defined once for the command line and the Python API."""

from dataclasses import dataclass
from os import PathLike
from typing import Literal

from earmark.errors import SettingsError

LANGUAGES = ("en", "zh")
SCRIPTS = ("simplified", "traditional")
METHODS = ("tagger", "parcel", "five-score", "lead")
PRESETS = {"parcel": ("fewest-false", "few-false", "balanced", "sensitive"), "five-score": ("paper",)}
FIVE_SCORES = "ACRLB"
DEFAULT_RECOGNIZERS = {"en": "small", "zh": "large-v3-turbo"}

StrPath = str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """With neither `chars` nor `ratio`, a summary is at most 140 characters and one SMS segment."""

    chars: int | None = None
    ratio: float | Literal["auto"] | None = None
    prefix: str = ""  # what will stand before the summary in its SMS segment
    method: str = METHODS[0]
    language: str | None = None
    script: str | None = None
    recognizer: StrPath | None = None
    weights: StrPath | None = None
    contacts: StrPath | None = None
    prosody: bool = False
    guards: bool = True
    preset: str | None = None
    false_positive_rate: float | None = None
    miss_cost: float | None = None
    scores: str | None = None

    def __post_init__(self) -> None:
        if self.chars is not None and self.ratio is not None:
            raise SettingsError("give chars or ratio, not both")
        if self.chars is not None and self.chars < 1:
            raise SettingsError(f"chars must be at least 1, not {self.chars}")
        if self.ratio is not None and self.ratio != "auto" and not 0 < self.ratio <= 1:
            raise SettingsError(f"ratio must be above 0 and at most 1, not {self.ratio}")
        for name, choices in (("method", METHODS), ("language", LANGUAGES), ("script", SCRIPTS)):
            if (value := getattr(self, name)) is not None and value not in choices:
                raise SettingsError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        self._check_method_options()

    def _check_method_options(self) -> None:
        if self.weights is not None and self.method == "lead":
            raise SettingsError("the method lead has no weights")
        if self.preset is not None and self.preset not in (presets := PRESETS.get(self.method, ())):
            raise SettingsError(f"{self.method} has no preset {self.preset!r}; it has {', '.join(presets) or 'none'}")
        for what, given, method in (
            ("false_positive_rate", self.false_positive_rate is not None, "parcel"),
            ("miss_cost", self.miss_cost is not None, "parcel"),
            ("scores", self.scores is not None, "five-score"),
            ("ratio auto", self.ratio == "auto", "five-score"),
        ):
            if given and self.method != method:
                raise SettingsError(f"{what} is for the method {method}")
        if self.false_positive_rate is not None and self.miss_cost is not None:
            raise SettingsError("give false_positive_rate or miss_cost, not both")
        if self.false_positive_rate is not None and not 0 <= self.false_positive_rate <= 1:
            raise SettingsError(f"false_positive_rate must be from 0 to 1, not {self.false_positive_rate}")
        if self.miss_cost is not None and not 0 < self.miss_cost < float("inf"):
            raise SettingsError(f"miss_cost must be above 0, not {self.miss_cost}")
        if self.scores is not None and not (self.scores and {*self.scores} <= {*FIVE_SCORES}):
            raise SettingsError(f"scores must be some of the letters {FIVE_SCORES}, not {self.scores!r}")
