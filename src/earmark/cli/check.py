"""Try the service's configuration, its models and each destination, and say what to fix."""

from argparse import ArgumentParser, Namespace

from earmark.cli.service_options import add_home, config_of


def add_arguments(parser: ArgumentParser) -> None:
    add_home(parser)
    parser.add_argument("--no-send", dest="send", action="store_false", help="send no test message to the destinations")


def run(options: Namespace) -> int:
    config = config_of(options)
    from earmark.service.check import run_checks

    failed = False
    for subject, works, remark in run_checks(config, send=options.send):
        print(f"{'ok ' if works else 'FIX'}  {subject}" + (f": {remark}" if remark else ""))
        failed |= not works
    return int(failed)
