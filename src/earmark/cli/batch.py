"""Runs one job on every input, in order. One that fails does not stop the others."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from earmark.errors import EarmarkError, InputError
from earmark.progress import progress
from earmark.readers.inputs import files_in
from earmark.records import Transcription

Result = TypeVar("Result", bound=Transcription)
Input = tuple[str, InputError | None]


def list_inputs(paths: Sequence[str]) -> list[Input]:
    return [entry for path in paths for entry in _expand(path)]


def run_batch(
    inputs: Sequence[Input],
    job: Callable[[str, str | bytes], Result],
    kind: type[Result],
    show: Callable[[Result], str] | None,
) -> int:
    """`job` takes an input's name and its source. Prints what `show` makes of each result, or JSON without it."""
    failed = False
    with progress("Inputs", len(inputs), show=len(inputs) > 1) as done:
        for count, (name, problem) in enumerate(inputs, 1):
            try:
                if problem:
                    raise problem
                result = replace(job(name, sys.stdin.buffer.read() if name == "-" else name), source=name)
                if show and result.status == "ok":
                    sys.stdout.write(show(result))
            except EarmarkError as error:
                failed = True
                result = kind(name, "error", error=f"{name}: {str(error).removeprefix(f'{name}: ')}")
                print(f"earmark: {result.error}", file=sys.stderr)
            if not show:
                print(json.dumps(result.to_json(), ensure_ascii=False))
            elif result.status == "no_speech":
                print(f"earmark: {name}: no speech", file=sys.stderr)
            done(count)
    return int(failed)


def is_one_input(paths: Sequence[str]) -> bool:
    return len(paths) == 1 and not _is_folder(paths[0])


def _is_folder(path: str) -> bool:
    return path != "-" and os.path.isdir(path)


def _expand(path: str) -> Iterator[Input]:
    if not _is_folder(path):
        yield path, None
        return
    try:
        files = list(files_in(Path(path)))
    except InputError as error:
        yield path, error
        return
    yield from ((str(file), None) for file in files)
    if not files:
        yield path, InputError("the folder holds no recording or transcript")
