"""The tokens that open the service, made at first start."""

import hmac
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from earmark.errors import SettingsError
from earmark.service.config import Config
from earmark.writers.files import write_whole


@dataclass(frozen=True)
class Visitor:
    mailbox: str | None  # None for the admin, who sees them all
    fingerprint: str  # stands for the token in a browser's cookie, so a new token signs everyone out

    def may_see(self, mailbox: str) -> bool:
        return self.mailbox in (None, mailbox)


class Credentials:
    def __init__(self, config: Config) -> None:
        home, given = config.home, os.environ.get("EARMARK_TOKEN", "").strip()
        self.cookie_key = _kept_in(home / "cookie-key")
        self.whereabouts = f"the admin's token is in {'EARMARK_TOKEN' if given else home / 'token'}"
        tokens: dict[str | None, str] = {None: given or _kept_in(home / "token")}
        for name, mailbox in config.listed.items():
            tokens[name] = mailbox.token or _kept_in(home / "tokens" / f"{quote(name, safe='@+')}.token")
        self._visitors = {(mark := self._fingerprint(token)): Visitor(name, mark) for name, token in tokens.items()}
        if len(self._visitors) < len(tokens):
            raise SettingsError("two mailboxes, or a mailbox and the admin, have the same token")

    def with_token(self, token: str) -> Visitor | None:
        return self._visitors.get(self._fingerprint(token))

    def with_fingerprint(self, fingerprint: str) -> Visitor | None:
        return self._visitors.get(fingerprint)

    def _fingerprint(self, token: str) -> str:
        """Keyed, so the time that a look-up takes says nothing about a token."""
        return hmac.new(self.cookie_key.encode(), token.strip().encode(errors="replace"), "sha256").hexdigest()


def _kept_in(path: Path) -> str:
    if not (path.exists() and path.read_text().strip()):
        path.parent.mkdir(exist_ok=True)
        write_whole(path, f"{secrets.token_urlsafe(24)}\n".encode())
    return path.read_text().strip()
