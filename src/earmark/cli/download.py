"""Fetch and build the default models ahead of time, so that nothing later needs the network."""

from argparse import ArgumentParser, Namespace

from earmark.settings import DEFAULT_RECOGNIZERS


def add_arguments(parser: ArgumentParser) -> None:
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--language", choices=DEFAULT_RECOGNIZERS, help="only this language's model")
    only.add_argument("--recognizer", metavar="NAME_OR_FOLDER", help="this model in place of the defaults")


def run(options: Namespace) -> int:
    from earmark.models.whisper import whisper_folder

    chosen = options.recognizer or DEFAULT_RECOGNIZERS.get(options.language)
    for name in [chosen] if chosen else DEFAULT_RECOGNIZERS.values():
        print(whisper_folder(name))
    return 0
