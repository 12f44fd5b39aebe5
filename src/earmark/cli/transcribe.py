"""Write down what recordings say, with a time and a confidence for each word."""

from argparse import ArgumentParser, Namespace

from earmark.cli.options import add_hearing, add_inputs, settings_of
from earmark.errors import InputError, SettingsError


def add_arguments(parser: ArgumentParser) -> None:
    add_hearing(parser)
    add_inputs(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="one JSON object a line, one for each input")
    output.add_argument("--format", choices=("txt", "ctm", "srt", "vtt"), default="txt", help="default: txt")


def run(options: Namespace) -> int:
    from earmark.cli.batch import is_one_input, list_inputs, print_results
    from earmark.pipeline import Summarizer
    from earmark.records import Transcription
    from earmark.writers.transcripts import write_transcript

    alone = is_one_input(options.paths)
    if options.format in ("srt", "vtt") and not alone:
        raise SettingsError(f"{options.format} holds one recording: give one input at a time, or use ctm or --json")

    def show(result: Transcription) -> str:
        if options.format in ("srt", "vtt") and result.part:
            raise InputError(f"{options.format} holds one message, and this file has several: use ctm or --json")
        label = f"{result.label}: " if options.format == "txt" and (result.part or not alone) else ""
        return label + write_transcript(result, options.format)

    results = Summarizer(**settings_of(options)).transcribe_many(list_inputs(options))
    return print_results(results, None if options.json else show)
