"""Runs one job on every message of every input, in order. One that fails does not stop the others."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from earmark.errors import EarmarkError, InputError, SettingsError
from earmark.progress import progress
from earmark.readers.folders import inputs_in
from earmark.readers.inputs import Content, Source, read_contents, read_piped
from earmark.records import Part, Transcription

Result = TypeVar("Result", bound=Transcription)


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    audio: str | None = None
    problem: InputError | None = None

    def contents(self) -> list[Content]:
        if self.problem:
            raise self.problem
        return read_contents(_source(self.name), self.audio and _source(self.audio))


def list_inputs(options: Namespace) -> list[Input]:
    if not options.audio:
        return [entry for path in options.paths for entry in _expand(path)]
    if not is_one_input(options.paths) or options.paths[0] == options.audio:
        raise SettingsError("--audio goes with one transcript; in a folder, transcripts find their audio by name")
    return [Input(options.paths[0], options.audio)]


def run_batch(
    inputs: Sequence[Input], job: Callable[[Content], Result], kind: type[Result], show: Callable[[Result], str] | None
) -> int:
    """Prints what `show` makes of each result, or JSON without it."""
    failed = False
    with progress("Inputs", len(inputs), show=len(inputs) > 1) as done:
        for count, entry in enumerate(inputs, 1):
            for result in _results(entry, job, kind):
                if show and result.status == "ok":
                    try:
                        sys.stdout.write(show(result))
                    except EarmarkError as error:
                        result = _failure(kind, result.source, result.part, error)
                if result.status == "error":
                    failed = True
                    print(f"earmark: {result.error}", file=sys.stderr)
                if not show:
                    print(json.dumps(result.to_json(), ensure_ascii=False))
                elif result.status == "no_speech":
                    print(f"earmark: {result.label}: no speech", file=sys.stderr)
            done(count)
    return int(failed)


def _results(entry: Input, job: Callable[[Content], Result], kind: type[Result]) -> Iterator[Result]:
    try:
        contents = entry.contents()
    except EarmarkError as error:
        yield _failure(kind, entry.name, None, error)
        return
    for content in contents:
        try:
            yield job(content)
        except EarmarkError as error:
            yield replace(_failure(kind, entry.name, content.part, error), audio=content.audio, call=content.call)


def _failure(kind: type[Result], name: str, part: Part | None, error: EarmarkError) -> Result:
    result = kind(name, "error", part=part)
    return replace(result, error=f"{result.label}: {str(error).removeprefix(f'{name}: ')}")


def is_one_input(paths: Sequence[str]) -> bool:
    return len(paths) == 1 and not _is_folder(paths[0])


def _is_folder(path: str) -> bool:
    return path != "-" and os.path.isdir(path)


def _source(name: str) -> Source:
    return read_piped(sys.stdin.buffer) if name == "-" else name


def _expand(path: str) -> list[Input]:
    if not _is_folder(path):
        return [Input(path)]
    try:
        found = [Input(str(file), str(audio) if audio else None) for file, audio in inputs_in(Path(path))]
    except InputError as error:
        return [Input(path, problem=error)]
    return found or [Input(path, problem=InputError("the folder holds no recording or transcript"))]
