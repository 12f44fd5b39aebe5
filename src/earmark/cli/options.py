"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from earmark.settings import LANGUAGES, METHODS, SCRIPTS, Settings


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="audio, transcripts, folders, or - for standard input")
    parser.add_argument(
        "--prosody", action="store_true", help="measure each word's pitch, energy and pauses, for --json"
    )


def add_hearing(parser: ArgumentParser) -> None:
    parser.add_argument("--language", choices=LANGUAGES, help="detected otherwise")
    parser.add_argument("--script", choices=SCRIPTS, help="for Chinese; speech is simplified, and text keeps its own")
    parser.add_argument("--recognizer", metavar="NAME_OR_FOLDER", help="a Whisper size, hub repository or folder")


def add_summarizing(parser: ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--chars", type=int, metavar="N", help="at most N characters, in place of one SMS segment")
    budget.add_argument(
        "--ratio", type=float, metavar="R", help="about that share of the words (characters, in Chinese)"
    )
    parser.add_argument("--method", choices=METHODS, help=f"default: {METHODS[0]}")
    parser.add_argument("--weights", metavar="FOLDER", help="a method that you trained")
    parser.add_argument("--contacts", metavar="FILE", help="names to spell as you do: CSV, vCard, or one a line")


def settings_of(options: Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(options).items() if value is not None}
    return {name: given[name] for name in Settings.__dataclass_fields__ if name in given}
