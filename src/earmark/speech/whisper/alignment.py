"""Times for decoded text, from the attention that the decoding pass already computed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod

import numpy as np

from earmark.models.whisper import WhisperModel
from earmark.records import Floats, Seconds, TimeSpan
from earmark.speech.frames import LEVEL_PERIOD, Mask, runs, sounding
from earmark.speech.recognizer import Piece
from earmark.speech.whisper.decoding import Step

_FRAME: Seconds = 0.02
_LAG: Seconds = 0.02  # attention moves on to a word just before it is said
_PAUSE_FRAMES = 10  # of 10 ms; the closure of a stop consonant is shorter


@dataclass(frozen=True, slots=True)
class Alignment:
    pieces: list[Piece]
    peaks: list[Seconds]  # for each piece with a span, where the decoder looked hardest


def align(model: WhisperModel, samples: Floats, steps: Sequence[Step]) -> Alignment:
    """Times count from the start of `samples`."""
    groups = list(_whole_characters(model, steps))
    spoken = [n for n, (text, _) in enumerate(groups) if any(map(str.isalnum, text))]
    if not spoken:
        return Alignment([], [])
    looks = np.stack([np.mean([step.attention for step in groups[n][1]], axis=0) for n in spoken])
    audible = _without_short_gaps(sounding(samples))
    affinity = (looks / (np.linalg.norm(looks, axis=2, keepdims=True) + 1e-9)).mean(axis=1)  # (piece, frame)
    starts = monotonic_path(affinity)
    peaks = []
    for row, start, stop in zip(affinity, starts, [*starts[1:], affinity.shape[1]], strict=True):
        peaks.append((start + int(row[start : max(stop, start + 1)].argmax())) * _FRAME)
    texts = [groups[n][0] for n in spoken]
    spans = dict(zip(spoken, _spans(texts, starts, peaks, audible), strict=True))
    pieces = [Piece(text, spans.get(n), prod(s.probability for s in group)) for n, (text, group) in enumerate(groups)]
    return Alignment(pieces, peaks)


def _whole_characters(model: WhisperModel, steps: Sequence[Step]) -> Iterator[tuple[str, list[Step]]]:
    """A Chinese character can take several tokens."""
    stream = model.tokenizer.decode_stream()
    group = []
    for step in steps:
        group.append(step)
        if text := stream.step(step.token):
            yield text.replace("\ufffd", ""), group
            group = []


def monotonic_path(affinity: Floats) -> list[int]:
    """The first frame of each row on the best path that takes the rows in order and spends each frame once."""
    rows, frames = affinity.shape
    before = np.pad(np.cumsum(affinity, axis=1, dtype=np.float64), ((0, 0), (1, 0)))
    best = before[0]  # best[f]: the rows so far share the frames before f
    came_from = np.zeros((rows, frames + 1), int)
    shortest = int(rows <= frames)
    for row in range(1, rows):
        entering = best - before[row]
        entering[: row * shortest] = -np.inf
        record = np.maximum.accumulate(entering)
        holder = np.maximum.accumulate(np.where(entering >= record, np.arange(frames + 1), 0))
        came_from[row] = np.roll(holder, shortest)
        best = np.roll(record, shortest) + before[row]
    starts = [frames]
    for row in range(rows - 1, -1, -1):
        starts.append(min(frames - 1, int(came_from[row, starts[-1]])))
    return starts[:0:-1]


def _without_short_gaps(audible: Mask) -> Mask:
    for start, stop in runs(~audible):
        if stop - start < _PAUSE_FRAMES and start > 0 and stop < len(audible):
            audible[start:stop] = True
    return audible


def longest_saying(text: str) -> Seconds:
    """How far from its peak a piece can plausibly reach. Digits may be said one by one."""
    return 0.7 + 0.5 * sum(map(str.isdigit, text))


def _spans(texts: Sequence[str], starts: Sequence[int], peaks: Sequence[Seconds], audible: Mask) -> list[TimeSpan]:
    """The path hands every pause to some piece. Where one lies between two peaks, it is the boundary instead."""
    duration = len(audible) * LEVEL_PERIOD
    pauses = [TimeSpan(start * LEVEL_PERIOD, stop * LEVEL_PERIOD) for start, stop in runs(~audible)]
    begins, ends = [], []
    for n, (earlier, later) in enumerate(pairwise([-np.inf, *peaks, np.inf])):
        between = [pause for pause in pauses if earlier < (pause.start + pause.end) / 2 < later]
        if n and between:
            between = between[min(sum(map(str.isdigit, texts[n - 1][1:])) // 2, len(between) - 1) :]
        boundary = duration if n == len(peaks) else min(starts[n] * _FRAME + _LAG, duration) if n else 0.0
        ends.append(between[0].start if between else boundary)
        begins.append(between[-1].end if between else boundary)
    spans, previous_end = [], 0.0
    for text, peak, begin, end in zip(texts, peaks, begins, ends[1:], strict=False):
        begin = max(begin, peak - longest_saying(text), previous_end)
        previous_end = max(begin, min(end, peak + longest_saying(text)))
        spans.append(TimeSpan(begin, previous_end))
    return spans
