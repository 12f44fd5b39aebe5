"""Greedy decoding, with what each token's step showed: its probability and where it looked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark.models.sessions import softmax
from earmark.models.whisper import WhisperModel
from earmark.models.whisper_run import WINDOW_FRAMES, EncodedWindows, Padding
from earmark.records import SAMPLE_RATE, Floats
from earmark.speech.whisper.mel import HOP, log_mel

_FRAME_SAMPLES = 2 * HOP
_MOST_TOKENS_A_SECOND = 20
_LOOP_TOKENS, _LOOP_REPEATS = 24, 4


@dataclass(frozen=True, slots=True)
class Step:
    token: int
    probability: float
    attention: Floats  # (head, frame of 20 ms)


@dataclass(slots=True)
class Decoding:
    samples: Floats
    no_speech_chance: float
    steps: list[Step] = field(default_factory=list)

    @property
    def mean_log_probability(self) -> float:
        return float(np.mean([np.log(step.probability) for step in self.steps])) if self.steps else -np.inf


def heard_frames(samples: Floats) -> int:
    return len(samples) // _FRAME_SAMPLES + 1


class Windows:
    """Sounds of at most 30 s each, encoded once and decoded in step."""

    def __init__(self, model: WhisperModel, *sounds: Floats) -> None:
        self.model = model
        self.sounds = [sound[: WINDOW_FRAMES * _FRAME_SAMPLES] for sound in sounds]
        self.encoded = EncodedWindows(model, [self._padded_mel(sound) for sound in self.sounds])

    def _padded_mel(self, sound: Floats) -> Floats:
        frames = min(WINDOW_FRAMES, heard_frames(sound) + sum(Padding.needed_by(self.model.spec)))
        return log_mel(sound, self.model.spec.mel_bands, 2 * frames)

    def language_chances(self) -> dict[str, float]:
        """In the first sound."""
        spec = self.model.spec
        if not spec.languages:
            return {"en": 1.0}
        logits = self.encoded.feed([[spec.start]], 0)[0][0, 0]
        return dict(zip(spec.languages, softmax(logits[list(spec.languages.values())]).tolist(), strict=True))

    def decode(self, language: str) -> list[Decoding]:
        spec = self.model.spec
        prompt, suppressed = spec.prompt(language), np.array([n for n in spec.suppressed if n < spec.end], int)
        logits, attention = self.encoded.feed([prompt] * len(self.sounds), 0)
        decodings = [
            Decoding(sound, float(softmax(opening)[spec.no_speech]))
            for sound, opening in zip(self.sounds, logits[:, 0], strict=True)
        ]
        ended: set[int] = set()
        for position in range(len(prompt), spec.context):
            scores = logits[:, -1, : spec.end + 1]
            scores[:, suppressed] = -np.inf
            for n, decoding in enumerate(decodings):
                if n not in ended and not _goes_on(decoding, scores[n], attention[n, -1]):
                    ended.add(n)
            if len(ended) == len(decodings):
                break
            newest = [[decoding.steps[-1].token] for decoding in decodings]
            logits, attention = self.encoded.feed(newest, position, ended)
        return decodings


def _goes_on(decoding: Decoding, scores: Floats, attention: Floats) -> bool:
    """Adds the likeliest token, unless it is the end, which is the last of `scores`. A loop is cut to one round."""
    steps = decoding.steps
    token = int(scores.argmax() if steps else scores[:-1].argmax())
    if token == len(scores) - 1:
        return False
    chance = max(float(softmax(scores)[token]), 1e-9)
    steps.append(Step(token, chance, attention[:, : heard_frames(decoding.samples)].copy()))
    if surplus := looped_tokens([step.token for step in steps]):
        del steps[-surplus:]
        return False
    return len(steps) < _MOST_TOKENS_A_SECOND * (1 + len(decoding.samples) / SAMPLE_RATE)


def looped_tokens(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat a phrase, more often than anyone says one. 0 if none do."""
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        length = period * max(_LOOP_REPEATS, -(-_LOOP_TOKENS // period))
        if length <= len(tokens) and tokens[-length:-period] == tokens[period - length :]:
            return length - period
    return 0
