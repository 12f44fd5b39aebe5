"""Runs one job on every message of many inputs, several at a time. One that fails does not stop the others."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from earmark.errors import EarmarkError, InputError
from earmark.models.lanes import side_by_side
from earmark.models.sessions import thread_count
from earmark.progress import progress
from earmark.readers.folders import inputs_in
from earmark.readers.inputs import Content, Source, name_of, read_contents
from earmark.records import Part, Transcription

Result = TypeVar("Result", bound=Transcription)
Job = Callable[[], Result]

_FEWEST_FOR_A_CORE = 2  # inputs; with fewer, cores would wait too long for the last one


@dataclass(frozen=True)
class Input:
    source: Source
    audio: Source | None = None
    problem: InputError | None = None

    def contents(self) -> list[Content]:
        if self.problem:
            raise self.problem
        return read_contents(self.source, self.audio)


def inputs_at(source: Source) -> list[Input]:
    """A folder stands for what it holds."""
    if isinstance(source, bytes) or not os.path.isdir(source):
        return [Input(source)]
    try:
        found = [Input(file, audio) for file, audio in inputs_in(Path(source))]
    except InputError as error:
        return [Input(source, problem=error)]
    return found or [Input(source, problem=InputError("the folder holds no recording or transcript"))]


def results_of(
    inputs: Sequence[Input], job_for: Callable[[Content], Job[Result]], kind: type[Result]
) -> Generator[Result, None, None]:
    """In order. `job_for` is called in that order too, and in this thread; the jobs may run in others."""
    jobs = ((count, job) for count, entry in enumerate(inputs, 1) for job in _jobs(entry, job_for, kind))
    each = side_by_side if len(inputs) >= _FEWEST_FOR_A_CORE * thread_count() else map
    with progress("Inputs", len(inputs), show=len(inputs) > 1) as done:
        for count, result in each(_numbered_result, jobs):
            yield result
            done(count)


def failure(kind: type[Result], name: str, part: Part | None, error: EarmarkError) -> Result:
    result = kind(name, "error", part=part)
    return replace(result, error=f"{result.label}: {str(error).removeprefix(f'{name}: ')}")


def _numbered_result(numbered: tuple[int, Job[Result]]) -> tuple[int, Result]:
    count, job = numbered
    return count, job()


def _jobs(entry: Input, job_for: Callable[[Content], Job[Result]], kind: type[Result]) -> Iterator[Job[Result]]:
    name = name_of(entry.source)

    def failed(content: Content, error: EarmarkError) -> Result:
        return replace(failure(kind, name, content.part, error), audio=content.audio, call=content.call)

    def attempt(content: Content, job: Job[Result]) -> Result:
        try:
            return job()
        except EarmarkError as error:
            return failed(content, error)

    try:
        contents = entry.contents()
    except EarmarkError as error:
        yield partial(failure, kind, name, None, error)
        return
    for content in contents:
        try:
            yield partial(attempt, content, job_for(content))
        except EarmarkError as error:
            yield partial(failed, content, error)
