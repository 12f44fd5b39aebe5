"""Fit a method to marked messages. Use the result with --weights."""

from argparse import ArgumentParser, Namespace

from earmark.errors import SettingsError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("method", choices=("tagger",), metavar="METHOD", help="tagger")
    parser.add_argument("data", nargs="+", metavar="DATA", help="JSON Lines files, or folders of them")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="a new or empty folder")
    parser.add_argument("--corpora", metavar="FOLDER", help="public corpora to add, laid out as in docs/training.md")
    parser.add_argument("--epochs", type=int, default=6, metavar="N", help="passes over the data; default: 6")


def run(options: Namespace) -> int:
    import logging
    from pathlib import Path

    from earmark.models.cache import new_folder
    from earmark.training.tagger import train_tagger

    if options.epochs < 1:
        raise SettingsError(f"epochs must be at least 1, not {options.epochs}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("earmark").setLevel(logging.INFO)
    with new_folder(Path(options.output)) as folder:
        train_tagger(list(map(Path, options.data)), folder, options.corpora and Path(options.corpora), options.epochs)
    print(options.output)
    return 0
