"""Joins the steps: sound, words, scores, selection, summary."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from earmark.errors import InputError, RecognitionError
from earmark.facts.callback import mentions_to_ring, number_text
from earmark.facts.caller import caller_text, introduced_name
from earmark.facts.certainty import Rehear, settle
from earmark.facts.contacts import Contacts
from earmark.features.fluency import fluent
from earmark.features.phones import find_phone_numbers
from earmark.language import OTHER, detect_language, language_for
from earmark.language.reading import Reading
from earmark.language.script import in_script, script_of
from earmark.language.words import split_words
from earmark.methods import load_method
from earmark.methods.scores import Method, Scores
from earmark.readers.contacts import read_contacts
from earmark.readers.inputs import read_input
from earmark.records import Callback, Recording, Summary, Transcript, Transcription, Word, join_words
from earmark.selection import Numbers, select
from earmark.selection.budget import Budget, TextBudget, WordBudget
from earmark.selection.guards import find_guards
from earmark.settings import SCRIPTS, Settings, StrPath
from earmark.speech.activity import find_speech, may_be_a_noise
from earmark.speech.prosody import with_prosody
from earmark.speech.recognizer import Recognizer
from earmark.speech.whisper import WhisperRecognizer
from earmark.speech.words import heard_words
from earmark.writers.sms import sms_budgets

Source = StrPath | bytes


@dataclass(frozen=True, slots=True)
class _Message:
    source: str
    transcript: Transcript
    recording: Recording | None = None

    def fields(self, words: Sequence[Word]) -> dict[str, Any]:
        """What a `Transcription` and a `Summary` share."""
        return {
            "source": self.source,
            "status": "ok" if words else "no_speech",
            "language": self.transcript.language,
            "transcript": join_words(words) or None,
            "duration": self.recording and round(self.recording.duration, 3),
            "words": tuple(words),
        }


class Summarizer:
    """Keeps its models loaded. Takes the fields of `Settings`; `engine` stands in for Whisper."""

    def __init__(self, *, engine: Recognizer | None = None, **options: Any) -> None:
        self.settings = settings = Settings(**options)
        self._recognizer = engine or WhisperRecognizer(os.fspath(settings.recognizer) if settings.recognizer else None)
        self._contacts = Contacts(read_contacts(Path(settings.contacts))) if settings.contacts else None

    @cached_property
    def _method(self) -> Method:
        return load_method(self.settings.method, Path(self.settings.weights) if self.settings.weights else None)

    def transcribe(self, source: Source) -> Transcription:
        message = self._read(source)
        return Transcription(**message.fields(message.transcript.words))

    def summarize(self, source: Source) -> Summary:
        """`source` is the path or the bytes of a recording or a transcript."""
        return self._summarize(self._read(source))

    def summarize_text(self, text: str) -> Summary:
        return self._summarize(_Message("-", self._from_text(text)))

    def _read(self, source: Source) -> _Message:
        name = "-" if isinstance(source, bytes) else os.fspath(source)
        try:
            content = read_input(source if isinstance(source, bytes) else Path(source))
            if isinstance(content, str):
                return _Message(name, self._from_text(content))
            return _Message(name, self._from_sound(content), content)
        except (InputError, RecognitionError) as error:
            raise type(error)(f"{name}: {error}") from error

    def _from_text(self, text: str) -> Transcript:
        if not (words := split_words(text)):
            raise InputError("the transcript holds no words")
        language = self.settings.language or detect_language(words)
        if language == "zh" and (converted := in_script(text, self.settings.script or script_of(text))) != text:
            words = split_words(converted)
        return Transcript(words, language)

    def _from_sound(self, recording: Recording) -> Transcript:
        if not (speech := find_speech(recording)):
            return Transcript((), None)
        hearing = self._recognizer.recognize(recording, speech, self.settings.language)
        if not (words := heard_words(hearing, self.settings.script or SCRIPTS[0])):
            if may_be_a_noise(speech):
                return Transcript((), None)
            raise RecognitionError("there is speech in it, but no word could be made out")
        return Transcript(with_prosody(words, recording) if self.settings.prosody else words, hearing.language)

    def _summarize(self, message: _Message) -> Summary:
        words, code = list(message.transcript.words), message.transcript.language
        if not words:
            return Summary(**message.fields(words))
        reading = fluent(Reading.of(words, language_for(code)))
        method = "lead" if reading.language is OTHER else self.settings.method
        scorer = self._method if method == self.settings.method else load_method(method)
        scores = scorer.score(reading, by_ratio=self.settings.ratio is not None)
        reading = replace(reading, breaks=scores.breaks or reading.breaks)
        if self._contacts:
            for n, word in self._contacts.respell(reading, scores.names).items():
                words[reading.origins[n]] = word
            reading = replace(reading, words=[words[origin] for origin in reading.origins])

        rehear = message.recording and code and partial(self._recognizer.rehear, message.recording, code)
        callback, numbers = _callback(reading, scores, rehear or None)
        guards = find_guards(reading, scores.names)
        choices = (select(reading, scores, guards, numbers, budget) for budget in self._budgets(reading, words))
        chosen = max(choices, key=lambda selection: selection.gain)

        marked = [replace(word, score=0.0, kept=False) for word in words]
        for n, origin in enumerate(reading.origins):
            marked[origin] = replace(words[origin], score=round(float(scores.importance[n]), 3), kept=n in chosen.kept)
        caller = scores.caller or introduced_name(reading)
        return Summary(
            **message.fields(marked),
            summary=chosen.text,
            caller=caller_text(reading, caller) if caller else None,
            callback=callback,
            category=scores.category,
            urgent=scores.urgent,
            method=method,
        )

    def _budgets(self, reading: Reading, words: Sequence[Word]) -> Iterable[Budget]:
        if self.settings.ratio is not None:
            size = sum(reading.language.size(word.text) for word in words)
            return [WordBudget(max(1, round(self.settings.ratio * size)))]
        if self.settings.chars is not None:
            return [TextBudget(self.settings.chars)]
        return sms_budgets(" ".join(word.text for word in reading.words), reading.language.code)


def _callback(reading: Reading, scores: Scores, rehear: Rehear | None) -> tuple[Callback | None, Numbers]:
    found = find_phone_numbers(reading)
    texts = {number.words: number_text(reading, number, number.digits) for number in found if number.well_formed}
    if not (mentions := mentions_to_ring(reading, found, scores.callback_chances)):
        return None, Numbers(texts)
    callback, (best, *repeats) = settle(reading, mentions, rehear), mentions
    texts[best.words] = number_text(reading, best, callback.number) + ("" if callback.sure else "?")
    wanted = [best.words]
    if extension := next((mention.extension for mention in mentions if mention.extension), None):
        texts[extension.words] = reading.words[extension.words.start].text + reading.language.space + extension.digits
        wanted.append(extension.words)
    return callback, Numbers(texts, wanted if scores.keeps_callback else (), [repeat.words for repeat in repeats])
