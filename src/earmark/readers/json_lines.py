"""JSON Lines files, plain or gzipped."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.errors import InputError
from earmark.readers.text import read_lines

FORMAT = 1


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object with its place, for error messages. A folder stands for the JSON Lines files in it."""
    if path.is_dir():
        files = sorted([*path.glob("*.jsonl"), *path.glob("*.jsonl.gz")])
        if not files:
            raise InputError(f"{path}: the folder holds no .jsonl file")
        for file in files:
            yield from read_json_lines(file)
        return
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: not JSON ({getattr(error, 'msg', 'nested too deeply')})") from error
        if not isinstance(row, dict):
            raise InputError(f"{place}: not a JSON object")
        if row.get("format", FORMAT) != FORMAT:
            raise InputError(f"{place}: format {row['format']}, and this Earmark reads format {FORMAT}")
        yield place, row
