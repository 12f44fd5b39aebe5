"""The immutable records that flow from one step to the next."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Seconds = float
Floats = NDArray[np.float32]
Reals = NDArray[np.floating[Any]]
Status = Literal["ok", "no_speech", "error"]

SAMPLE_RATE = 16_000
CONTOUR_PERIOD: Seconds = 0.016
CATEGORIES = ("personal", "business", "spam")


def sample_at(time: Seconds) -> int:
    return max(0, round(time * SAMPLE_RATE))


class TimeSpan(NamedTuple):
    start: Seconds
    end: Seconds

    def shifted(self, by: Seconds) -> "TimeSpan":
        return TimeSpan(self.start + by, self.end + by)


class Part(NamedTuple):
    """Which of a file's several messages is meant."""

    recording: str | None
    channel: str | None

    def __str__(self) -> str:
        return " ".join(filter(None, self))


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    samples: Floats  # mono, at SAMPLE_RATE

    @property
    def duration(self) -> Seconds:
        return len(self.samples) / SAMPLE_RATE

    def crop(self, start: Seconds, end: Seconds) -> Floats:
        return self.samples[sample_at(start) : sample_at(end)]


@dataclass(frozen=True, slots=True, eq=False)
class Contours:
    """One value for each CONTOUR_PERIOD."""

    pitch_hz: Floats  # NaN where unvoiced
    energy_db: Floats

    def frames(self, span: TimeSpan, margin: int = 0) -> slice:
        first = min(max(0, round(span.start / CONTOUR_PERIOD) - margin), len(self.energy_db) - 1)
        return slice(first, max(first + 1, round(span.end / CONTOUR_PERIOD) + margin))


@dataclass(frozen=True, slots=True)
class Prosody:
    """How a word was said. Pitch is None where none of it was voiced."""

    energy_db: float
    pitch_hz: float | None
    pitch_range_hz: float | None
    pitch_slope_hz_per_s: float | None
    pause_before: Seconds
    pause_after: Seconds


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    after: str = " "  # the punctuation and space that follow it
    span: TimeSpan | None = None
    confidence: float | None = None
    prosody: Prosody | None = None
    cue: TimeSpan | None = None  # the time of its whole phrase, where a transcript gives only that
    score: float | None = None  # this and the rest are set by summarising
    kept: bool | None = None
    evidence: Mapping[str, float] | None = None  # what the method made its score from

    @property
    def start(self) -> Seconds | None:
        return self.span and self.span.start

    @property
    def end(self) -> Seconds | None:
        return self.span and self.span.end

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("text", "after", "start", "end", "confidence")}
        if self.cue:
            fields["cue"] = self.cue._asdict()
        if self.kept is not None:
            fields |= {"score": self.score, "kept": self.kept, "evidence": self.evidence}
        fields["prosody"] = self.prosody and {name: getattr(self.prosody, name) for name in Prosody.__slots__}
        return fields


def join_words(words: Iterable[Word]) -> str:
    return "".join(word.text + word.after for word in words).strip()


@dataclass(frozen=True, slots=True)
class Transcript:
    words: tuple[Word, ...]
    language: str | None  # None when there are no words to tell it from

    @property
    def text(self) -> str:
        return join_words(self.words)


@dataclass(frozen=True, slots=True)
class Call:
    """What the phone system says about a message. A caller ID can be forged."""

    name: str | None = None
    number: str | None = None
    time: float | None = None  # seconds since 1970
    urgent: bool = False

    @property
    def caller_id(self) -> str:
        return " ".join(filter(None, (self.name, self.number)))


@dataclass(frozen=True, slots=True)
class Message:
    """An input, read and heard."""

    source: str
    transcript: Transcript
    recording: Recording | None = None
    contours: Contours | None = None
    call: Call | None = None
    part: Part | None = None
    audio: str | None = None  # the recording's file, where that is not the source

    def fields(self, words: Sequence[Word]) -> dict[str, Any]:
        """What a `Transcription` and a `Summary` of it share."""
        return {
            "source": self.source,
            "status": "ok" if words else "no_speech",
            "language": self.transcript.language,
            "transcript": join_words(words) or None,
            "duration": self.recording and round(self.recording.duration, 3),
            "part": self.part,
            "audio": self.audio,
            "call": self.call,
            "words": tuple(words),
        }


@dataclass(frozen=True, slots=True)
class Callback:
    number: str  # digits
    sure: bool
    extension: str | None = None


@dataclass(frozen=True, slots=True)
class Transcription:
    """What `transcribe` gives for one message."""

    source: str
    status: Status
    language: str | None = None
    transcript: str | None = None
    duration: Seconds | None = None
    error: str | None = None
    part: Part | None = None
    audio: str | None = None
    call: Call | None = None
    words: tuple[Word, ...] = field(default=(), repr=False)

    @property
    def label(self) -> str:
        return f"{self.source} [{self.part}]" if self.part else self.source

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "words"}
        fields |= {name: asdict(fields[name]) for name in ("call", "callback") if fields.get(name)}
        return fields | {"part": self.part and self.part._asdict(), "words": [word.to_json() for word in self.words]}


@dataclass(frozen=True, slots=True)
class Summary(Transcription):
    """What `summarize` gives for one message. What is unknown is None."""

    summary: str | None = None
    caller: str | None = None
    callback: Callback | None = None
    category: str | None = None
    urgent: bool | None = None
    method: str | None = None
