"""SRT and WebVTT, and the timed lines that Whisper prints.

Not read with pysubs2, which drops a number on the file's last line, and takes notes and cue names for speech.
"""

import html
import re
from collections.abc import Sequence

from earmark.errors import InputError
from earmark.readers.transcripts.cues import Cue, Written, spaced
from earmark.records import Seconds, TimeSpan

_TIME = r"(?:(?:\d{1,3}:)?\d\d?:\d\d[.,]\d{1,3}|\d\d?:\d\d:\d\d)"
_TIMING = re.compile(rf"(?P<printed>\[)?(?P<start>{_TIME})\s*-->\s*(?P<end>{_TIME})(?(printed)\]|(?!\S))(?P<rest>.*)")
_BROKEN_TIMING = re.compile(r"[\d:.,\s-]*-->|\d\d:\d\d:\d\d[.,]\d{3}(?!\d)")
_SETTINGS = re.compile(r"\s(?:align|line|position|region|size|vertical|[XY][12]):\S+")
_NOT_SPEECH = re.compile(r"^(?:NOTE|STYLE|REGION|WEBVTT)(?!\S).*(?:\n.+)*", re.MULTILINE)
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\[[^\[\]\d]*\]:?|\[SPEAKER_\d+\]:?")


def is_subtitles(opening: str) -> bool:
    lines = [line for line in map(str.strip, opening.split("\n")) if line]
    return opening.lstrip().startswith("WEBVTT") or any(map(_TIMING.match, lines[:4]))


def read_subtitles(text: str) -> list[Written]:
    lines = [line.strip() for line in text.split("\n")]
    timings = {n: found for n, line in enumerate(lines) if (found := _TIMING.match(line))}
    for n, line in enumerate(lines):
        if n not in timings and _BROKEN_TIMING.match(line):
            raise InputError(f"line {n + 1}: a cue's times must read like 00:00:01,500 --> 00:00:03,000")
    is_vtt = text.lstrip().startswith("WEBVTT")
    if not (timings or is_vtt):
        raise InputError("not subtitles: no line gives a cue's times")
    starts = list(timings)
    numbered = bool(starts) and "".join(lines[: starts[0]])[-1:].isdigit()
    cues = []
    for at, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        timing, body = timings[at], lines[at + 1 : stop]
        if stop < len(lines):
            body = _without_next_name(body, numbered, is_vtt)
        said = "\n".join([*filter(None, [_SETTINGS.sub("", timing["rest"]).strip()]), *body])
        if is_vtt:
            first, _, others = said.partition("\n\n")
            said = f"{first}\n{_NOT_SPEECH.sub('', others)}"
        span = TimeSpan(_seconds(timing["start"]), _seconds(timing["end"]))
        if span.end < span.start:
            raise InputError(f"line {at + 1}: the cue ends before it starts")
        cues.append(Cue(said.strip(), span))
    cues.sort(key=lambda cue: cue.span.start if cue.span else 0)
    return [Written(spaced(Cue(_plain(cue.text), cue.span) for cue in _said_once(cues)))]


def _without_next_name(body: list[str], numbered: bool, is_vtt: bool) -> list[str]:
    """A cue's number or name stands above its times, so it trails the text of the cue before."""
    if is_vtt:
        return body[:-1] if body[-2:-1] == [""] and (len(body) > 2 or numbered) else body
    last = max((n for n, line in enumerate(body) if line), default=None)
    return body[:last] if numbered and last is not None and body[last].isdigit() else body


def _seconds(time: str) -> Seconds:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(part) * 60**power for power, part in enumerate(parts)), 3)


def _plain(text: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", text).replace("\\N", " ")).split())


def _said_once(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Two styles show each word in several cues."""
    marked = [re.findall("<u>([^<>]*)</u>", cue.text) for cue in cues]
    repeats = any(_plain(cues[n].text) == _plain(cues[n - 1].text) for n in range(1, len(cues)) if marked[n])
    if repeats:  # Whisper's --highlight_words: the line again for each word, which is underlined
        return [Cue(" ".join(words), cue.span) for cue, words in zip(cues, marked, strict=True)]
    if not any("><c>" in cue.text for cue in cues):
        return cues
    fresh, previous = [], None  # YouTube's rolling captions: each cue opens with the line before
    for cue in cues:
        lines = [line for line in map(_plain, cue.text.split("\n")) if line]
        fresh.append(Cue(" ".join(lines[1:] if lines[:1] == previous else lines), cue.span))
        previous = lines[-1:]
    return fresh
