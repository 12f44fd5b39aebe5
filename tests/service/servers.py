"""Real servers on loopback, from Debian's packages."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import pytest
from running import eventually, free_port, is_listening

_PLACES = [os.environ["PATH"], "/usr/sbin", "/usr/lib/kannel/test", *glob("/usr/lib/postgresql/*/bin")]


def program(name, package):
    if not (found := shutil.which(name, path=os.pathsep.join(_PLACES))):
        pytest.skip(f"needs {name}, from the package {package}")
    return found


@contextmanager
def _running(command, port=None, **options):
    process = subprocess.Popen(command, **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options)
    try:
        eventually(lambda: port is None or is_listening(port) or process.poll() is not None)
        assert process.poll() is None, f"{command[0]} did not start"
        yield process
    finally:
        process.send_signal(2)
        try:
            process.wait(3)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def _folder_of(user):
    """These servers refuse to work as root."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, user)
        yield Path(folder), {"user": user, "cwd": folder} if os.geteuid() == 0 else {}


@contextmanager
def postgresql():
    initdb, port = program("initdb", "postgresql"), free_port()
    with _folder_of("postgres") as (folder, as_user):
        create = [initdb, "-D", folder / "data", "-U", "earmark", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **as_user)
        server = [program("postgres", "postgresql"), "-D", folder / "data", "-p", str(port), "-k", folder]
        with _running([*server, "-h", "127.0.0.1"], port, **as_user):
            ready = [program("pg_isready", "postgresql"), "-qh", "127.0.0.1", "-p", str(port)]
            eventually(lambda: subprocess.run(ready).returncode == 0)
            yield f"postgresql://earmark@127.0.0.1:{port}"


@contextmanager
def dovecot(password):
    server, port = program("dovecot", "dovecot-imapd"), free_port()
    if os.geteuid() or not subprocess.check_output([server, "--version"]).startswith(b"2.3"):
        pytest.skip("needs Dovecot 2.3, started as root")
    with _folder_of("nobody") as (folder, _):
        folder.chmod(0o755)
        (folder / "dovecot.conf").write_text(f"""
            base_dir = {folder}/run
            state_dir = {folder}/state
            log_path = {folder}/log
            protocols = imap
            listen = 127.0.0.1
            ssl = no
            auth_failure_delay = 0
            mail_location = maildir:{folder}/%u
            passdb {{
              driver = static
              args = password={password}
            }}
            userdb {{
              driver = static
              args = uid=nobody gid=nogroup home={folder}
            }}
            service imap-login {{
              chroot =
              inet_listener imap {{
                port = {port}
              }}
            }}
            service anvil {{
              chroot =
            }}
        """)
        with _running([server, "-F", "-c", folder / "dovecot.conf"], port):
            yield port


@contextmanager
def kannel(folder, password):
    """Yields its HTTP port, and the log of its fake SMSC."""
    bearerbox, smsbox = program("bearerbox", "kannel"), program("smsbox", "kannel")
    fake, (admin, boxes, smsc, http) = program("fakesmsc", "kannel-extras"), (free_port() for _ in range(4))
    groups = f"""
        group = core; admin-port = {admin}; admin-password = unused; admin-interface = 127.0.0.1;
        smsbox-port = {boxes}; box-allow-ip = 127.0.0.1; box-deny-ip = *.*.*.* |
        group = smsc; smsc = fake; port = {smsc}; connect-allow-ip = 127.0.0.1 |
        group = smsbox; bearerbox-host = 127.0.0.1; sendsms-port = {http}; sendsms-interface = 127.0.0.1 |
        group = sendsms-user; username = earmark; password = {password}; max-messages = 5; concatenation = true
    """
    text = "\n\n".join("\n".join(line.strip() for line in group.split(";")) for group in groups.split("|"))
    (config := folder / "kannel.conf").write_text(text + "\n")
    with (
        (log := folder / "smsc.log").open("wb") as output,
        _running([bearerbox, config], boxes),
        _running([smsbox, config], http),
        _running([fake, "-H", "127.0.0.1", "-r", str(smsc), "-m", "0", "1 2 text unused"], stderr=output),
    ):
        yield http, log
