"""Summarise recordings or transcripts, by default as one SMS each."""

from argparse import ArgumentParser, Namespace
from functools import partial

from earmark.cli.options import add_hearing, add_inputs, add_summarizing, settings_of


def add_arguments(parser: ArgumentParser) -> None:
    add_summarizing(parser)
    add_hearing(parser)
    add_inputs(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line, one for each input")
    parser.add_argument("--clip", metavar="OUT.wav", help="the summary as spliced audio; a folder, for several inputs")
    parser.add_argument("--report", metavar="OUT.html", help="why each word stayed or went; a folder, for several")


def run(options: Namespace) -> int:
    from earmark.cli.batch import is_one_input, list_inputs, print_results
    from earmark.cli.targets import Targets
    from earmark.pipeline import Summarizer
    from earmark.pipeline.batch import Job, results_of
    from earmark.readers.inputs import Content
    from earmark.records import Summary

    summarizer = Summarizer(**settings_of(options))
    alone, inputs = is_one_input(options.paths), list_inputs(options)
    clips, reports = Targets(options.clip, ".wav", inputs, alone), Targets(options.report, ".html", inputs, alone)

    def job_for(content: Content) -> Job[Summary]:
        return partial(summarizer.summarize, content, clip=clips.name_for(content), report=reports.name_for(content))

    def show(result: Summary) -> str:
        return f"{result.summary}\n" if alone and not result.part else f"{result.label}: {result.summary}\n"

    return print_results(results_of(inputs, job_for, Summary), None if options.json else show)
