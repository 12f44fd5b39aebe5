"""NIST's CTM: recording, channel, start, duration, word, and perhaps a confidence."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from earmark.errors import InputError
from earmark.readers.transcripts.cues import LATEST, Cue, Written, spaced
from earmark.records import Part, TimeSpan

# Decimals are asked for, since "Ring me 555 0143 today" has the same shape otherwise.
_ROW = re.compile(r"\S+\s+\S+\s+(?:0|\d*[.,]\d+)\s+\d*[.,]\d+\s+\S+(?:\s+\S+){0,3}")
_NO_CONFIDENCE = ("na", "<na>", "-", "*")


def is_ctm(opening: str) -> bool:
    rows = [line for _, line in _rows(opening)]
    return 2 * sum(_ROW.fullmatch(row) is not None for row in rows) > len(rows)


def read_ctm(text: str) -> list[Written]:
    """One for each channel of each recording. Of several alternatives, the first is read."""
    channels: dict[Part, list[Cue]] = defaultdict(list)
    in_other_alternative = False
    for number, line in _rows(text):
        cells = line.split()
        if len(cells) > 4 and cells[4].upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            in_other_alternative = cells[4].upper() == "<ALT>"
        elif not in_other_alternative:
            try:
                cue = _cue(cells)
            except ValueError:
                columns = "recording, channel, start, duration, word and perhaps confidence, parted by spaces"
                raise InputError(f"line {number}: not CTM, which has {columns}") from None
            channels[Part(cells[0], cells[1])].append(cue)
    if in_other_alternative:
        raise InputError("an <ALT> has no <ALT_END>")
    # Some recognisers put a log-likelihood in that column.
    are_chances = all(0 <= round(cue.confidence or 0, 2) <= 1 for cues in channels.values() for cue in cues)
    return [
        Written(spaced(cue if are_chances else replace(cue, confidence=None) for cue in _in_order(cues)), part)
        for part, cues in channels.items()
    ]


def _rows(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return ((number, line) for number, line in lines if line and not line.startswith(";;"))


def _in_order(cues: list[Cue]) -> list[Cue]:
    return sorted(cues, key=lambda cue: cue.span.start if cue.span else 0)


def _cue(cells: list[str]) -> Cue:
    _, _, start, duration, word, *rest = cells
    begins, lasts = (float(cell.replace(",", ".")) for cell in (start, duration))
    if not (0 <= begins < LATEST and 0 <= lasts < LATEST):
        raise ValueError
    confidence = float(rest[0].replace(",", ".")) if rest and rest[0].lower() not in _NO_CONFIDENCE else None
    untagged = re.split(r"(?<!\\);(?=.)", word)[0].replace("\\;", ";")
    # Brackets mark an optional word, and a number in them marks a way to pronounce it.
    bare = re.sub(r"^\((\D+)\)$|(?<=[^\W\d])\(\d\)$", r"\1", untagged)
    return Cue("" if bare == "@" else bare, TimeSpan(begins, round(begins + lasts, 6)), confidence)
