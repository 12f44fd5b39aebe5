"""Reads a labelled corpus, hearing its audio where it has any. docs/corpora.md gives the format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import InputError, RecognitionError
from earmark.evaluation.marks import parse_marks
from earmark.evaluation.overlap import covered, letter_spans, letters
from earmark.language import detect_language
from earmark.language.script import has_han
from earmark.pipeline import Summarizer
from earmark.pipeline.aligning import check_within, letter_times
from earmark.pipeline.listening import from_text, measured
from earmark.progress import progress
from earmark.readers.inputs import naming, read_input
from earmark.readers.json_lines import read_json_lines
from earmark.records import Message, Reals, TimeSpan, Transcript, Word
from earmark.speech.frames import Mask


@dataclass(frozen=True)
class Labelled:
    """A message with reference words, of which each labeller kept some.

    The two sets of spans are in seconds, or in letters where there are no times.
    """

    place: str
    message: Message
    spans: Reals  # (word of the message, 2)
    reference: Sequence[str]
    reference_spans: Reals
    masks: Mask  # (labeller, reference word)
    tokens: int  # as the corpus counts them, punctuation included

    @property
    def important(self) -> Mask:
        """For each word of the message, whether it mostly overlaps words that most labellers kept."""
        spoken = covered(self.spans, self.reference_spans)
        kept = covered(self.spans, self.reference_spans[self.masks.mean(axis=0) >= 0.5])
        important: Mask = kept > np.maximum(spoken / 2, 0.25)
        return important


@dataclass(frozen=True)
class Case:
    """A voicemail with its facts listed."""

    place: str
    message: Message
    row: Mapping[str, Any]


def read_corpus(path: Path, listener: Summarizer) -> Iterator[Labelled | Case]:
    rows = list(read_json_lines(path))
    folder = path if path.is_dir() else path.parent
    with progress("Reading", len(rows)) as done:
        for count, (place, row) in enumerate(rows, 1):
            try:
                yield _read_row(place, row, folder / row["audio"] if row.get("audio") else None, listener)
            except (InputError, RecognitionError) as error:
                raise InputError(f"{place}: {error}") from error
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                shapes = 'marked "text", "tokens" with masks in "keep", timed "words", or "text" with "facts"'
                raise InputError(f"{place}: not a labelled example, which has {shapes}") from error
            done(count)


def _read_row(place: str, row: Mapping[str, Any], audio: Path | None, listener: Summarizer) -> Labelled | Case:
    if "words" in row:
        return _timed(place, row["words"], audio, listener)
    if "facts" in row:
        _check_case(row)
        message = listener.read(audio) if audio else Message(place, from_text(row["text"], listener.settings))
        return Case(place, message, row)
    if "tokens" in row:
        tokens, masks = row["tokens"], row["keep"]
        if not masks or any(len(mask) != len(tokens) for mask in masks):
            raise InputError(f'each mask in "keep" must have one entry for each of the {len(tokens)} tokens')
        text = ("" if has_han("".join(tokens)) else " ").join(tokens)
    else:
        marked = parse_marks(row["text"])
        tokens, masks = (
            [word.text for word in marked.words],
            [[label not in ("drop", "wrong") for label in marked.labels]],
        )
        text = "".join(word.text + word.after for word in marked.words)
    transcript = from_text(text, listener.settings)
    spoken = [n for n, token in enumerate(tokens) if letters(token)]
    reference = [tokens[n] for n in spoken]
    message, places = Message(place, transcript), letter_spans(reference)
    spans = letter_spans([word.text for word in transcript.words])
    if audio:
        message = listener.but(language=listener.settings.language or transcript.language).read(audio)
        places = _aligned(text, places, message, listener)
        spans = np.array([word.span for word in message.transcript.words])
    return Labelled(place, message, spans, reference, places, np.array(masks, bool)[:, spoken], len(tokens))


def _check_case(row: Mapping[str, Any]) -> None:
    lists = [fact["any"] for fact in row["facts"] if fact["kind"]]
    lists += [[rule["if"], *rule["unless"]] for rule in row.get("misleading", ())]
    lists += [[row["text"], row.get("callback") or ""]]
    if not all(isinstance(phrases, list) and all(isinstance(phrase, str) for phrase in phrases) for phrases in lists):
        raise InputError('"any" and "unless" must be lists of texts, and "callback" a text of digits')


def _aligned(text: str, places: Reals, message: Message, listener: Summarizer) -> Reals:
    """The times of the stretches of `text`'s letters in `places`."""
    recording, language = message.recording, message.transcript.language
    if not (recording and language):
        raise InputError(f"{message.source} holds no speech to match its labels")
    with naming(message.source):
        timed = letter_times(text, language, recording, listener.engine)
    return np.array([(timed[start].start, timed[stop - 1].end) for start, stop in places.astype(int)])


def _timed(place: str, rows: Sequence[Mapping[str, Any]], audio: Path | None, listener: Summarizer) -> Labelled:
    """Words as `summarize --json` gives them, with `kept` as the label."""
    words = tuple(
        Word(
            row["text"].strip(),
            row.get("after", "" if has_han(row["text"]) else " "),
            None if row.get("start") is None else TimeSpan(float(row["start"]), float(row["end"])),
            None if row.get("confidence") is None else float(row["confidence"]),
        )
        for row in rows
    )
    if not words or not all(word.text for word in words):
        raise InputError('"words" is empty, or holds a word with no text')
    recording = read_input(audio) if audio else None
    if isinstance(recording, str):
        raise InputError(f"{audio} is not audio")
    if recording:
        check_within(words, recording, str(audio))
    message = measured(
        Message(place, Transcript(words, listener.settings.language or detect_language(words)), recording)
    )
    texts = [word.text for word in words]
    spans = letter_spans(texts, least=1)
    return Labelled(place, message, spans, texts, spans, np.array([[row["kept"] for row in rows]], bool), len(words))
