"""Turns a fitted tagger's weights into its int8 graph."""

from pathlib import Path
from typing import Any

import numpy as np

from earmark.models.graph import Graph, quantize_columns
from earmark.models.hub import Weights
from earmark.models.tagger import MOST_TOKENS


def write_tagger_graph(path: Path, config: dict[str, Any], weights: Weights) -> None:
    graph, epsilon = Graph(path, weights), config["layer_norm_eps"]
    tokens = graph.input("tokens", np.int64, [1, "length"])
    vectors, scales = quantize_columns(weights("embeddings.word_embeddings.weight").T)
    x = graph.op("Cast", graph.op("Gather", vectors.T, tokens), to=1)
    x = graph.op("Mul", x, graph.op("Gather", scales[:, None], tokens))
    positions = weights("embeddings.position_embeddings.weight")[:MOST_TOKENS]
    positions = positions + weights("embeddings.token_type_embeddings.weight")[0]
    x = graph.op("Add", x, graph.op("Slice", positions, [0], graph.op("Shape", tokens, start=1)))
    x = graph.layer_norm(x, "embeddings.LayerNorm", epsilon)

    def add(x: str, change: str, name: str, *, by_row: bool = False) -> str:
        total = graph.op("Add", x, graph.dense(change, f"{name}.dense", by_row=by_row))
        return graph.layer_norm(total, f"{name}.LayerNorm", epsilon)

    for n in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{n}"
        parts = [graph.dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        read = graph.op("MultiHeadAttention", *parts, num_heads=config["num_attention_heads"])
        x = add(x, read, f"{layer}.attention.output")
        x = add(x, graph.op("Gelu", graph.dense(x, f"{layer}.intermediate.dense")), f"{layer}.output", by_row=True)
    mean = graph.op("ReduceMean", x, [1])
    graph.save({"words": graph.dense(x, "word_head"), "message": graph.dense(mean, "message_head")})
