"""The command line: parsing and printing. Each command imports what it needs only when it runs."""

import sys


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["-f"] and arguments[2:3] == ["mail"]:  # FreeSWITCH puts its sender first
        arguments = ["mail", *arguments[:2], *arguments[3:]]
    if arguments[:1] == ["mail"] and arguments[-1] not in ("-h", "--help"):
        # A phone system may wait for this one, so it goes without even the argument parser.
        from earmark.cli.mail import relay

        return relay(arguments[1:])
    from earmark.cli.commands import run

    return run(arguments)
