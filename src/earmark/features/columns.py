"""The ten features of Koumpis, Renals and Niranjan (2001), Table 1, and the tagger's score as an eleventh."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.features.spans import find_names, find_values
from earmark.language.reading import Reading
from earmark.language.script import has_han
from earmark.records import Reals, Word

FEATURE_NAMES = {
    1: "confidence",
    2: "collection frequency",
    3: "entity match",
    4: "duration",
    5: "pause before",
    6: "pause after",
    7: "energy",
    8: "pitch slope",
    9: "pitch",
    10: "pitch range",
    11: "tagger",
}
TAGGER_FEATURE = 11
Columns = dict[int, Reals]
"""By feature number. One that the input cannot give is absent."""

_PAUSE = 0.03  # seconds
_CHINESE_NAME_TAGS = ("nr", "ns", "nt", "nz")


@dataclass(frozen=True)
class Collection:
    """What the features need to know about the training messages."""

    messages: int
    holding: dict[str, int]  # how many messages hold each word
    names: list[str]  # known to be names even without a capital
    duration_mean: float
    duration_spread: float

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "Collection":
        holding = Counter(text for reading in readings for text in set(reading.keys))
        named = Counter(
            text for reading in readings for text in {reading.keys[n] for name in find_names(reading) for n in name}
        )
        durations = [word.span.end - word.span.start for reading in readings for word in reading.words if word.span]
        return cls(
            len(readings),
            dict(sorted(holding.items())),
            sorted(text for text, count in named.items() if count > 0.7 * holding[text]),
            float(np.mean(durations or [0])),
            float(np.std(durations or [0])) or 1.0,
        )


def word_columns(reading: Reading, collection: Collection, *, in_collection: bool = False) -> Columns:
    """A training message is left out of its own counts, or its rarest words would look commoner than new ones."""
    words = reading.words
    holding = np.array([collection.holding.get(text, 0) for text in reading.keys]) - in_collection
    columns = {2: np.log((collection.messages + 1 - in_collection) / (holding + 1)), 3: _entities(reading, collection)}
    if (confidence := _filled([word.confidence for word in words])) is not None:
        columns[1] = np.log(np.maximum(confidence, 1e-4))
    if (duration := _filled([word.span and word.span.end - word.span.start for word in words])) is not None:
        columns[4] = (duration - collection.duration_mean) / collection.duration_spread
        columns[5], columns[6] = _pauses(words)
    if any(word.prosody for word in words):
        columns |= _from_sound(words)
    return dict(sorted(columns.items()))


def _filled(values: Sequence[float | None]) -> Reals | None:
    """None if no word has the value. A numeral that alone lacks it gets the message's mean."""
    column = np.array(values, float)
    return None if np.isnan(column).all() else np.where(np.isnan(column), np.nanmean(column), column)


def _entities(reading: Reading, collection: Collection) -> Reals:
    listed = set(collection.names)
    matches = np.array([text in listed or _is_chinese_name(text) for text in reading.keys], float)
    for words in (*find_names(reading), *(value.words for value in find_values(reading))):
        matches[words] = 1
    return matches


def _is_chinese_name(text: str) -> bool:
    """By the segmenter's dictionary."""
    if not has_han(text):
        return False
    import rjieba

    return any(tag.startswith(_CHINESE_NAME_TAGS) for _, tag in rjieba.tag(text))


def _pauses(words: Sequence[Word]) -> tuple[Reals, Reals]:
    if all(word.prosody for word in words):
        pauses = np.array([(word.prosody.pause_before, word.prosody.pause_after) for word in words if word.prosody])
        return (pauses[:, 0] > _PAUSE).astype(float), (pauses[:, 1] > _PAUSE).astype(float)
    times = np.array([word.span or (np.nan, np.nan) for word in words])
    gaps = np.concatenate([[1], times[1:, 0] - times[:-1, 1] > _PAUSE, [1]]).astype(float)
    return gaps[:-1], gaps[1:]


def _from_sound(words: Sequence[Word]) -> Columns:
    def measured(name: str) -> Reals:
        column = _filled([getattr(word.prosody, name, None) for word in words])
        return np.zeros(len(words)) if column is None else column

    def standard(column: Reals) -> Reals:
        scores: Reals = (column - column.mean()) / (column.std() or 1)
        return scores

    pitch = measured("pitch_hz")
    return {
        7: standard(10 ** (measured("energy_db") / 20)),
        8: standard(measured("pitch_slope_hz_per_s")),
        9: standard(pitch),
        10: measured("pitch_range_hz") / (pitch.std() or pitch.mean() or 1),
    }
