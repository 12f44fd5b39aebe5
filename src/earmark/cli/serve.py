"""Run the service: take voicemails from a phone system, send their summaries, and answer HTTP."""

import os
import time
from argparse import ArgumentParser, Namespace

from earmark.cli.service_options import add_home, config_of
from earmark.errors import SettingsError


def add_arguments(parser: ArgumentParser) -> None:
    add_home(parser)
    parser.add_argument("--watch", action="append", default=[], metavar="FOLDER", help="a spool, or any folder")
    parser.add_argument("--port", type=int, metavar="N", help="for HTTP; default: 8000")
    parser.add_argument("--recognizer", metavar="NAME_OR_FOLDER", help="a Whisper size, hub repository or folder")


def run(options: Namespace) -> int:
    started_at = time.time()  # what arrives while the rest is imported is new
    if options.port is not None and not 0 < options.port < 65536:
        raise SettingsError(f"the port must be from 1 to 65535, not {options.port}")
    config = config_of(options)
    from earmark.service.config import Watch
    from earmark.service.runner import serve

    flags = {
        "watch": [*config.watch, *(Watch.model_validate(os.path.abspath(folder)) for folder in options.watch)],
        "http": config.http.model_copy(update={"port": options.port or config.http.port}),
        "recognizer": options.recognizer or config.recognizer,
    }
    serve(config.model_copy(update=flags), started_at)
    return 0
