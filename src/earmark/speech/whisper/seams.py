"""Finds a number that the cut between two windows may have split: cuts fall in pauses, and numbers hold pauses."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from earmark.language import mentions_number
from earmark.records import Seconds, TimeSpan
from earmark.speech.recognizer import Piece
from earmark.speech.track import SpeechTrack

_FARTHEST: Seconds = 14.0  # from the cut, so that both sides fit one window
_CLEAR_PAUSE: Seconds = 0.1
_MOST_PIECES = 200  # more than anyone says within that reach


class Seam(NamedTuple):
    """A stretch to hear again, in place of the earlier window's pieces from `first` on and the later's up to `stop`."""

    span: TimeSpan
    first: int
    stop: int


def seam_in_number(track: SpeechTrack, earlier: Sequence[Piece], later: Sequence[Piece], cut: Seconds) -> Seam | None:
    # Either side is enough: Whisper often drops or mishears the stub of a number on the other.
    if not (_opens_with_number(reversed(earlier)) or _opens_with_number(later)):
        return None
    before, after = _nearest_break(earlier, cut, max(0, len(earlier) - _MOST_PIECES)), _nearest_break(later, cut, 0)
    if not (before and after):
        return None
    (first, opening), (stop, closing) = before, after
    start, end = (track.quietest(TimeSpan(gap.start - 0.05, gap.end + 0.05), 4) for gap in (opening, closing))
    return Seam(TimeSpan(start, end), first, stop)


def _opens_with_number(pieces: Iterable[Piece]) -> bool:
    return mentions_number(next((piece.text for piece in pieces if piece.span), ""))


def _nearest_break(pieces: Sequence[Piece], cut: Seconds, skipped: int) -> tuple[int, TimeSpan] | None:
    """The word nearest `cut` that does not go on with a number, and the gap before it. Clear pauses come first."""
    timed = [(n, piece.text, piece.span) for n, piece in enumerate(pieces[skipped:], skipped) if piece.span]
    breaks = [
        (n, TimeSpan(previous.end, span.start))
        for (_, previous_text, previous), (n, text, span) in pairwise(timed)
        if abs(span.start - cut) < _FARTHEST
        and (text[0].isspace() or not text.isascii())
        and not (mentions_number(previous_text) and mentions_number(text))
    ]
    return min(
        breaks, key=lambda each: (each[1].end - each[1].start < _CLEAR_PAUSE, abs(each[1].end - cut)), default=None
    )
