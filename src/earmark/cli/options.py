"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from earmark.settings import FIVE_SCORES, LANGUAGES, METHODS, PRESETS, SCRIPTS, Settings


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="audio, transcripts, folders, or - for standard input")
    parser.add_argument("--audio", metavar="FILE", help="a transcript's recording, for prosody and clips")
    parser.add_argument(
        "--prosody", action="store_true", help="measure each word's pitch, energy and pauses, for --json"
    )


def add_hearing(parser: ArgumentParser) -> None:
    parser.add_argument("--language", choices=LANGUAGES, help="detected otherwise")
    parser.add_argument("--script", choices=SCRIPTS, help="for Chinese; speech is simplified, and text keeps its own")
    parser.add_argument("--recognizer", metavar="NAME_OR_FOLDER", help="a Whisper size, hub repository or folder")


def add_summarizing(parser: ArgumentParser, *, several: bool = False) -> None:
    """With `several`, the method, preset and scores may each be given more than once."""
    action = "append" if several else "store"
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--chars", type=int, metavar="N", help="at most N characters, in place of one SMS segment")
    budget.add_argument(
        "--ratio", type=ratio, metavar="R", help="about that share of the words (characters, in Chinese)"
    )
    parser.add_argument("--method", action=action, choices=METHODS, help=f"default: {METHODS[0]}")
    parser.add_argument("--weights", metavar="FOLDER", help="a method that you trained")
    parser.add_argument("--contacts", metavar="FILE", help="names to spell as you do: CSV, vCard, or one a line")
    papers = parser.add_argument_group("for parcel and five-score")
    presets = [preset for own in PRESETS.values() for preset in own]
    papers.add_argument("--preset", action=action, choices=presets, help="a configuration from the method's paper")
    papers.add_argument("--no-guards", dest="guards", action="store_false", help="as in the papers; may change meaning")
    papers.add_argument("--false-positive-rate", type=float, metavar="P", help="parcel: the share of other words kept")
    papers.add_argument(
        "--miss-cost", type=float, metavar="C", help="parcel: a missed word's cost, if a spare one's is 1"
    )
    papers.add_argument("--scores", action=action, metavar=FIVE_SCORES, help="five-score: which of the scores to use")


def ratio(text: str) -> float | str:
    return text if text == "auto" else float(text)


def settings_of(options: Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(options).items() if value is not None}
    return {name: given[name] for name in Settings.__dataclass_fields__ if name in given}
