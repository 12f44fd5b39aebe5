"""Text files, however they were saved."""

import gzip
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from earmark.errors import InputError

# What people save English and Chinese in. Given every code page, detection misreads short texts.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "big5", "cp1252"]


def decode_text(data: bytes) -> str:
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if found is None:
        raise InputError("not text in an encoding that can be read: save it as UTF-8")
    return str(found)


def read_lines(path: Path) -> list[str]:
    """Of a plain or gzipped file."""
    try:
        text = decode_text(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    except (OSError, EOFError, zlib.error, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
