"""Simplified and Traditional Chinese."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opencc import OpenCC

HAN = "〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
_HAN_RUN = re.compile(f"[{HAN}]+")
_CONVERSIONS = {"simplified": "t2s", "traditional": "s2tw"}


def has_han(text: str) -> bool:
    return _HAN_RUN.search(text) is not None


@cache
def _converter(script: str) -> "OpenCC":
    from opencc import OpenCC

    return OpenCC(_CONVERSIONS[script])


def in_script(text: str, script: str) -> str:
    """Character for character, so positions in the result are positions in `text`."""

    def convert(run: re.Match[str]) -> str:
        converted: str = _converter(script).convert(run[0])
        return converted if len(converted) == len(run[0]) else run[0]

    return _HAN_RUN.sub(convert, text)


def script_of(text: str) -> str:
    """The script that most of `text` is in."""
    from_traditional = sum(a != b for a, b in zip(text, in_script(text, "simplified"), strict=True))
    from_simplified = sum(a != b for a, b in zip(text, in_script(text, "traditional"), strict=True))
    return "traditional" if from_traditional > from_simplified else "simplified"
