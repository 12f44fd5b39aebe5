"""Joins the steps: sound, words, scores, selection, summary."""

import os
from copy import copy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from earmark.errors import InputError, RecognitionError, SettingsError
from earmark.facts.contacts import Contacts
from earmark.methods import load_method
from earmark.pipeline.listening import from_sound, from_text, measured
from earmark.pipeline.summarizing import summary_of
from earmark.readers.contacts import read_contacts
from earmark.readers.inputs import read_input
from earmark.records import Message, Summary, Transcription
from earmark.settings import LANGUAGES, Settings, StrPath
from earmark.speech.recognizer import Recognizer
from earmark.speech.whisper import WhisperRecognizer
from earmark.writers.files import check_target, write_whole

Source = StrPath | bytes


class Summarizer:
    """Keeps its models loaded. Takes the fields of `Settings`; `engine` stands in for Whisper."""

    def __init__(self, *, engine: Recognizer | None = None, **options: Any) -> None:
        self.settings = settings = Settings(**options)
        self.engine = engine or WhisperRecognizer(os.fspath(settings.recognizer) if settings.recognizer else None)
        self._contacts = Contacts(read_contacts(Path(settings.contacts))) if settings.contacts else None
        self._load_method = cache(load_method)

    def but(self, **options: Any) -> "Summarizer":
        """One with some settings changed, which shares the loaded models."""
        if fixed := options.keys() & {"recognizer", "contacts"}:
            raise SettingsError(f"changing {fixed.pop()} needs a new Summarizer")
        other = copy(self)
        other.settings = replace(self.settings, **options)
        return other

    def read(self, source: Source) -> Message:
        """`source` is the path or the bytes of a recording or a transcript. Recognition happens here."""
        name = "-" if isinstance(source, bytes) else os.fspath(source)
        try:
            content = read_input(source if isinstance(source, bytes) else Path(source))
            if isinstance(content, str):
                return Message(name, from_text(content, self.settings))
            message = Message(name, from_sound(content, self.engine, self.settings), content)
        except (InputError, RecognitionError) as error:
            raise type(error)(f"{name}: {error}") from error
        return measured(message) if self.settings.prosody else message

    def transcribe(self, source: Source) -> Transcription:
        message = self.read(source)
        return Transcription(**message.fields(message.transcript.words))

    def summarize_text(self, text: str) -> Summary:
        return self.summarize(Message("-", from_text(text, self.settings)))

    def summarize(
        self, source: Source | Message, *, clip: StrPath | None = None, report: StrPath | None = None
    ) -> Summary:
        """`clip` and `report` are files to write as well, unless there is no speech."""
        for target, suffixes in ((clip, (".wav",)), (report, (".html", ".htm"))):
            if target:
                check_target(Path(target), suffixes, None if isinstance(source, bytes | Message) else Path(source))
        message = source if isinstance(source, Message) else self.read(source)
        if clip and not message.recording:
            raise InputError(f"{message.source}: a clip needs audio, and this is a transcript")
        if not message.transcript.words:
            return Summary(**message.fields(()))
        settings, language = self.settings, message.transcript.language
        if language not in LANGUAGES:
            ratio = 0.5 if settings.ratio == "auto" else settings.ratio
            settings = Settings(method="lead", chars=settings.chars, ratio=ratio)
        method = self._load_method(settings.method, Path(settings.weights) if settings.weights else None)
        if method.needs_prosody or report:
            message = measured(message)
        rehear = (
            partial(self.engine.rehear, message.recording, language)
            if message.recording and language in LANGUAGES
            else None
        )
        summary = summary_of(message, method, settings, self._contacts, rehear)
        if clip and message.recording:
            from earmark.writers.clip import clip_wav

            write_whole(Path(clip), clip_wav(summary.words, message.recording))
        if report:
            from earmark.writers.report import report_html

            write_whole(Path(report), report_html(summary, message).encode(errors="replace"))
        return summary
