"""Parses the command line, runs the command, and reports its error."""

import io
import os
import sys
from argparse import ArgumentParser

from earmark import __version__
from earmark.cli import check, download, evaluate, mail, serve, summarize, train, transcribe, worker
from earmark.errors import EarmarkError, SettingsError

_COMMANDS = (summarize, transcribe, train, evaluate, download, serve, worker, mail, check)


def run(arguments: list[str]) -> int:
    parser = ArgumentParser(prog="earmark", description="Turns a recording into the few words that matter, offline.")
    parser.add_argument("--version", action="version", version=f"earmark {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        own = commands.add_parser(
            command.__name__.rpartition(".")[2], help=command.__doc__, description=command.__doc__
        )
        command.add_arguments(own)
        own.set_defaults(command=command)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    try:
        return int(options.command.run(options))
    except EarmarkError as error:
        print(f"earmark: {error}", file=sys.stderr)
        return 2 if isinstance(error, SettingsError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
