"""Fit a method to your own data. Use the result with --weights."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from earmark.cli.options import add_hearing, settings_of
from earmark.errors import SettingsError


def add_arguments(parser: ArgumentParser) -> None:
    methods = parser.add_subparsers(title="methods", metavar="METHOD", required=True)
    tagger = methods.add_parser("tagger", help="from marked text; needs PyTorch")
    parcel = methods.add_parser("parcel", help="from marked text, audio or timed words")
    five_score = methods.add_parser("five-score", help="from articles with titles, and a treebank")
    for own, train in ((tagger, _tagger), (parcel, _parcel), (five_score, _five_score)):
        own.add_argument("data", nargs="+", type=Path, metavar="DATA", help="JSON Lines files, or folders of them")
        own.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER", help="a new or empty folder")
        own.set_defaults(train=train)
    tagger.add_argument("--corpora", type=Path, metavar="FOLDER", help="public corpora to add; see docs/training.md")
    tagger.add_argument("--epochs", type=int, default=6, metavar="N", help="passes over the data; default: 6")
    parcel.add_argument("--with-tagger", action="store_true", help="offer the tagger's score as an eleventh feature")
    add_hearing(parcel)
    five_score.add_argument(
        "--treebank", nargs="+", required=True, type=Path, metavar="FILE", help="CoNLL-U, Penn or Sinica"
    )
    five_score.add_argument(
        "--hypernyms", type=Path, metavar="PATH", help="WordNet's folder, or a table of word and class"
    )
    five_score.add_argument(
        "--lemmas", nargs="+", default=[], type=Path, metavar="FILE", help="words by WordNet synset"
    )
    five_score.add_argument(
        "--tune", nargs="+", default=[], type=Path, metavar="DATA", help="marked sentences, for weights"
    )
    add_hearing(five_score)


def run(options: Namespace) -> int:
    import logging

    from earmark.models.cache import new_folder

    logging.basicConfig(format="%(message)s")
    logging.getLogger("earmark").setLevel(logging.INFO)
    with new_folder(options.output) as folder:
        options.train(options, folder)
    print(options.output)
    return 0


def _tagger(options: Namespace, folder: Path) -> None:
    from earmark.training.tagger import train_tagger

    if options.epochs < 1:
        raise SettingsError(f"epochs must be at least 1, not {options.epochs}")
    train_tagger(options.data, folder, options.corpora, options.epochs)


def _parcel(options: Namespace, folder: Path) -> None:
    from earmark.pipeline import Summarizer
    from earmark.training.parcel import train_parcel

    train_parcel(
        options.data, folder, Summarizer(**settings_of(options), prosody=True), with_tagger=options.with_tagger
    )


def _five_score(options: Namespace, folder: Path) -> None:
    from earmark.pipeline import Summarizer
    from earmark.training.five_score import Sources, train_five_score

    sources = Sources(options.data, options.treebank, options.hypernyms, options.lemmas, options.tune)
    train_five_score(sources, folder, Summarizer(**settings_of(options), prosody=True))
