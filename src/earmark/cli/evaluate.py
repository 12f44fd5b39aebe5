"""Measure methods, side by side, against labelled messages or sentences."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from earmark.cli.options import add_hearing, add_summarizing, settings_of
from earmark.errors import InputError, SettingsError
from earmark.settings import METHODS, PRESETS

if TYPE_CHECKING:
    from earmark.evaluation import Result

_OWNERS = {"scores": "five-score", "false_positive_rate": "parcel", "miss_cost": "parcel"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a JSON Lines file, or a folder of them")
    add_summarizing(parser, several=True)
    add_hearing(parser)
    parser.add_argument("--min-tokens", type=int, default=0, metavar="N", help="leave out shorter sentences")
    parser.add_argument("--json", action="store_true", help="one JSON object a line, for each method and language")


def run(options: Namespace) -> int:
    import json
    from pathlib import Path

    from earmark.evaluation import evaluate
    from earmark.evaluation.corpus import Case, read_corpus
    from earmark.pipeline import Summarizer

    given = settings_of(options)
    listener = Summarizer(
        **{name: given.pop(name) for name in ("recognizer", "contacts", "language", "script") if name in given}
    )
    summarizers = {name: listener.but(**changes) for name, changes in _variants(given)}
    corpus = read_corpus(Path(options.data), listener.but(prosody=True))
    if not (items := [item for item in corpus if isinstance(item, Case) or item.tokens >= options.min_tokens]):
        raise InputError(f"{options.data}: there is nothing to measure")
    tables: dict[tuple[str, str], dict[str, Result]] = {}
    for name, summarizer in summarizers.items():
        for result in evaluate(items, summarizer):
            tables.setdefault((result.language, result.labels), {})[name] = result
            if options.json:
                print(json.dumps({"method": name} | vars(result)))
    for results in () if options.json else tables.values():
        _print_table(results)
    return 0


def _variants(given: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each method, once for each of its own presets and choices of scores."""
    methods, presets = given.pop("method", METHODS[:1]), given.pop("preset", [])
    unused = [preset for preset in presets if not any(preset in PRESETS.get(method, ()) for method in methods)]
    if unused := unused or [name for name, owner in _OWNERS.items() if name in given and owner not in methods]:
        raise SettingsError(f"{unused[0]} belongs to none of the methods given")
    for method in methods:
        own = {name: value for name, value in given.items() if _OWNERS.get(name, method) == method}
        if len(methods) > 1 and not _holds_weights_of(own.get("weights"), method):
            own.pop("weights", None)
        for preset in [preset for preset in presets if preset in PRESETS.get(method, ())] or [None]:
            for scores in own.get("scores", [None]):
                name = " ".join(filter(None, (method, preset, scores, "(yours)" if "weights" in own else None)))
                yield name, own | {"method": method, "preset": preset, "scores": scores}


def _holds_weights_of(folder: str | None, method: str) -> bool:
    from pathlib import Path

    return bool(folder and any(Path(folder).glob(f"{method}*.json")))


def _print_table(results: Mapping[str, "Result"]) -> None:
    from rich.console import Console
    from rich.table import Table

    first = next(iter(results.values()))
    table = Table("", *results, title=f"{first.language}, {first.messages} messages", caption="with 95% intervals")
    for measure in first.measures:
        cells = []
        for result in results.values():
            value, interval = result.measures[measure], result.intervals.get(measure)
            cells.append(
                "" if value is None or not interval else f"{value:.3f} [dim]{interval[0]:.2f}–{interval[1]:.2f}"
            )
        table.add_row(measure, *cells)
    console = Console()
    console.width = console.width if console.is_terminal else 1000
    console.print(table)
