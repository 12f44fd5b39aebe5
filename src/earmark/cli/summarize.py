"""Summarise recordings or transcripts, by default as one SMS each."""

from argparse import ArgumentParser, Namespace

from earmark.cli.options import add_hearing, add_inputs, add_summarizing, settings_of


def add_arguments(parser: ArgumentParser) -> None:
    add_summarizing(parser)
    add_hearing(parser)
    add_inputs(parser)
    parser.add_argument("--json", action="store_true", help="one JSON object a line, one for each input")
    parser.add_argument("--clip", metavar="OUT.wav", help="the summary as spliced audio; a folder, for several inputs")
    parser.add_argument("--report", metavar="OUT.html", help="why each word stayed or went; a folder, for several")


def run(options: Namespace) -> int:
    from earmark.cli.batch import is_one_input, list_inputs, run_batch
    from earmark.cli.targets import targets
    from earmark.pipeline import Summarizer
    from earmark.records import Summary

    summarizer = Summarizer(**settings_of(options))
    alone, inputs = is_one_input(options.paths), list_inputs(options.paths)
    names = [name for name, _ in inputs]
    clips, reports = targets(options.clip, ".wav", names, alone), targets(options.report, ".html", names, alone)

    def job(name: str, source: str | bytes) -> Summary:
        return summarizer.summarize(source, clip=clips.get(name), report=reports.get(name))

    def show(result: Summary) -> str:
        return f"{result.summary}\n" if alone else f"{result.source}: {result.summary}\n"

    return run_batch(inputs, job, Summary, None if options.json else show)
