"""The JSON of Whisper and its relatives, and our own: one object, or one a line."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from earmark.errors import InputError
from earmark.language.script import has_han
from earmark.readers.transcripts.cues import LATEST, Cue, Written, is_noise, spaced
from earmark.records import Part, TimeSpan

Row = Mapping[str, Any]

_CONFIDENCES = ("confidence", "probability", "score", "conf")
_WORD_LISTS = ("words", "word_segments", "result")
_NOT_SPACE = re.compile(r"\S")
_LANGUAGE_NAMES = {"english": "en", "chinese": "zh", "mandarin": "zh"}
_MOST_SKIPPED = 200  # characters of a segment's text between one listed word and the next


def is_json(opening: str) -> bool:
    return re.match(r'\s*(?:\[\s*)?\{\s*"', opening) is not None


def may_hold_words(opening: str) -> bool:
    """A folder may hold JSON of any other kind."""
    return re.search(r'"(?:segments|word_segments|words?|text|transcript)"\s*:', opening) is not None


def read_json_words(text: str) -> list[Written]:
    values = list(_values(text))
    try:
        if len(values) == 1 and isinstance(values[0], list) and any("status" in row for row in values[0]):
            values = values[0]  # our lines, gathered in an array
        return [_written(value, number) for number, value in enumerate(values, 1)]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError('JSON, but not a transcript, which has "segments", "words" or "text"') from error


def _values(text: str) -> Iterator[Any]:
    decoder, at = json.JSONDecoder(), 0
    while found := _NOT_SPACE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}: not JSON ({error.msg})") from error
        except (RecursionError, ValueError) as error:
            raise InputError("the JSON is nested too deeply, or holds an endless number") from error
        yield value


def _written(value: Any, number: int) -> Written:
    row: Row = {"words" if _are_words(value) else "segments": value} if isinstance(value, list) else value
    source, own = row.get("source"), row.get("part")
    part = Part(source if isinstance(source, str) else str(number), None)
    if isinstance(own, dict):
        part = Part(*(name and str(name) for name in (own.get("recording") or part.recording, own.get("channel"))))
    if row.get("status") == "error":
        return Written((), part, error=f"it records a failure: {' '.join(str(row.get('error')).split())}")
    words = _words_of(row)
    if words and all("after" in word for word in words):
        return Written(list(_ours(words)), part, _language(row))
    segments = row.get("segments")
    if segments and (not words or any(map(_words_of, segments))):  # WhisperX lists every word twice
        cues = _joined([_passage(segment, _words_of(segment), _span(segment)) for segment in segments])
    elif words or "text" in row or "transcript" in row:
        cues = _passage(row, words, None)
    elif segments == [] or any(row.get(name) == [] for name in _WORD_LISTS):
        cues = []
    else:
        raise KeyError("segments")
    return Written(cues, part, _language(row), in_pieces=True)


def _are_words(rows: Sequence[Row]) -> bool:
    return any("word" in row or "after" in row for row in rows)


def _words_of(row: Row) -> Sequence[Row]:
    return next((row[name] for name in _WORD_LISTS if row.get(name)), ())


def _language(row: Row) -> str | None:
    stated = str(row.get("language") or "").strip().lower()
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", _LANGUAGE_NAMES.get(stated, stated))
    return code[1] if code else None


def _ours(words: Sequence[Row]) -> Iterator[Cue]:
    """Our `score` is a word's importance, and no confidence."""
    for shared, group in groupby(words, lambda word: None if _span(word) else word.get("cue")):
        cues = [Cue(_text(word) + word["after"], _span(word), _chance(word.get("confidence"))) for word in group]
        yield from [Cue("".join(cue.text for cue in cues), _span(shared))] if shared else cues


def _passage(row: Row, words: Sequence[Row], span: TimeSpan | None) -> list[Cue]:
    text = _text(row) if "text" in row or not (words or "transcript" in row) else row.get("transcript") or ""
    if not words:
        return [] if is_noise(text) else [Cue(text.strip(), span)]
    names = [name for name in _CONFIDENCES if name != "score" or "kept" not in words[0]]
    cues = [Cue(_text(word), _span(word), _chance(next((word[n] for n in names if n in word), None))) for word in words]
    cues = [cue for cue in cues if cue.text.strip() and not is_noise(cue.text)]
    if laid := _laid_over(text, cues):
        return laid
    return cues if any(cue.text[0].isspace() for cue in cues) else spaced(cues)


def _laid_over(text: str, cues: Sequence[Cue]) -> list[Cue] | None:
    """The text has the spacing and punctuation, and any word that the list left out. None if the two differ."""
    laid, at = [], 0
    for cue in cues:
        word = cue.text.strip()
        start = text.find(word, at, at + _MOST_SKIPPED + len(word))
        while start > at and (_splits_a_word(text, start) or _splits_a_word(text, start + len(word))):
            if text[at:start].isspace():
                break
            start = text.find(word, start + 1, at + _MOST_SKIPPED + len(word))
        if start < 0:
            return None
        laid += [Cue(text[at:start]), replace(cue, text=word)]
        at = start + len(word)
    return [Cue(" ") if is_noise(cue.text) else cue for cue in (*laid, Cue(text[at:])) if cue.text]


def _splits_a_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and pair.isalnum() and not has_han(pair)


def _joined(passages: Sequence[list[Cue]]) -> list[Cue]:
    cues: list[Cue] = []
    for passage in filter(None, passages):
        if cues and not cues[-1].text.endswith(tuple("，。？！；：、")):
            cues.append(Cue(" "))
        cues += passage
    return cues


def _text(row: Row) -> str:
    if not isinstance(text := row.get("word", row.get("text")), str):
        raise InputError('a word or a segment has no "text"')
    return text


def _number(value: Any) -> float | None:
    try:
        return None if value is None else float(value)
    except (ValueError, OverflowError):
        raise InputError(f"a time or a confidence must be a number, not {str(value)[:20]!r}") from None


def _span(row: Row) -> TimeSpan | None:
    """Aligners leave a numeral with no times, or with NaN, or ending before it starts."""
    start, end = _number(row.get("start")), _number(row.get("end"))
    return TimeSpan(start, end) if start is not None and end is not None and 0 <= start <= end < LATEST else None


def _chance(value: Any) -> float | None:
    number = _number(value)
    return number if number is not None and 0 <= number <= 1 else None
