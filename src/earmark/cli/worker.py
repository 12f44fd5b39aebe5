"""Summarise the messages of a service whose database is PostgreSQL, on any machine."""

from argparse import ArgumentParser, Namespace

from earmark.cli.service_options import add_home, config_of
from earmark.errors import SettingsError


def add_arguments(parser: ArgumentParser) -> None:
    add_home(parser)


def run(options: Namespace) -> int:
    config = config_of(options, for_worker=True)
    if not config.database:
        raise SettingsError("a worker needs a PostgreSQL `database` in the configuration; on SQLite, serve does it all")
    from earmark.service.cluster import work

    work(config)
    return 0
