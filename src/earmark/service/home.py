"""Finds the service's folder and its configuration file. `earmark mail` uses this, so it imports almost nothing."""

import os

from earmark.errors import SettingsError

DEFAULT_SENDMAIL = "/usr/sbin/sendmail"
DEFAULT_DEADLINE = 300.0
_MOST_BYTES = 5_000_000


def locate(home: str | None, config: str | None) -> tuple[str, str, dict[str, object]]:
    """The home, the configuration file, and what that holds. It need not exist unless it was named."""
    home = home or os.environ.get("EARMARK_HOME")
    usual = os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "earmark")
    path = config or os.path.join(home or usual, "earmark.toml")
    table = _read_table(path) if config or os.path.exists(path) else {}
    if named := table.pop("home", None):
        home = home or os.path.join(os.path.dirname(path), os.path.expanduser(os.path.expandvars(str(named))))
    return os.path.abspath(home or usual), path, table


def _read_table(path: str) -> dict[str, object]:
    import json
    import tomllib

    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise SettingsError(f"larger than the limit of {_MOST_BYTES // 1_000_000} MB")
        return tomllib.loads(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path}: not text in an encoding that can be read: save it as UTF-8") from error
    except RecursionError as error:
        raise SettingsError(f"{path}: nested too deeply") from error
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
