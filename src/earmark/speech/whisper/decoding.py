"""Greedy decoding of one window, with what each token's step showed: its probability and where it looked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.models.sessions import softmax
from earmark.models.whisper import WhisperModel
from earmark.records import SAMPLE_RATE, Floats, Seconds
from earmark.speech.whisper.mel import HOP, log_mel

FULL_FRAMES = 3000
_LOOP_TOKENS, _LOOP_REPEATS = 24, 4


@dataclass(frozen=True, slots=True)
class Step:
    token: int
    probability: float
    attention: Floats  # (head, frame of 20 ms)


@dataclass(frozen=True, slots=True)
class Decoding:
    steps: list[Step]
    finished: bool  # False when it looped or ran out of room

    @property
    def mean_log_probability(self) -> float:
        return float(np.mean([np.log(step.probability) for step in self.steps])) if self.steps else -np.inf


class Window:
    """Sound of at most 30 s, encoded once. With `padding`, only that much silence is encoded after it."""

    def __init__(self, model: WhisperModel, samples: Floats, padding: Seconds | None = None) -> None:
        self.model = model
        self.samples = samples[: FULL_FRAMES * HOP]
        frames = FULL_FRAMES
        if padding is not None:
            frames = min(frames, int(len(samples) + padding * SAMPLE_RATE) // (2 * HOP) * 2 + 2)
        self.heard_frames = len(self.samples) // (2 * HOP) + 1
        self.is_full = frames == FULL_FRAMES
        self.encoded = model.encode(log_mel(self.samples, model.spec.mel_bands, frames))
        # Alone, since the first token's huge activations would cost any others in its step their int8 precision.
        self._opening = self.encoded.feed([model.spec.start], 0)[0][0]

    @property
    def duration(self) -> Seconds:
        return len(self.samples) / SAMPLE_RATE

    @cached_property
    def language_chances(self) -> dict[str, float]:
        languages = self.model.spec.languages
        if not languages:
            return {"en": 1.0}
        return dict(zip(languages, softmax(self._opening[list(languages.values())]).tolist(), strict=True))

    @property
    def no_speech_chance(self) -> float:
        return float(softmax(self._opening)[self.model.spec.no_speech])

    def task(self, language: str) -> list[int]:
        """The tokens between the first one and the text."""
        spec = self.model.spec
        if spec.transcribe is None:
            return [spec.no_timestamps]
        return [spec.languages[language], spec.transcribe, spec.no_timestamps]

    def decode(self, language: str) -> Decoding:
        spec = self.model.spec
        suppressed = np.array([token for token in spec.suppressed if token < spec.end], int)
        unread, position = self.task(language), 1
        steps: list[Step] = []
        tokens: list[int] = []
        while position + len(unread) <= min(spec.context, 24 + 20 * self.duration):
            logits, attention = self.encoded.feed(unread, position)
            position += len(unread)
            scores = logits[-1, : spec.end + 1]
            scores[suppressed] = -np.inf
            token = int(scores.argmax() if steps else scores[:-1].argmax())
            if token == spec.end:
                return Decoding(steps, finished=True)
            steps.append(
                Step(token, max(float(softmax(scores)[token]), 1e-9), attention[-1, :, : self.heard_frames].copy())
            )
            tokens.append(token)
            if surplus := looped_tokens(tokens):
                return Decoding(steps[:-surplus], finished=False)
            unread = [token]
        return Decoding(steps, finished=False)


def looped_tokens(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat a phrase, more often than anyone says one. 0 if none do."""
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        length = period * max(_LOOP_REPEATS, -(-_LOOP_TOKENS // period))
        if length <= len(tokens) and tokens[-length:-period] == tokens[period - length :]:
            return length - period
    return 0
