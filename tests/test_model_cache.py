import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import DATA
from huggingface_hub import snapshot_download

from earmark import Summarizer
from earmark.errors import ModelError
from earmark.models.cache import cached, new_folder


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))


def test_a_killed_build_leaves_nothing_that_the_next_run_trusts():
    script = """
import os
from earmark.models.cache import cached
cached("model", lambda folder: ((folder / "half").touch(), os._exit(9)))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert os.listdir(cached("model", lambda folder: (folder / "whole").touch())) == ["whole"]


def test_first_runs_side_by_side_build_once():
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.2)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: cached("model", build), range(4)))) == 1
    assert len(builds) == 1


def test_a_folder_with_files_in_it_is_never_replaced(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(ModelError, match="already there"), new_folder(tmp_path):
        pass
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_recogniser_builds_from_a_local_folder():
    folder = snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "model.safetensors"])
    assert "parcel" in Summarizer(recognizer=folder).transcribe(DATA / "parcel.flac").transcript
