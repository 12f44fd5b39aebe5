"""Text files, however they were saved."""

from charset_normalizer import from_bytes

from earmark.errors import InputError

# What people save English and Chinese in. Given every code page, detection misreads short texts.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "big5", "cp1252"]


def decode_text(data: bytes) -> str:
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if found is None:
        raise InputError("not text in an encoding that can be read: save it as UTF-8")
    return str(found)
