"""Joins the steps: sound, words, scores, selection, summary."""

import os
from collections.abc import Generator, Iterable
from copy import copy
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from earmark.errors import InputError, RecognitionError, SettingsError
from earmark.facts.contacts import Contacts
from earmark.methods import load_method
from earmark.pipeline.batch import Input, inputs_at, results_of
from earmark.pipeline.listening import from_text, listen, measured
from earmark.pipeline.summarizing import summary_of
from earmark.readers.contacts import read_contacts
from earmark.readers.inputs import Content, Source, naming, only, read_contents
from earmark.records import Message, Summary, Transcription
from earmark.settings import LANGUAGES, Settings, StrPath
from earmark.speech.recognizer import Recognizer
from earmark.speech.whisper import WhisperRecognizer
from earmark.writers.files import check_target, write_whole

Many = Source | Iterable[Source | Input]


class Summarizer:
    """Keeps its models loaded. Takes the fields of `Settings`; `engine` stands in for Whisper."""

    def __init__(self, *, engine: Recognizer | None = None, **options: Any) -> None:
        self.settings = settings = Settings(**options)
        self.engine = engine or WhisperRecognizer(os.fspath(settings.recognizer) if settings.recognizer else None)
        self._contacts = _contacts_in(settings.contacts)
        self._load_method = cache(load_method)

    def but(self, **options: Any) -> "Summarizer":
        """One with some settings changed, which shares the loaded models."""
        if "recognizer" in options:
            raise SettingsError("changing recognizer needs a new Summarizer")
        other = copy(self)
        other.settings = replace(self.settings, **options)
        if "contacts" in options:
            other._contacts = _contacts_in(other.settings.contacts)
        return other

    def read(self, source: Source | Content, *, audio: Source | None = None) -> Message:
        """`source` is the path or the bytes of a recording, a mail or a transcript. Recognition happens here.

        `audio` is a transcript's recording.
        """
        content = _content(source, audio)
        try:
            return listen(content, self.engine, self.settings)
        except (InputError, RecognitionError) as error:
            raise type(error)(f"{content.source}: {error}") from error

    def read_all(self, source: Source, *, audio: Source | None = None) -> list[Message]:
        """For a file that may hold several messages, such as a CTM file with two channels."""
        return [self.read(content) for content in read_contents(source, audio)]

    def transcribe(self, source: Source | Content | Message, *, audio: Source | None = None) -> Transcription:
        message = source if isinstance(source, Message) else self.read(source, audio=audio)
        return Transcription(**message.fields(message.transcript.words))

    def transcribe_many(self, sources: Many) -> Generator[Transcription, None, None]:
        """See `summarize_many`."""
        return results_of(_inputs(sources), lambda content: partial(self.transcribe, content), Transcription)

    def summarize_many(self, sources: Many) -> Generator[Summary, None, None]:
        """Every message in some files or folders, in order, a core to each. One that fails has the status `error`."""
        return results_of(_inputs(sources), lambda content: partial(self.summarize, content), Summary)

    def summarize_text(self, text: str) -> Summary:
        return self.summarize(Message("-", from_text(text, self.settings)))

    def summarize(
        self,
        source: Source | Content | Message,
        *,
        audio: Source | None = None,
        clip: StrPath | None = None,
        report: StrPath | None = None,
    ) -> Summary:
        """`clip` and `report` are files to write as well, unless there is no speech."""
        given = source if isinstance(source, Message) else _content(source, audio)
        for target, suffixes in ((clip, (".wav",)), (report, (".html", ".htm"))):
            if target:
                check_target(Path(target), suffixes, [name for name in (given.source, given.audio) if name])
        if clip and not given.recording:
            raise InputError(f"{given.source}: a clip needs audio, and this is a transcript: give its audio too")
        message = given if isinstance(given, Message) else self.read(given)
        is_timed = all(word.span for word in message.transcript.words)
        if clip and not is_timed:
            raise InputError(f"{message.source}: a clip needs word times, which cannot be found in this language")
        if not message.transcript.words:
            return Summary(**message.fields(()))
        settings, language = self.settings, message.transcript.language
        if language not in LANGUAGES:
            ratio = 0.5 if settings.ratio == "auto" else settings.ratio
            settings = Settings(method="lead", chars=settings.chars, ratio=ratio, prefix=settings.prefix)
        method = self._load_method(settings.method, Path(settings.weights) if settings.weights else None)
        if method.needs_prosody or report:
            message = measured(message)
        rehear = (
            partial(self.engine.rehear, message.recording, language)
            if message.recording and is_timed and language in LANGUAGES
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


def _inputs(sources: Many) -> list[Input]:
    several = [sources] if isinstance(sources, str | bytes | os.PathLike) else sources
    return [entry for source in several for entry in ([source] if isinstance(source, Input) else inputs_at(source))]


def _contacts_in(path: StrPath | None) -> Contacts | None:
    return _read_contacts(Path(path), os.path.exists(path) and os.path.getmtime(path)) if path else None


@lru_cache(maxsize=64)
def _read_contacts(path: Path, changed: float) -> Contacts:
    """A list is read again only once it has changed."""
    return Contacts(read_contacts(path))


def _content(source: Source | Content, audio: Source | None) -> Content:
    if isinstance(source, Content):
        return source
    contents = read_contents(source, audio)
    with naming(contents[0].source):
        return only(contents)
