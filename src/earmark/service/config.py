"""The service's configuration: one TOML file, with secrets from the environment."""

import os
import re
import shlex
from email.utils import parseaddr
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote
from zlib import crc32

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from earmark.errors import SettingsError
from earmark.service.home import DEFAULT_DEADLINE, DEFAULT_SENDMAIL, locate
from earmark.settings import METHODS, Settings

ANY_OTHER = "*"
MAIL = "mail"  # the destination that stands for the phone system's own mail
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _beside_the_file(path: Path, about: ValidationInfo) -> Path:
    return Path(about.context or "", os.path.expanduser(path)).absolute()


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]+(/\S*)?", url):
        raise ValueError("must be an address that starts with http:// or https://")
    return url.rstrip("/")


def _command(line: str) -> str:
    if not shlex.split(line):
        raise ValueError("must be a command")
    return line


def _bare_address(given: str) -> str:
    """From "Sam <sam@example.org>" or "+1 (412) 555-0100"."""
    address = re.sub(r"[ ().-]", "", given) if re.fullmatch(r"[+\d ().-]+", given) else parseaddr(given)[1]
    if not address or "," in given.rpartition('"')[2]:
        raise ValueError("must be one mail address or phone number")
    return address


Positive = Annotated[float, Field(gt=0, strict=True)]  # `true` is no number of days
Place = Annotated[Path, AfterValidator(_beside_the_file)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Port = Annotated[int, Field(ge=1, le=65535)]
Secret = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Destination(Section):
    url: Secret | None = None
    sms: str | None = None
    name: str = ""
    skip: list[Literal["personal", "business", "spam", "missed"]] = []
    only_urgent: bool = False
    transcript: bool = False
    audio: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_url(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.url is None) == (self.sms is None):
            raise ValueError("give either url (for Apprise) or sms (a number, for Kannel)")
        if self.url is not None and not re.match(r"\w{2,20}://", self.url):
            raise ValueError("url must start with its kind, such as mailto://")
        if self.sms is not None and not re.fullmatch(r"\+?[\d ().-]{3,}", self.sms):
            raise ValueError("sms must be one phone number")
        return self


class Hearing(Section):
    language: Literal["en", "zh"] | None = None
    script: Literal["simplified", "traditional"] | None = None
    contacts: Place | None = None


class Mailbox(Hearing):
    addresses: list[Annotated[str, AfterValidator(_bare_address)]] = []
    token: Secret | None = None
    notify: list[Destination] = []

    @property
    def destinations(self) -> dict[str, Destination]:
        """By a name that does not hang on their order, so that what waits for one never goes to another."""
        kinds = [destination.name or (destination.url or "sms").partition(":")[0] for destination in self.notify]
        return {
            kind if [*kinds, MAIL].count(kind) == 1 else f"{kind}-{crc32(str(to.url or to.sms).encode()):08x}": to
            for kind, to in zip(kinds, self.notify, strict=True)
        }


class Watch(Section):
    folder: Place
    mailbox: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"folder": given} if isinstance(given, str) else given


class Imap(Section):
    host: str
    user: str
    password: Secret
    port: Port | None = None
    security: Literal["tls", "starttls", "none"] = "tls"
    ca_file: Place | None = None
    folder: str = "INBOX"
    mailbox: str | None = None


class Kannel(Section):
    url: WebAddress = "http://127.0.0.1:13013/cgi-bin/sendsms"
    username: str
    password: Secret
    sender: str | None = None


class Twilio(Section):
    account_sid: str
    auth_token: Secret
    url: WebAddress = "https://api.twilio.com"


class Mail(Section):
    sendmail: Annotated[str, AfterValidator(_command)] = DEFAULT_SENDMAIL
    deadline_seconds: Positive = DEFAULT_DEADLINE


class Http(Section):
    host: str = "127.0.0.1"
    port: Port = 8000
    public_url: WebAddress | None = None
    most_queued: PositiveInt = 200


class Config(Hearing):
    home: Path
    database: Secret | None = None
    keep_days: Positive | None = None
    announce_after_seconds: Positive = 900
    most_megabytes: Annotated[float, Field(gt=0, le=500)] = 100
    most_minutes: Annotated[float, Field(gt=0, le=240)] = 60
    recognizer: str | None = None
    method: str = METHODS[0]
    weights: Place | None = None
    watch: list[Watch] = []
    imap: list[Imap] = []
    mail: Mail = Mail()
    http: Http = Http()
    kannel: Kannel | None = None
    twilio: Twilio | None = None
    mailboxes: dict[str, Mailbox] = {}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        Settings(method=self.method, weights=self.weights)
        if self.database and not re.match(r"postgres(ql)?://", self.database):
            raise ValueError("database must start with postgresql://; leave it out for SQLite")
        if self.twilio and not self.http.public_url:
            raise ValueError("[twilio] needs public_url under [http]: Twilio signs the address that it calls")
        if not self.kannel and any(to.sms for mailbox in self.mailboxes.values() for to in mailbox.notify):
            raise ValueError("a destination with sms needs a [kannel] section; for other gateways give an Apprise url")
        if ANY_OTHER in self.mailboxes and (self.mailboxes[ANY_OTHER].token or self.mailboxes[ANY_OTHER].addresses):
            raise ValueError('only a named mailbox can have a token or addresses, not "*"')
        if len({plain_name(name) for name in self.mailboxes}) < len(self.mailboxes):
            raise ValueError("a mailbox is listed twice: NAME and NAME@default are the same")
        return self

    @property
    def most_bytes(self) -> int:
        return round(self.most_megabytes * 1_000_000)

    @property
    def too_large(self) -> str:
        return f"larger than the limit of {self.most_megabytes:g} MB"

    @property
    def listed(self) -> dict[str, Mailbox]:
        return {plain_name(name): mailbox for name, mailbox in self.mailboxes.items() if name != ANY_OTHER}

    def mailbox(self, name: str) -> Mailbox:
        return self.listed.get(name) or self.mailboxes.get(ANY_OTHER) or Mailbox()

    def owners_of(self, address: str) -> list[str]:
        """The mailboxes that a mail address or a dialled number stands for. If none lists it, it is its own."""
        owners = [
            name for name, box in self.listed.items() if address.lower() in map(str.lower, [name, *box.addresses])
        ]
        return owners or [address.lower()]

    def options_for(self, mailbox: str) -> dict[str, Any]:
        """For `Summarizer.but`."""
        own = self.mailbox(mailbox)
        hearing = {name: getattr(own, name) or getattr(self, name) for name in Hearing.model_fields}
        return hearing | {"method": self.method, "weights": self.weights}


def plain_name(mailbox: str) -> str:
    """A bare number means Asterisk's default context only: other contexts may be other firms."""
    return mailbox.removesuffix("@default")


def load_config(home: str | None, file: str | None, *, for_worker: bool = False) -> Config:
    """A worker delivers nothing, so it needs no secret but the database's."""
    home, file, table = locate(home, file)
    try:
        if for_worker:
            table = {key: value for key, value in table.items() if key not in ("imap", "kannel", "twilio", "mail")}
            for mailbox in boxes.values() if isinstance(boxes := table.get("mailboxes"), dict) else ():
                for key in ("notify", "token") if isinstance(mailbox, dict) else ():
                    mailbox.pop(key, None)
        return Config.model_validate(_with_variables(table) | {"home": home}, context=os.path.dirname(file))
    except ValidationError as error:  # its own text would quote the values, secrets among them
        raise SettingsError(f"{file}: {'; '.join(map(_problem, error.errors()))}") from None
    except SettingsError as error:
        raise SettingsError(f"{file}: {error}") from None


def _with_variables(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_variables(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_variables(each, key) for each in value]

    def filled(variable: re.Match[str]) -> str:
        if not (found := os.environ.get(variable[1])):
            raise SettingsError(f"the environment variable {variable[1]} is not set")
        inside_address = key in ("url", "database") and "://" in value[: variable.start()]
        return quote(found, safe="") if inside_address else found

    return _VARIABLE.sub(filled, value) if isinstance(value, str) else value


def _problem(error: Any) -> str:
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    known = {"extra_forbidden": "no such setting", "missing": "missing"}
    what = known.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    return f"{place}: {what}" if place else what
