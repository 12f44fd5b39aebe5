"""One call for one input. For many, a `Summarizer` keeps the models loaded."""

from typing import Any

from earmark.pipeline import Summarizer
from earmark.readers.inputs import Source
from earmark.records import Summary, Transcription
from earmark.settings import StrPath


def summarize(
    source: Source,
    *,
    audio: Source | None = None,
    clip: StrPath | None = None,
    report: StrPath | None = None,
    **options: Any,
) -> Summary:
    """`source` is the path or the bytes of a recording or a transcript. `options` are the fields of `Settings`."""
    return Summarizer(**options).summarize(source, audio=audio, clip=clip, report=report)


def transcribe(source: Source, *, audio: Source | None = None, **options: Any) -> Transcription:
    return Summarizer(**options).transcribe(source, audio=audio)
