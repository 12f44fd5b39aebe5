import json
from itertools import combinations

import numpy as np
import pytest
from conftest import EXAMPLE, run_earmark
from hypothesis import given
from hypothesis import strategies as st

from earmark import Summarizer
from earmark.errors import InputError, SettingsError
from earmark.language import ENGLISH
from earmark.language.reading import Reading
from earmark.language.words import split_words
from earmark.methods.five_score import equations
from earmark.methods.five_score.tables import START, Tables, pack
from earmark.methods.scores import NO_WORD, Scores
from earmark.records import Contours, TimeSpan, Word
from earmark.selection import Numbers, select
from earmark.selection.budget import WordBudget
from earmark.selection.guards import Guards
from earmark.training.five_score.dependencies import pair_scores
from earmark.training.five_score.hypernyms import read_hypernyms
from earmark.training.five_score.treebanks import Parse, read_treebank

NEWS = "国家统计局今天发布的数据显示，上半年我国经济保持了稳定的增长，经济结构继续优化。"
CONLLU = "# a comment\n1\tDogs\tdog\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_\n\n"


@pytest.fixture(scope="module")
def five_score():
    return Summarizer(method="five-score")


@given(st.integers(0, 10**6), st.integers(2, 8), st.booleans())
def test_the_search_maximises_equation_1(seed, count, with_a_whole_span):
    chance = np.random.default_rng(seed)
    gains, table = chance.random(count), chance.random((count + 1,) * 3)
    scores = Scores(importance=gains, gains=gains, cut_losses=gains * 0, sequence=lambda a, b, c: table[a, b, c])
    whole = range(1, min(count, 4)) if with_a_whole_span else range(1)
    wanted = int(chance.integers(1, count))

    def total(path):
        padded = [NO_WORD, NO_WORD, *path]
        return gains[list(path)].sum() + table[padded[:-2], padded[1:-1], padded[2:]].sum()

    paths = [
        p
        for size in range(1, wanted + 1)
        for p in combinations(range(count), size)
        if len({n in p for n in whole}) == 1
    ]
    reading = Reading.of([Word(f"w{'a' * n}") for n in range(count)], ENGLISH)
    kept = select(reading, scores, Guards(whole=[whole]), Numbers(), WordBudget(wanted)).kept
    assert tuple(sorted(kept)) == max(paths, key=lambda path: (len(path), total(path)))


def test_prosody_follows_equations_2_to_5():
    amplitudes, pitch = np.array([1, 3, 5, 5]), np.array([100, np.nan, 200, 400])
    words = [Word("a", span=TimeSpan(0, 0.032)), Word("b", span=TimeSpan(0.032, 0.064))]
    scores = equations.prosody(words, Contours(pitch, 20 * np.log10(amplitudes)))
    assert scores == pytest.approx([0.5 * 0.25 + 0.5 * 0, 0.5 * 1 + 0.5 * 0.75])


def test_dependency_scores_follow_equations_7_to_9():
    parses = [
        Parse(["dogs", "bark"], arcs=[(1, 0, "subject")]),
        Parse(["cats", "purr"], arcs=[(1, 0, "subject")], weight=0.5),
        Parse(["dogs", "purr"], arcs=[(0, 1, "modifier")]),
        Parse(["cats", "bark"]),
    ]
    pairs, scores = pair_scores(parses, {"dogs": 1, "cats": 1, "bark": 2, "purr": 2}.get, fewest=1)
    assert pairs.tolist() == [pack(1, 2)]
    assert scores.tolist() == [(2 / 4 * 1 + 2 / 4 * 0.5 + 1 / 4 * 1) / 4]


def test_constituency_trees_are_weighted_by_their_pcfg_and_gold_dependencies_count_once(tmp_path):
    tree = "(S (NP-SBJ (NNS dogs))\n (VP (VBP bark)))\n"
    (tmp_path / "penn").write_text(tree * 3 + "(S (NP-SBJ (DT the) (NN dog)) (VP (VBZ barks) (-NONE- *)))")
    common, _, _, rare = read_treebank(tmp_path / "penn")
    assert (common.weight, rare.weight) == pytest.approx(((3 / 4 * 3 / 4) ** (1 / 3), (1 / 4 * 1 / 4) ** (1 / 3)))
    assert (rare.tags, rare.arcs) == (["DET", "NOUN", "VERB"], [(1, 0, "NP/DT"), (2, 1, "SBJ")])
    (tmp_path / "gold").write_text(CONLLU)
    assert read_treebank(tmp_path / "gold") == [
        Parse(["dogs", "bark"], ["dog", "bark"], ["NOUN", "VERB"], [(1, 0, "nsubj")])
    ]


def test_sinica_trees_give_the_papers_example(tmp_path):
    line = "#1:1.[1] S(experiencer:NP(Head:Nab:老太太)|degree:Dfa:很|Head:VK1:想|goal:NP(Head:Nca:臺北))"
    line += "#。(PERIODCATEGORY)"
    (path := tmp_path / "sinica").write_text(line, "utf-8")
    (parse,) = read_treebank(path)
    assert parse.words == ["老太太", "很", "想", "台北"]
    assert parse.arcs == [(2, 0, "experiencer"), (2, 1, "degree"), (2, 3, "goal")]


@pytest.mark.parametrize("content", ["(S (NP (NN dog))", "1\tdog\tdog\tNOUN", "just some text", "(" * 5000])
def test_a_broken_treebank_is_refused_with_its_line(tmp_path, content):
    (path := tmp_path / "trees").write_text(content)
    with pytest.raises(InputError, match="trees, line 1: "):
        read_treebank(path)


def test_wordnet_gives_words_of_either_language_their_hypernym(tmp_path):
    (tmp_path / "data.noun").write_text(
        "00000001 03 n 01 animal 0 000 | x\n"
        "00000002 03 n 01 dog 0 001 @ 00000001 n 0000 | x\n00000003 03 n 01 cat 0 001 @ 00000001 n 0000 | x\n"
    )
    (tmp_path / "index.noun").write_text("dog n 1 1 @ 1 0 00000002\ncat n 2 1 @ 2 0 00000003 00000002\n")
    for name in ("data.verb", "index.verb"):
        (tmp_path / name).write_text("  licence\n")
    (tmp_path / "zh.tab").write_text("00000002-n\tcmn:lemma\t狗\n", "utf-8")
    assert read_hypernyms(tmp_path, []) == {("dog", "NOUN"): "00000001-n", ("cat", "NOUN"): "00000001-n"}
    assert read_hypernyms(tmp_path, [tmp_path / "zh.tab"]) == {("狗", "NOUN"): "00000001-n"}


def test_training_learns_the_users_topics(tmp_path):
    topics = {"volcano erupts": "lava ash crater", "bank fails": "loans debt shares", "team wins": "goal match coach"}
    articles = [
        {"title": title, "text": f"The {title} and {words} were in the news."} for title, words in topics.items()
    ]
    (tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, articles * 4)))
    (tmp_path / "trees.conllu").write_text(CONLLU)
    (tmp_path / "classes.csv").write_text("dogs,animal\n")
    (tmp_path / "held.jsonl").write_text('{"text": "The [bank fails] over loans in the news"}')
    options = ("--treebank", "trees.conllu", "--hypernyms", "classes.csv", "--tune", "held.jsonl")
    run_earmark("train", "five-score", "articles.jsonl", *options, "-o", "model", cwd=tmp_path, check=True)
    summarizer = Summarizer(method="five-score", weights=tmp_path / "model", scores="R", ratio=0.4)
    assert summarizer.summarize_text("news coach lava crater debt").summary == "Lava crater"
    tables = Tables.load(tmp_path / "model", "en")
    following = equations.trigram(np.array(START), tables.ids(["volcano"]), np.arange(len(tables.words)), tables)
    assert tables.words[following.argmax()] == "erupts"
    assert following.sum() == pytest.approx(1, abs=0.01)


def test_as_in_the_paper_stop_words_and_repeats_go_and_exactly_m_words_stay(five_score):
    paper = five_score.but(preset="paper", guards=False)
    text = "The storm closed the airport, and the storm has flooded 40 homes in the valley."
    assert paper.but(ratio=1).summarize_text(text).summary == "Storm closed airport, flooded 40 homes valley"
    assert sum(word.kept for word in paper.but(ratio=0.2).summarize_text(text).words) == round(
        0.2 * len(split_words(text))
    )


def test_with_the_guards_a_negation_is_no_stop_word(five_score):
    assert "not" in five_score.but(ratio=1).summarize_text("The bridge is not safe.").summary


def test_the_ratio_can_be_estimated_from_topic_keywords(five_score):
    def share(text):
        words = five_score.but(ratio="auto").summarize_text(text).words
        return sum(len(word.text) for word in words if word.kept) / sum(len(word.text) for word in words)

    assert 0.15 < share("他昨晚说小猫好像把那只旧袜子叼到沙发底下去了。") < share(NEWS) <= 0.8


def test_a_topic_that_matches_no_article_still_gets_a_summary(five_score):
    result = five_score.but(ratio=0.5).summarize_text("Zorblax quibbit snarfle wuggle")
    assert len(result.summary.split()) == 2
    assert {word.evidence["R"] for word in result.words} == {0}


def test_audio_gives_all_five_scores_and_text_only_three(default, five_score):
    heard = default.but(method="five-score").summarize(EXAMPLE)
    for name in "ACRLB":
        values = [word.evidence[name] for word in heard.words if word.evidence]
        assert 0 <= min(values) < max(values) <= 1
    assert list(five_score.summarize_text(NEWS).words[0].evidence) == ["R", "L", "B"]


@pytest.mark.parametrize("options", [{"ratio": "auto"}, {"scores": "R"}, {"preset": "paper"}, {"miss_cost": 2}])
def test_another_methods_option_is_refused(options):
    with pytest.raises(SettingsError):
        Summarizer(**options)
