"""What the service's commands share."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from earmark.errors import SettingsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from earmark.service.config import Config


def add_home(parser: ArgumentParser) -> None:
    parser.add_argument("--home", metavar="FOLDER", help="the service's data; default: ~/.local/share/earmark")
    parser.add_argument("--config", metavar="FILE", help="default: earmark.toml in the home, if it is there")


def config_of(options: Namespace, *, for_worker: bool = False) -> "Config":
    _need("service", "fastapi", "sqlalchemy", "apprise")
    from earmark.service.config import load_config
    from earmark.service.logs import start_logging

    config = load_config(options.home, options.config, for_worker=for_worker)
    if config.database:
        _need("cluster", "procrastinate", "psycopg")
    start_logging()
    return config


def _need(extra: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise SettingsError(f"this needs the {extra} extra: in Earmark's folder, run pip install '.[{extra}]'")
