"""Transcription in the shapes that OpenAI's clients and FusionPBX expect. Nothing is kept afterwards."""

from math import log
from statistics import fmean
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import Field

from earmark.records import TimeSpan, Transcription, Word, join_words
from earmark.service.context import Context
from earmark.service.store.messages import TRANSCRIPTION
from earmark.service.web import actions
from earmark.service.web.access import Caller, Service
from earmark.service.web.uploads import UploadRoute, accept, failure_status, wait_for
from earmark.settings import LANGUAGES
from earmark.writers.transcripts import cues, write_transcript

router = APIRouter(route_class=UploadRoute)
_LANGUAGE_NAMES = {"en": "english", "zh": "chinese"}


class Asked(actions.Form):
    file: UploadFile
    model: str | None = Field(None, description="ignored: the service's own recogniser is used")
    language: str | None = Field(None, description="`en` or `zh`; any other is detected")
    response_format: Literal["json", "text", "srt", "vtt", "verbose_json", "diarized_json"] = "json"
    stream: Literal["false", "False", "0"] | None = Field(None, description="streaming is not offered")


Upload = Annotated[Asked, Form(media_type="multipart/form-data")]


@router.post("/v1/audio/transcriptions")
def openai_transcription(form: Upload, service: Service, visitor: Caller) -> Response:
    """As OpenAI's. `verbose_json` always has both words and segments. Speakers are not told apart."""
    return _answer(_transcribe(service, form, visitor.mailbox), form.response_format)


@router.post("/transcribe")
def fusionpbx_transcription(form: Upload, service: Service, visitor: Caller) -> Response:
    """For FusionPBX's `local` engine, which expects segments in `json`."""
    shape = "verbose_json" if form.response_format == "json" else form.response_format
    return _answer(_transcribe(service, form, visitor.mailbox), shape)


def _transcribe(context: Context, form: Asked, mailbox: str | None) -> Transcription:
    language = code if (code := (form.language or "").lower().replace("_", "-").split("-")[0]) in LANGUAGES else None
    number = accept(context, form.file, mailbox, settings={"language": language}, via=TRANSCRIPTION)
    try:
        message, rows = wait_for(context, number), context.store.messages.words(number)
    finally:
        context.store.messages.delete(number)
    if message.status not in ("ok", "no_speech"):
        status, headers = failure_status(message)
        raise HTTPException(status, message.result.get("error") or "it was not done in time", headers)
    if any(row["start"] is None for row in rows):
        raise HTTPException(422, f"{message.name}: it is text, not audio")
    words = (Word(row["text"], row["after"], TimeSpan(row["start"], row["end"]), row["confidence"]) for row in rows)
    fields = {name: message.result[name] for name in ("language", "transcript", "duration")}
    return Transcription(message.name, "ok", words=tuple(words), **fields)


def _answer(heard: Transcription, shape: str) -> Response:
    if shape in ("text", "srt", "vtt"):
        return PlainTextResponse(write_transcript(heard, "txt" if shape == "text" else shape))
    body: dict[str, Any] = {"text": heard.transcript or ""}
    if shape == "json":
        return JSONResponse(body)
    timed = [(word, word.span) for word in heard.words if word.span]
    segments = [_segment(n, [word for word, _ in cue], shape) for n, cue in enumerate(cues(timed))]
    body |= {"task": "transcribe", "duration": heard.duration, "segments": segments}
    if shape == "verbose_json":
        body["language"] = _LANGUAGE_NAMES.get(heard.language or "", heard.language)
        body["words"] = [{"word": word.text, "start": word.start, "end": word.end} for word in heard.words]
    return JSONResponse(body)


def _segment(number: int, words: list[Word], shape: str) -> dict[str, Any]:
    segment = {"id": number, "start": words[0].start, "end": words[-1].end, "text": join_words(words)}
    if shape == "diarized_json":
        return segment | {"id": str(number), "type": "transcript.text.segment", "speaker": "A"}
    chances = [log(max(word.confidence, 1e-9)) for word in words if word.confidence is not None]
    return segment | {"avg_logprob": fmean(chances) if chances else None}
