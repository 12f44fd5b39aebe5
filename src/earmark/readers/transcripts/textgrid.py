"""Praat's TextGrid, long or short."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from earmark.errors import InputError
from earmark.readers.transcripts.cues import LATEST, Cue, Written, spaced
from earmark.records import Part, TimeSpan

Tier = Mapping[str, Any]

_WORDS = re.compile(r"(?i)(?<![a-z])(?:words?|ort(?:-mau)?|mots?)(?![a-z])|[词詞]")
_PHONES = re.compile(r"(?i)phon|(?<![a-z])(?:mau|kan)(?![a-z])|syll|音素")
_PAUSES = ("sil", "sp", "spn", "SIL", "{SL}", "{NS}", "{BR}", "{LG}")
_ROW = re.compile(r'"[^"]*(?:""[^"]*)*"|(?<!\S)-?[\d.]+(?:[eE][-+]?\d+)?(?!\S)')


def is_textgrid(opening: str) -> bool:
    return re.match(r'\s*File type ?= ?"ooTextFile', opening) is not None


def read_textgrid(text: str) -> list[Written]:
    """One for each tier of words, as an aligner writes one for each speaker."""
    tiers = [tier for tier in _tiers(text) if tier["class"] == "IntervalTier"]
    chosen = [tier for tier in tiers if _WORDS.search(tier["name"])]
    if not chosen and len(chosen := [tier for tier in tiers if not _PHONES.search(tier["name"])]) != 1:
        names = ", ".join(repr(tier["name"]) for tier in tiers[:10]) or "none with intervals"
        raise InputError(f'cannot tell which tier holds the words ({names}): name it "words"')
    return [Written(spaced(_cues(tier)), Part(None, tier["name"])) for tier in chosen]


def _tiers(text: str) -> Sequence[Tier]:
    from praatio.utilities.textgrid_io import parseTextgridStr  # type: ignore[import-untyped]

    # praatio needs each line in its place, and stops without a word at one that is not. So it is given the short
    # form, which is the long one less its labels, and the counts that the file states are checked.
    rows = _ROW.findall(text)
    try:
        if rows[1] != '"TextGrid"':
            raise InputError("a file of Praat's, but not a TextGrid")
        tiers: Sequence[Tier] = parseTextgridStr("\n".join([*rows[:2], "", *rows[2:], ""]), True)["tiers"]
        stated = [int(rows[n + 4]) for n, row in enumerate(rows) if row in ('"IntervalTier"', '"TextTier"')]
        if len(tiers) == int(rows[4]) and stated == [len(tier["entries"]) for tier in tiers]:
            return tiers
    except InputError:
        raise
    except (ValueError, IndexError):
        pass
    raise InputError("the TextGrid is damaged or cut off: it does not hold the tiers and intervals that it states")


def _cues(tier: Tier) -> list[Cue]:
    cues = []
    for number, (start, end, label) in enumerate(tier["entries"], 1):
        try:
            span = TimeSpan(float(start), float(end))
        except ValueError:
            span = None
        if not (span and 0 <= span.start <= span.end < LATEST):
            raise InputError(f"interval {number} of the tier {tier['name']!r} has impossible times")
        cues.append(Cue("" if label in _PAUSES else label, span))
    return cues
