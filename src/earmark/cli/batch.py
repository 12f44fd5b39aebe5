"""Lists a command's inputs, and prints their results in order."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from earmark.errors import EarmarkError, SettingsError
from earmark.pipeline.batch import Input, Result, failure, inputs_at
from earmark.readers.inputs import Content, Source, read_contents, read_piped


class _Typed(Input):
    """An input in which `-` stands for standard input."""

    def contents(self) -> list[Content]:
        return read_contents(_piped_if_dash(self.source), self.audio and _piped_if_dash(self.audio))


def list_inputs(options: Namespace) -> list[Input]:
    if not options.audio:
        return [entry for path in options.paths for entry in ([_Typed(path)] if path == "-" else inputs_at(path))]
    if not is_one_input(options.paths) or options.paths[0] == options.audio:
        raise SettingsError("--audio goes with one transcript; in a folder, transcripts find their audio by name")
    return [_Typed(options.paths[0], options.audio)]


def print_results(results: Generator[Result, None, None], show: Callable[[Result], str] | None) -> int:
    """Prints what `show` makes of each, or JSON without it. Returns the exit status."""
    failed = False
    with closing(results):
        for result in results:
            if show and result.status == "ok":
                try:
                    sys.stdout.write(show(result))
                except EarmarkError as error:
                    result = failure(type(result), result.source, result.part, error)
            if result.status == "error":
                failed = True
                print(f"earmark: {result.error}", file=sys.stderr)
            if not show:
                print(json.dumps(result.to_json(), ensure_ascii=False))
            elif result.status == "no_speech":
                print(f"earmark: {result.label}: no speech", file=sys.stderr)
    return int(failed)


def is_one_input(paths: Sequence[str]) -> bool:
    return len(paths) == 1 and (paths[0] == "-" or not os.path.isdir(paths[0]))


def _piped_if_dash(source: Source) -> Source:
    return read_piped(sys.stdin.buffer) if source == "-" else source
