import gzip
import json
import re
import shlex
import shutil

import pytest
from conftest import EXAMPLE, ROOT, run_earmark

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("[bd]*/*.md"), *ROOT.glob("src/**/*.md")]

MANUAL = "".join(page.read_text("utf-8") for page in sorted(ROOT.glob("docs/*.md")))


@pytest.fixture(scope="module")
def users_folder(tmp_path_factory):
    """Small stand-ins for the files that the examples name."""
    folder = tmp_path_factory.mktemp("examples")
    marked = (ROOT / "data" / "train" / "voicemails-en-1.jsonl").read_text("utf-8").splitlines()
    sentence = json.dumps({"tokens": ["the", "storm", "closed", "it"] * 4, "keep": [[0, 1, 1, 0] * 4]})
    files = {
        "data/test/a.jsonl": (ROOT / "data" / "dev" / "voicemails.jsonl").read_text("utf-8").partition("\n")[0],
        "my-corpus.jsonl": "\n".join(marked[:8]),
        "marked.jsonl": marked[0],
        "articles.jsonl": '{"title": "Storm closes port", "text": "A storm closed the port today."}\n' * 10,
        "trees.conllu": "1\tStorms\tstorm\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\trage\trage\tVERB\t_\t_\t0\troot\t_\t_\n",
        "call.srt": f"1\n00:00:00,000 --> 00:00:25,000\n{EXAMPLE.with_suffix('.txt').read_text('utf-8')}",
        **{f"wordnet/{kind}.{part}": "\n" for kind in ("data", "index") for part in ("noun", "verb")},
        **{f"CORPORA/text/{name}-compression/dev.jsonl.gz": sentence for name in ("broadcast", "zh-news")},
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    shutil.copy(EXAMPLE, folder / "call.wav")
    return folder


@pytest.mark.parametrize("command", re.findall(r"^ *earmark (.*)", MANUAL, re.M), ids=lambda command: command[:40])
def test_commands_in_the_manual_run(command, users_folder):
    result = run_earmark(*shlex.split(command.replace("/usr/share/", "")), cwd=users_folder, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S), ids=len
)
def test_python_examples_run(code, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(code, {})


def test_the_readmes_first_command_summarises_the_example():
    arguments = re.search(r"uv run earmark (.*?) *(#.*)?\n", (ROOT / "README.md").read_text("utf-8"))[1].split()
    assert "412-555-0143" in run_earmark(*arguments, cwd=ROOT, text=True).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
