import json

import numpy as np
import pytest
from conftest import DATA, EXAMPLE, ROOT, run_earmark
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from earmark import Parcel, Summarizer
from earmark.features.columns import Collection, word_columns
from earmark.language import ENGLISH
from earmark.language.reading import Reading
from earmark.language.words import split_words
from earmark.methods.parcel.classifiers import KINDS
from earmark.methods.parcel.hull import switch, upper_hull
from earmark.methods.parcel.model import PAPER_VERTICES, ParcelModel
from earmark.models.sessions import ASSETS
from earmark.records import TimeSpan, Word

VOICEMAIL = (ROOT / "examples" / "voicemail.txt").read_text()
seeds = st.integers(0, 10**6)


def planted(seed, rows, columns=5):
    """One column shifts with the class, one spreads with it, and the others are noise."""
    chance = np.random.default_rng(seed)
    shifted, spread = np.random.default_rng(seed % 100).permutation(columns)[:2].tolist()
    labels, matrix = chance.random(rows) < 0.35, chance.normal(size=(rows, columns))
    matrix[:, shifted] += 1.3 * labels
    matrix[:, spread] *= 1 + 2 * labels
    return matrix, labels, {shifted, spread}


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=30))
def test_the_hull_is_convex_and_lies_over_every_point(corners):
    points = np.array([(0, 0), (12, 12), *corners]) / 12
    hull = points[upper_hull(points)]
    steps = np.diff(hull, axis=0)
    assert (hull[0].tolist(), hull[-1].tolist()) == ([0, 0], [1, 1])
    assert (steps[:-1, 0] * steps[1:, 1] < steps[:-1, 1] * steps[1:, 0]).all()
    assert (np.interp(points[:, 0], *hull.T) >= points[:, 1] - 1e-12).all()


@settings(max_examples=4)
@given(seeds)
def test_the_hull_dominates_every_curve_tried_and_finds_the_planted_features(seed):
    matrix, labels, useful = planted(seed, 1500)
    parcel = Parcel().fit(matrix, labels)
    for curve in parcel.curves_.values():
        assert (np.interp(curve.rates[:, 0], *parcel.hull_.rates.T) >= curve.rates[:, 1] - 1e-12).all()
    assert {kind for kind, _ in parcel.curves_} == set(KINDS)
    middle = [v for v in parcel.hull_.vertices if 0.05 < v.false_positive_rate < 0.5]
    assert middle
    assert all(useful <= set(vertex.classifier.features) for vertex in middle)


@pytest.fixture(scope="module")
def fitted():
    return Parcel(classifiers=("Gaussian", "perceptron")).fit(*planted(7, 6000)[:2])


@settings(max_examples=20)
@given(st.floats(0, 1))
def test_switching_reaches_its_promised_rates_on_new_rows(fitted, rate):
    matrix, labels, _ = planted(107, 20_000)
    kept = fitted.set_params(false_positive_rate=rate).predict(matrix)
    assert kept[~labels].mean() == pytest.approx(rate, abs=0.025)
    assert kept[labels].mean() == pytest.approx(np.interp(rate, *fitted.hull_.rates.T), abs=0.04)


@given(st.floats(0, 1), seeds)
def test_switching_is_seeded_and_mixes_two_vertices_in_proportion(place, seed):
    acceptances = np.repeat([[False], [True]], 10_000, axis=1)
    assert switch(acceptances, place, seed).mean() == pytest.approx(place, abs=0.02)
    assert (switch(acceptances, place, seed) == switch(acceptances, place, seed)).all()


def test_a_dearer_miss_keeps_more(fitted):
    matrix, labels, _ = planted(107, 5000)
    kept = {cost: fitted.set_params(false_positive_rate=None, miss_cost=cost).predict(matrix) for cost in (0.2, 1, 5)}
    for cost in kept:
        losses = {other: cost * (labels & ~own).sum() + (own & ~labels).sum() for other, own in kept.items()}
        assert min(losses, key=losses.get) == cost


def test_curves_do_not_flatter_a_classifier_that_memorises_its_groups():
    chance = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 8)
    matrix, labels = chance.normal(size=(150, 2))[groups], (chance.random(150) < 0.5)[groups]
    assert Parcel(classifiers=("3-NN",)).fit(matrix, labels, groups).hull_.area < 0.7


def test_it_is_a_scikit_learn_estimator():
    random_by_row = dict.fromkeys(
        ["check_methods_sample_order_invariance", "check_methods_subset_invariance"], "switching"
    )
    check_estimator(Parcel(classifiers=("perceptron",)), expected_failed_checks=random_by_row, on_skip=None)


def test_features_that_an_input_cannot_give_are_absent(tiny):
    def columns(words):
        reading = Reading.of(words, ENGLISH)
        return word_columns(reading, Collection.of([reading, Reading.of(split_words("call the office"), ENGLISH)]))

    plain = columns(split_words("call Dana on Friday"))
    assert list(plain) == [2, 3]
    assert plain[2].tolist() == [0, *[np.log(3 / 2)] * 3]
    assert plain[3].tolist() == [0, 1, 0, 1]
    timed = columns(
        [Word("call", span=TimeSpan(0, 0.2)), Word("me", span=TimeSpan(0.21, 0.4)), Word("now", span=TimeSpan(0.5, 1))]
    )
    assert list(timed) == [2, 3, 4, 5, 6]
    assert (timed[5].tolist(), timed[6].tolist()) == ([1, 0, 1], [0, 1, 1])
    assert list(columns(tiny.but(prosody=True).transcribe(DATA / "parcel.flac").words)) == list(range(1, 11))


@pytest.mark.parametrize("preset", PAPER_VERTICES)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_preset_is_the_papers_classifier_on_its_features(preset, language):
    hull = ParcelModel.load(ASSETS / "parcel", language).hull_for(range(1, 11), preset)
    assert {(v.classifier.kind, v.classifier.features) for v in hull.vertices if v.classifier} == {
        PAPER_VERTICES[preset]
    }


def test_it_summarises_a_recording_with_all_ten_features(default):
    result = default.but(method="parcel").summarize(EXAMPLE)
    assert all(fact in result.summary for fact in ("Brightside", "Thursday", "412-555-0143"))
    assert len(result.words[3].evidence) == 10


def test_the_operating_point_decides_how_much_is_kept():
    parcel = Summarizer(method="parcel", chars=1000, guards=False)
    kept = [
        sum(word.kept for word in parcel.but(false_positive_rate=rate).summarize_text(VOICEMAIL).words)
        for rate in (0.02, 0.4, 1)
    ]
    assert kept[0] < kept[1] < kept[2] == len(split_words(VOICEMAIL))


def test_training_writes_a_model_and_both_figures(tmp_path):
    lines = (ROOT / "data" / "train" / "voicemails-en-1.jsonl").read_text("utf-8").splitlines()[:40]
    (tmp_path / "data.jsonl").write_text("\n".join(lines), "utf-8")
    run_earmark("train", "parcel", "data.jsonl", "-o", "model", "--with-tagger", cwd=tmp_path, check=True)
    assert (tmp_path / "model" / "figure-1-en.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "model" / "figure-2-en.png").exists()
    result = Summarizer(method="parcel", weights=tmp_path / "model").summarize_text(VOICEMAIL)
    assert "f11 tagger" in result.words[3].evidence
    assert "cleaning" in result.summary


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["call me back"] * 9, "no word is marked"),
        (["[call me]"] * 9, "every word is marked"),
        (["[call] me"] * 2, "too few"),
    ],
)
def test_a_corpus_that_cannot_teach_is_refused(tmp_path, texts, cause):
    (tmp_path / "data.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    run = run_earmark("train", "parcel", "data.jsonl", "-o", "model", cwd=tmp_path, text=True)
    assert run.returncode == 1
    assert "data.jsonl, line 1" in run.stderr
    assert cause in run.stderr
