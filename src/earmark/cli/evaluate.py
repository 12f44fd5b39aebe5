"""Measure summaries against labelled messages or sentences."""

from argparse import ArgumentParser, Namespace

from earmark.cli.options import add_hearing, add_summarizing, settings_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a JSON Lines file, or a folder of them")
    add_summarizing(parser)
    add_hearing(parser)
    parser.add_argument("--min-tokens", type=int, default=0, metavar="N", help="leave out shorter sentences")
    parser.add_argument("--json", action="store_true", help="one JSON object a line, one for each language")


def run(options: Namespace) -> int:
    import json
    from pathlib import Path

    from earmark.evaluation import evaluate
    from earmark.pipeline import Summarizer

    for row in evaluate(Path(options.data), Summarizer(**settings_of(options)), options.min_tokens):
        shown = (
            f"{name}={value:.3f}" if isinstance(value, float) else f"{name}={value}" for name, value in row.items()
        )
        print(json.dumps(row) if options.json else "  ".join(shown))
    return 0
