import json
from importlib.util import find_spec

import pytest
from conftest import ROOT, run_earmark

from earmark import Summarizer
from earmark.evaluation.marks import parse_marks
from earmark.training.tagger.examples import marked_examples


def test_marks_label_their_words():
    marked = parse_marks("It's [who: Dana Li], [come] at [wrong: 2], no, [when: 3].")
    assert [word.text for word in marked.words] == "It's Dana Li come at 2 no 3".split()
    assert marked.labels == ("drop", "who", "who", "detail", "drop", "wrong", "drop", "when")


def test_the_training_data_reads_and_shares_no_message_with_the_rest():
    def opening(text):
        return "".join(filter(str.isalnum, text.lower()))[:80]

    trained = {
        opening("".join(word.text for word in example.words)) for example in marked_examples(ROOT / "data" / "train")
    }
    assert len(trained) > 5000
    for part in ("dev", "test"):
        lines = (ROOT / "data" / part / "voicemails.jsonl").read_text("utf-8").splitlines()
        assert trained.isdisjoint(opening(json.loads(line)["text"]) for line in lines)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "[who: Dana"}', "line 2: a square bracket"),
        ('{"text": "[whom: Dana]"}', "line 2: unknown mark"),
        ('{"text": "Dana", "category": "junk"}', "line 2: category"),
        ('{"text": "Dana", "format": 2}', "line 2: format 2"),
        ("Dana", "line 2: not JSON"),
        ('{"text": "Dana"}', "too few"),
    ],
)
def test_a_bad_corpus_is_refused_with_its_line_and_nothing_is_written(tmp_path, line, cause):
    (tmp_path / "data.jsonl").write_text('{"text": "[who: Omar] here"}\n' + line)
    run = run_earmark("train", "tagger", "data.jsonl", "-o", "model", cwd=tmp_path, text=True)
    assert run.returncode == 1
    assert cause in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["data.jsonl"]


@pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch; .ci/run tests this in an environment of its own")
def test_a_tagger_learns_the_users_own_marks(tmp_path):
    colours, things = "red blue green black white pink".split(), "van door coat box chair bike".split()
    lines = [
        json.dumps({"text": f"We saw the [why: {colour}] {thing} today"}) for colour in colours for thing in things
    ]
    (tmp_path / "data.jsonl").write_text("\n".join(lines))
    run_earmark("train", "tagger", "data.jsonl", "-o", "model", "--epochs", 30, cwd=tmp_path, check=True)
    assert (
        Summarizer(weights=tmp_path / "model", chars=8).summarize_text("We saw the yellow car today").summary
        == "Yellow"
    )
