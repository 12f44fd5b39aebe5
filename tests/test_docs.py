import re

import pytest
from conftest import ROOT, run_earmark

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("[bd]*/*.md"), *ROOT.glob("src/**/*.md")]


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
