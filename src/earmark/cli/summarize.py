"""Summarise recordings or transcripts, by default as one SMS each."""

from argparse import ArgumentParser, Namespace

from earmark.cli.options import add_hearing, add_inputs, add_summarizing, settings_of


def add_arguments(parser: ArgumentParser) -> None:
    add_summarizing(parser)
    add_hearing(parser)
    add_inputs(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line, one for each input")


def run(options: Namespace) -> int:
    from earmark.cli.batch import is_one_input, run_batch
    from earmark.pipeline import Summarizer
    from earmark.records import Summary

    alone = is_one_input(options.paths)

    def show(result: Summary) -> str:
        return f"{result.summary}\n" if alone else f"{result.source}: {result.summary}\n"

    return run_batch(
        options.paths, Summarizer(**settings_of(options)).summarize, Summary, None if options.json else show
    )
