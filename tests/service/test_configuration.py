import re

import pytest
from conftest import ROOT, run_earmark
from running import Service

from earmark.errors import SettingsError
from earmark.service.config import load_config

CLEAN = (
    '[mailboxes."销售@default"]\nnotify = [{url = "json://user:${PASSWORD}@localhost"}, {url = "json://localhost"}]\n'
)


def load(tmp_path, content):
    (tmp_path / "earmark.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(str(tmp_path), None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_secrets_come_from_the_environment_however_the_file_was_saved(tmp_path, monkeypatch, encoding):
    monkeypatch.setenv("PASSWORD", "a@b/c")
    destinations = load(tmp_path, CLEAN.replace("\n", "\r\n").encode(encoding)).mailbox("销售").destinations
    assert [each.url for each in destinations.values()] == ["json://user:a%40b%2Fc@localhost", "json://localhost"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[mail", "at end of document"),
        ("keep_day = 3", "keep_day: no such setting"),
        (CLEAN, "the environment variable PASSWORD is not set"),
        ('mailboxes.1.notify = [{sms = "555"}]', "needs a [kannel] section"),
        ('mailboxes.1.notify = [{url = "json://hunter2", skip = ["junk"]}]', "mailboxes.1.notify.1.skip.1"),
        ('[kannel]\npassword = "hunter2"', "kannel.username: missing"),
        ('database = "mysql://root:hunter2@db"', "must start with postgresql://"),
        ('mailboxes.1.notify = ["hunter2"]', "url must start with its kind"),
        ("keep_days = true", "keep_days: Input should be a valid number"),
        ('method = "best"', "method must be one of"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_and_no_secret_is_shown(tmp_path, content, cause):
    with pytest.raises(SettingsError, match=re.escape(cause)) as raised:
        load(tmp_path, content)
    assert "earmark.toml" in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_the_configurations_in_the_docs_are_valid(tmp_path, monkeypatch):
    examples = re.findall(
        r"```toml\n(.*?)```", "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md")), re.S
    )
    for name in re.findall(r"\$\{(\w+)\}", "".join(examples)):
        monkeypatch.setenv(name, name)
    assert len([load(tmp_path, example) for example in examples]) > 3


def test_serve_says_why_it_cannot_start(tmp_path):
    with Service(tmp_path) as service:
        elsewhere = ("--home", tmp_path / "other")
        for arguments, cause in (
            (("--home", service.home), "another earmark serve is using"),
            ((*elsewhere, "--port", service.port), "Address already in use"),
            ((*elsewhere, "--watch", tmp_path / "nowhere"), "nowhere: No such file or directory"),
        ):
            result = run_earmark("serve", *arguments, text=True, timeout=60)
            assert (result.returncode, result.stderr.count("\n")) == (2, 1)
            assert cause in result.stderr
