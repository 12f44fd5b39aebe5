"""Text files, however they were saved."""

import gzip
import zlib
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import BinaryIO

from earmark.errors import InputError

# What people save English and Chinese in. Given every code page, detection misreads short texts.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252"]
MOST_CORPUS_MB, MOST_CORPUS_LINES = 250, 10_000_000


def decode_text(data: bytes) -> str:
    from chardet import detect

    found = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
    if found is None:
        raise InputError("not text in an encoding that can be read: save it as UTF-8")
    try:
        return data.decode(found)
    except UnicodeDecodeError as error:
        raise InputError(f"its text is cut off or damaged at byte {error.start}: save it as UTF-8") from error


def read_at_most(file: BinaryIO | BufferedIOBase, megabytes: int, what: str) -> bytes:
    """A block at a time, as the size of a pipe or of a gzipped file is not known beforehand."""
    data = BytesIO()
    while block := file.read(1 << 20):
        data.write(block)
        if data.tell() > megabytes * 1_000_000:
            raise InputError(f"the {what} is larger than the limit of {megabytes} MB")
    return data.getvalue()


def read_lines(path: Path) -> list[str]:
    """Of a plain or gzipped file."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = read_at_most(file, MOST_CORPUS_MB, "text")
        if max(data.count(b"\n"), data.count(b"\r")) > MOST_CORPUS_LINES:
            raise InputError(f"the text is longer than the limit of {MOST_CORPUS_LINES:,} lines")
        text = decode_text(data)
    except (OSError, EOFError, zlib.error, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
