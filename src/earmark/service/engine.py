"""The models, in a process of their own: a crash there costs one try, and their work never holds up a page."""

import multiprocessing
import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import TYPE_CHECKING, Any

import numpy as np

from earmark.errors import EarmarkError, InputError, ModelError, RecognitionError
from earmark.records import SAMPLE_RATE, Call, Recording, TimeSpan
from earmark.service.logs import describe

if TYPE_CHECKING:
    from earmark.pipeline import Summarizer

_MOST_SECONDS = 3600  # for one message, which may have to wait for a download


class EngineCrash(EarmarkError):
    """Another try may succeed."""


@dataclass(frozen=True)
class Task:
    name: str
    file: bytes
    call: Call
    options: Mapping[str, Any]
    most_seconds: float
    summarize: bool = True


class Engine:
    def __init__(self, recognizer: str | None, usual_options: Mapping[str, Any]) -> None:
        self._settings, self._closed = (recognizer, usual_options), False
        self._process, self._pipe = self._start()

    def run(self, task: Task) -> dict[str, Any]:
        """The JSON fields of a summary. A failure's `fault` is "input" or "service"."""
        if not (self._process.is_alive() or self._closed):
            self._process, self._pipe = self._start()
        with suppress(OSError, EOFError):
            self._pipe.send(task)
            if self._pipe.poll(_MOST_SECONDS):
                return dict(self._pipe.recv())
        if self._closed:
            raise InterruptedError  # the message stays queued
        self._kill()
        raise EngineCrash("the summariser crashed or hung")

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _kill(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self) -> tuple[BaseProcess, Connection]:
        spawning = multiprocessing.get_context("spawn")
        ours, theirs = spawning.Pipe()
        process = spawning.Process(target=_answer, args=(theirs, *self._settings), daemon=True)
        process.start()
        theirs.close()
        return process, ours


def load_models(summarizer: "Summarizer") -> None:
    """By using them."""
    language = summarizer.settings.language or "en"
    summarizer.engine.recognize(Recording(np.zeros(SAMPLE_RATE, np.float32)), [TimeSpan(0, 1)], language)
    summarizer.summarize_text("Call 412-555-0143")


def _answer(pipe: Connection, recognizer: str | None, usual_options: Mapping[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent ends this one
    Thread(target=_end_with_parent, daemon=True).start()
    os.nice(5)  # calls and pages come first
    from earmark.pipeline import Summarizer

    summarizer = Summarizer(recognizer=recognizer)
    with suppress(EarmarkError):  # the first message reports it
        load_models(summarizer.but(**usual_options))
    with suppress(EOFError, BrokenPipeError):
        while True:
            pipe.send(_outcome(summarizer, pipe.recv()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)


def _outcome(summarizer: "Summarizer", task: Task) -> dict[str, Any]:
    try:
        return _summary(summarizer, task)
    except (InputError, RecognitionError) as error:
        return {"status": "error", "error": str(error).removeprefix(f"{task.name}: "), "fault": "input"}
    except Exception as error:
        cause = str(error) if isinstance(error, ModelError) else f"the summariser failed: {describe(error)}"
        return {"status": "error", "error": cause, "fault": "service"}


def _summary(summarizer: "Summarizer", task: Task) -> dict[str, Any]:
    from earmark.readers.inputs import read_named
    from earmark.writers.sms import caller_prefix

    try:
        summarizer = summarizer.but(**task.options)
    except InputError:  # a summary with a misspelt name is better than none; `earmark check` names the fault
        summarizer = summarizer.but(**{**task.options, "contacts": None})
    message = replace(summarizer.read(read_named(task.file, task.name, task.most_seconds)), call=task.call)
    if not task.summarize:
        return summarizer.transcribe(message).to_json()
    return summarizer.but(prefix=caller_prefix(task.call, message.transcript.text)).summarize(message).to_json()
