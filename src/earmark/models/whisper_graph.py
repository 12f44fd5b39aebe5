"""Turns a Whisper checkpoint into an encoder graph and a decoder graph."""

import json
import shutil
from pathlib import Path

import numpy as np

from earmark.errors import ModelError
from earmark.models.graph import Graph
from earmark.models.hub import fetch, read_json, read_weights
from earmark.models.whisper import WhisperSpec

_CHECKPOINT_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


def build_whisper(source: str, target: Path, *, quantized: bool = True) -> None:
    checkpoint = fetch(source, _CHECKPOINT_FILES)
    spec = _read_spec(checkpoint)
    weights = read_weights(checkpoint / "model.safetensors")
    _write_encoder(Graph(target / "encoder.onnx", weights, quantized=quantized), spec)
    _write_decoder(Graph(target / "decoder.onnx", weights, quantized=quantized), spec)
    shutil.copyfile(checkpoint / "tokenizer.json", target / "tokenizer.json")
    (target / "spec.json").write_text(json.dumps(vars(spec)))


def _read_spec(checkpoint: Path) -> WhisperSpec:
    config, generation = read_json(checkpoint / "config.json"), read_json(checkpoint / "generation_config.json")
    try:
        layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
        upper_half = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
        return WhisperSpec(
            mel_bands=config["num_mel_bins"],
            width=config["d_model"],
            heads=heads,
            encoder_layers=config["encoder_layers"],
            decoder_layers=layers,
            context=config["max_target_positions"],
            vocabulary=config["vocab_size"],
            alignment_heads=generation.get("alignment_heads") or upper_half,
            start=generation["decoder_start_token_id"],
            end=generation["eos_token_id"],
            no_timestamps=generation["no_timestamps_token_id"],
            transcribe=generation.get("task_to_id", {}).get("transcribe"),
            languages={name.strip("<|>"): token for name, token in generation.get("lang_to_id", {}).items()},
            suppressed=generation.get("suppress_tokens") or [],
        )
    except KeyError as error:
        raise ModelError(f"{checkpoint} is not a Whisper model: its configuration lacks {error}") from error


def _write_encoder(graph: Graph, spec: WhisperSpec) -> None:
    """From mel frames, any even number up to 3000, to the keys and values of each decoder layer."""
    x = graph.input("mel", np.float32, [1, spec.mel_bands, "frames"])
    for name, stride in (("model.encoder.conv1", 1), ("model.encoder.conv2", 2)):
        kernel, bias = graph.weights(f"{name}.weight"), graph.weights(f"{name}.bias")
        x = graph.op("Gelu", graph.op("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
    length = graph.op("Shape", x, start=2)
    positions = graph.op("Slice", graph.weights("model.encoder.embed_positions.weight"), [0], length)
    x = graph.op("Add", graph.op("Transpose", x, perm=[0, 2, 1]), positions)
    for n in range(spec.encoder_layers):
        layer = f"model.encoder.layers.{n}"
        packed = _project(graph, graph.layer_norm(x, f"{layer}.self_attn_layer_norm"), f"{layer}.self_attn", "qkv")
        heard = graph.op(
            "MultiHeadAttention", *graph.ops("Split", 3, packed, axis=2, num_outputs=3), num_heads=spec.heads
        )
        x = _feed_forward(graph, graph.op("Add", x, graph.dense(heard, f"{layer}.self_attn.out_proj")), layer)
    x = graph.layer_norm(x, "model.encoder.layer_norm")
    outputs = {}
    for n in range(spec.decoder_layers):
        for part, order in (("k", [1, 2, 0]), ("v", [1, 0, 2])):
            projected = _project(graph, x, f"model.decoder.layers.{n}.encoder_attn", part)
            by_head = graph.op("Reshape", projected, [-1, spec.heads, spec.head_width])
            outputs[f"audio_{part}{n}"] = graph.op("Transpose", by_head, perm=order)
    graph.save(outputs)


def _write_decoder(graph: Graph, spec: WhisperSpec) -> None:
    """From new tokens to their logits, and where in the audio the alignment heads look."""
    tokens = graph.input("tokens", np.int64, [1, "new"])
    positions = graph.input("positions", np.int32, ["new"])
    last = graph.op("Gather", positions, [-1])
    total = graph.op("Squeeze", graph.op("Add", last, np.array([1], np.int32)))
    embeddings = graph.weights("model.decoder.embed_tokens.weight")
    x = graph.op("Cast", graph.op("Gather", embeddings.astype(np.float16), tokens), to=1)
    x = graph.op("Add", x, graph.op("Gather", graph.weights("model.decoder.embed_positions.weight"), positions))
    outputs, looks = {}, []
    for n in range(spec.decoder_layers):
        layer = f"model.decoder.layers.{n}"
        past = [graph.input(f"past_{part}{n}", np.float32, spec.cache_shape) for part in "kv"]
        packed = _project(graph, graph.layer_norm(x, f"{layer}.self_attn_layer_norm"), f"{layer}.self_attn", "qkv")
        # Of the attention operators, this one writes its cache in place.
        read, outputs[f"present_k{n}"], outputs[f"present_v{n}"] = graph.ops(
            "GroupQueryAttention", 3, packed, "", "", *past, last, total, num_heads=spec.heads, kv_num_heads=spec.heads
        )
        x = graph.op("Add", x, graph.dense(read, f"{layer}.self_attn.out_proj"))
        heard, attention = _attend_to_audio(graph, spec, graph.layer_norm(x, f"{layer}.encoder_attn_layer_norm"), n)
        if heads := [head for where, head in spec.alignment_heads if where == n]:
            looks.append(graph.op("Gather", attention, heads))
        x = _feed_forward(graph, graph.op("Add", x, heard), layer)
    x = graph.layer_norm(x, "model.decoder.layer_norm")
    logits = graph.linear(x, embeddings, np.zeros(len(embeddings), np.float32))
    graph.save({"logits": logits, "alignment": graph.op("Concat", *looks, axis=0)} | outputs)


def _attend_to_audio(graph: Graph, spec: WhisperSpec, x: str, n: int) -> tuple[str, str]:
    name = f"model.decoder.layers.{n}.encoder_attn"
    keys = graph.input(f"audio_k{n}", np.float32, [spec.heads, spec.head_width, "frames"])
    values = graph.input(f"audio_v{n}", np.float32, [spec.heads, "frames", spec.head_width])
    scale = spec.head_width**-0.5
    query = graph.linear(
        x, graph.weights(f"{name}.q_proj.weight") * scale, graph.weights(f"{name}.q_proj.bias") * scale
    )
    query = graph.op("Transpose", graph.op("Reshape", query, [-1, spec.heads, spec.head_width]), perm=[1, 0, 2])
    attention = graph.op("Softmax", graph.op("MatMul", query, keys))  # (head, token, frame)
    heard = graph.op("Transpose", graph.op("MatMul", attention, values), perm=[1, 0, 2])
    return graph.dense(graph.op("Reshape", heard, [1, -1, spec.width]), f"{name}.out_proj"), attention


def _project(graph: Graph, x: str, attention: str, parts: str) -> str:
    """The query, key and value projections named in `parts`, side by side. Keys have no bias."""
    matrices = [graph.weights(f"{attention}.{part}_proj.weight") for part in parts]
    biases = [
        np.zeros(len(matrices[0]), np.float32) if part == "k" else graph.weights(f"{attention}.{part}_proj.bias")
        for part in parts
    ]
    return graph.linear(x, np.concatenate(matrices), np.concatenate(biases))


def _feed_forward(graph: Graph, x: str, layer: str) -> str:
    hidden = graph.op("Gelu", graph.dense(graph.layer_norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
    return graph.op("Add", x, graph.dense(hidden, f"{layer}.fc2", by_row=True))
