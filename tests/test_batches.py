"""Many inputs at a time."""

import threading

import pytest
from conftest import DATA, EXAMPLE

from earmark.models.lanes import side_by_side, stop_if_abandoned

FILES = [EXAMPLE, DATA / "parcel.flac", DATA / "number.flac", DATA / "short.flac"]


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("EARMARK_THREADS", "2")


def test_a_file_gives_the_same_result_alone_and_among_others(tiny):
    assert [result.to_json() for result in tiny.summarize_many(FILES)] == [tiny.summarize(f).to_json() for f in FILES]


def test_a_failure_keeps_its_place_and_stops_nothing(tiny, tmp_path):
    results = tiny.transcribe_many([b"Call me back.", tmp_path / "lost.wav", tmp_path, FILES[1]])
    assert [result.status for result in results] == ["ok", "error", "error", "ok"]


def test_a_slow_job_keeps_its_place_and_holds_up_no_other():
    last_ran = threading.Event()

    def job(n):
        if n == 49:
            last_ran.set()
        return n if n or last_ran.wait(30) else None

    assert list(side_by_side(job, range(50))) == list(range(50))


def test_jobs_stop_once_nobody_waits_for_them():
    begun, stopped = threading.Event(), threading.Event()

    def job(n):
        if not n:
            return begun.wait(30)
        begun.set()
        try:
            while not stopped.wait(0.01):
                stop_if_abandoned()
        finally:
            stopped.set()

    results = side_by_side(job, range(2))
    next(results)
    results.close()
    assert stopped.wait(30)
