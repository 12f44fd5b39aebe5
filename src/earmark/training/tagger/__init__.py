"""Fine-tunes a small multilingual encoder into a tagger."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from functools import reduce
from importlib.util import find_spec
from operator import add
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from safetensors import safe_open
from tokenizers import CompiledTokenizer

from earmark.errors import InputError, ModelError
from earmark.language.punctuation import plain_texts, written_breaks
from earmark.models.hub import fetch, read_json, read_weights
from earmark.models.tagger import FORMAT, LABELS, passages
from earmark.models.tagger_graph import write_tagger_graph
from earmark.progress import progress
from earmark.records import CATEGORIES
from earmark.training.tagger.examples import Example, as_heard, marked_examples, public_examples
from earmark.training.tagger.vocabulary import compiled, rows_to_keep, tokenizer_json

if TYPE_CHECKING:
    from earmark.training.tagger.network import Sample

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FEWEST_EXAMPLES = 20
_TOKENS_A_BATCH = 1600
# Drawn afresh for each epoch, so that the public corpora add variety and do not outweigh the marked data.
_PUBLIC_SHARE = {"google-compression": 900, "zh-tv-news": 300, "zh-colloquial-compression": 300, "robocalls": 40}

log = logging.getLogger(__name__)


def train_tagger(data: Sequence[Path], target: Path, corpora: Path | None = None, epochs: int = 6) -> None:
    marked = [example for path in data for example in marked_examples(path)]
    if len(marked) < _FEWEST_EXAMPLES:
        raise InputError(f"{data[0]}: {len(marked)} messages are too few to train on; give at least {_FEWEST_EXAMPLES}")
    if len({label for example in marked for label in example.labels}) < 2:
        raise InputError(f"{data[0]}: there is nothing to learn, since all words are marked alike")
    if not find_spec("torch"):
        raise ModelError("training the tagger needs PyTorch: pip install torch")
    from earmark.training.tagger.network import Network

    public = public_examples(corpora) if corpora else {}
    checkpoint = fetch(BASE, ("config.json", "tokenizer.json", "model.safetensors"))
    config, pieces = read_json(checkpoint / "config.json"), read_json(checkpoint / "tokenizer.json")["model"]["vocab"]
    everything = [*marked, *marked, *(example for examples in public.values() for example in examples)]
    rows = rows_to_keep(pieces, (text for e in everything for text, _ in plain_texts(e.words, written_breaks(e.words))))
    pieces = [pieces[row] for row in rows]
    with safe_open(checkpoint / "model.safetensors", framework="numpy") as file:
        names = [name for name in file.keys() if name.endswith(("weight", "bias")) and "pooler" not in name]  # noqa: SIM118
    network = Network(config, read_weights(checkpoint / "model.safetensors"), names, rows)

    chance, tokenizer = random.Random(0), compiled(pieces)
    batches = [batch for _ in range(epochs) for batch in _batches(_epoch(marked, public, chance), tokenizer, chance)]
    losses = []
    with progress("Training", len(batches)) as done:
        for step, loss in enumerate(network.fit(batches), 1):
            losses.append(loss)
            done(step)
            if step % 100 == 0:
                log.info("step %d of %d: loss %.3f", step, len(batches), fmean(losses[-100:]))

    write_tagger_graph(target / "tagger.onnx", config, network.weight)
    (target / "tokenizer.json").write_text(tokenizer_json(pieces), "utf-8")
    about = {"format": FORMAT, "base": BASE, "examples": len(marked), "public": sorted(public), "epochs": epochs}
    (target / "tagger.json").write_text(json.dumps(about, indent=2) + "\n")


def _epoch(marked: list[Example], public: dict[str, list[Example]], chance: random.Random) -> Iterator[Example]:
    news = [example for example in marked if ("key",) in example.labels]
    yield from (example for example in marked if ("key",) not in example.labels)
    # Some news sentences go in side by side, or a long text would always look like a voicemail.
    start = 0
    while start < len(news):
        length = chance.randint(2, 6) if chance.random() < 0.08 else 1
        yield reduce(add, news[start : start + length])
        start += length
    for name, examples in public.items():
        yield from chance.sample(examples, min(len(examples), _PUBLIC_SHARE[name]))


def _batches(examples: Iterator[Example], tokenizer: CompiledTokenizer, chance: random.Random) -> list[list["Sample"]]:
    samples = [sample for example in examples for sample in _samples(example, tokenizer, chance)]
    batches: list[list[Sample]] = [[]]
    for sample in sorted(samples, key=lambda sample: len(sample.tokens) + 6 * chance.random()):
        if len(sample.tokens) * (len(batches[-1]) + 1) > _TOKENS_A_BATCH:
            batches.append([])
        batches[-1].append(sample)
    chance.shuffle(batches)
    return batches


def _samples(example: Example, tokenizer: CompiledTokenizer, chance: random.Random) -> Iterator["Sample"]:
    from earmark.training.tagger.network import UNLABELLED, Sample

    texts, breaks = as_heard(example, chance)
    category = CATEGORIES.index(example.category) if example.category else UNLABELLED
    for passage in passages(tokenizer, texts) if texts else ():
        yield Sample(
            passage.tokens,
            passage.first_tokens,
            [[label in example.labels[n] for label in LABELS] for n in passage.words],
            [int(breaks[n]) if breaks else UNLABELLED for n in passage.words],
            [UNLABELLED if (flag := example.goes_on[n]) is None else int(flag) for n in passage.words],
            (category, UNLABELLED if example.urgent is None else int(example.urgent)),
        )
