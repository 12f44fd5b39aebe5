"""Turns a Whisper checkpoint into an encoder graph and a decoder graph."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from earmark.errors import ModelError
from earmark.models.graph import Graph
from earmark.models.hub import Array, fetch, read_json, read_weights
from earmark.models.whisper import WhisperSpec

_CHECKPOINT_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_AFTER_SOFTMAX = 2


class _AudioFrames(NamedTuple):
    last: str  # of each window
    most: str
    bias: str


def build_whisper(source: str, target: Path, *, quantized: bool = True) -> None:
    checkpoint = fetch(source, _CHECKPOINT_FILES)
    spec = _read_spec(checkpoint)
    weights = read_weights(checkpoint / "model.safetensors")
    _write_encoder(Graph(target / "encoder.onnx", weights, quantized=quantized), spec)
    _write_decoder(Graph(target / "decoder.onnx", weights, quantized=quantized, few_rows=True), spec)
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
    """From mel frames, any even number up to 3000, to the keys and values of each decoder layer.

    Each pair of them has its place in the 30 s window, and the logarithm of how many places it stands for.
    """
    x = graph.input("mel", np.float32, [1, spec.mel_bands, "mel_frames"])
    places, log_counts = graph.input("places", np.int64, ["frames"]), graph.input("log_counts", np.float32, ["frames"])
    for name, stride in (("model.encoder.conv1", 1), ("model.encoder.conv2", 2)):
        kernel, bias = graph.weights(f"{name}.weight"), graph.weights(f"{name}.bias")
        x = graph.op("Gelu", graph.op("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
    positions = graph.op("Gather", graph.weights("model.encoder.embed_positions.weight"), places)
    x = graph.op("Add", graph.op("Transpose", x, perm=[0, 2, 1]), positions)
    extra_channels = _widened(np.zeros(spec.width, np.float32), spec, 1)
    key_bias = graph.op("Mul", graph.op("Unsqueeze", log_counts, [1]), extra_channels)
    for n in range(spec.encoder_layers):
        layer = f"model.encoder.layers.{n}"
        heard = _attend_to_itself(graph, spec, graph.layer_norm(x, f"{layer}.self_attn_layer_norm"), key_bias, layer)
        x = _feed_forward(graph, graph.op("Add", x, heard), layer)
    x = graph.layer_norm(x, "model.encoder.layer_norm")
    outputs = {}
    for n in range(spec.decoder_layers):
        for part in "kv":
            projected = _project(graph, x, f"model.decoder.layers.{n}.encoder_attn", part)
            if graph.quantized:  # the decoder reads all of them for each token, so their size sets its speed
                projected, outputs[f"scale_{part}{n}"] = _in_eight_bits(graph, projected)
            by_head = graph.op("Reshape", projected, [-1, spec.heads, spec.head_width])
            outputs[f"audio_{part}{n}"] = graph.op("Transpose", by_head, perm=[1, 0, 2])
    graph.save(outputs)


def _attend_to_itself(graph: Graph, spec: WhisperSpec, x: str, key_bias: str, layer: str) -> str:
    """The quick attention kernel takes no bias, so each head gets one more channel: 1 in queries, the bias in keys."""
    name, scale = f"{layer}.self_attn", spec.head_width**-0.5
    queries, keys, values = (graph.weights(f"{name}.{part}_proj.weight") for part in "qkv")
    matrices = [_widened(queries * scale, spec, 0), _widened(keys, spec, 0), values]
    query_bias = _widened(graph.weights(f"{name}.q_proj.bias") * scale, spec, 1)
    biases = [query_bias, np.zeros_like(query_bias), graph.weights(f"{name}.v_proj.bias")]
    packed = graph.linear(x, np.concatenate(matrices), np.concatenate(biases))
    query, key, value = graph.ops("Split", 3, packed, [len(matrix) for matrix in matrices], axis=2)
    heard = graph.op(
        "MultiHeadAttention", query, graph.op("Add", key, key_bias), value, num_heads=spec.heads, scale=1.0
    )
    return graph.dense(heard, f"{name}.out_proj")


def _widened(channels: Array, spec: WhisperSpec, filling: float) -> Array:
    return np.insert(channels, np.arange(1, spec.heads + 1) * spec.head_width, filling, axis=0)


def _in_eight_bits(graph: Graph, x: str) -> tuple[str, str]:
    """int8 values, and a scale for each channel that holds for all frames."""
    # With the batch axis left on, ReduceMax would use one thread.
    peaks = graph.op("ReduceMax", graph.op("Squeeze", graph.op("Abs", x), [0]), [0])
    scales = graph.op("Div", graph.op("Max", peaks, np.array(1e-6, np.float32)), np.array(127, np.float32))
    return graph.op("QuantizeLinear", graph.op("Div", x, scales), np.array(1, np.float32), np.array(0, np.int8)), scales


def _write_decoder(graph: Graph, spec: WhisperSpec) -> None:
    """From each window's new tokens to their logits, and where in its audio the alignment heads look."""
    tokens = graph.input("tokens", np.int64, ["windows", "new"])
    positions = graph.input("positions", np.int32, ["new"])
    last = graph.op("Gather", positions, [-1])
    read_so_far = (
        graph.op("Expand", last, graph.op("Shape", tokens, end=1)),
        graph.op("Add", last, np.ones(1, np.int32)),
    )
    log_counts = graph.input("log_counts", np.float32, ["windows", "frames"])
    each_token = graph.op("Concat", graph.op("Shape", positions), [1], axis=0)
    audio = _AudioFrames(
        last=graph.input("last_frames", np.int32, ["windows"]),
        most=graph.op("Cast", graph.op("Shape", log_counts, start=1), to=TensorProto.INT32),
        bias=graph.op("Expand", graph.op("Unsqueeze", log_counts, [1, 2]), each_token),
    )
    embeddings = graph.weights("model.decoder.embed_tokens.weight")
    x = graph.op("Cast", graph.op("Gather", embeddings.astype(np.float16), tokens), to=TensorProto.FLOAT)
    x = graph.op("Add", x, graph.op("Gather", graph.weights("model.decoder.embed_positions.weight"), positions))
    outputs, looks = {}, []
    for n in range(spec.decoder_layers):
        layer = f"model.decoder.layers.{n}"
        past = [graph.input(f"past_{part}{n}", np.float32, _by_head(spec, spec.context)) for part in "kv"]
        packed = _project(graph, graph.layer_norm(x, f"{layer}.self_attn_layer_norm"), f"{layer}.self_attn", "qkv")
        read, outputs[f"past_k{n}.after"], outputs[f"past_v{n}.after"] = _cached_attention(
            graph, spec, packed, "", "", *past, *read_so_far
        )
        x = graph.op("Add", x, graph.dense(read, f"{layer}.self_attn.out_proj"))
        heard, outputs[f"audio_k{n}.after"], outputs[f"audio_v{n}.after"], *look = _attend_to_audio(
            graph, spec, graph.layer_norm(x, f"{layer}.encoder_attn_layer_norm"), audio, n
        )
        looks += look
        x = _feed_forward(graph, graph.op("Add", x, heard), layer)
    x = graph.layer_norm(x, "model.decoder.layer_norm")
    logits = graph.linear(x, embeddings, np.zeros(len(embeddings), np.float32))
    graph.save({"logits": logits, "alignment": graph.op("Concat", *looks, axis=1)} | outputs)


def _attend_to_audio(graph: Graph, spec: WhisperSpec, x: str, frames: _AudioFrames, n: int) -> list[str]:
    """What is heard; the keys and values, unchanged; and the attention of this layer's alignment heads, if any."""
    name = f"model.decoder.layers.{n}.encoder_attn"
    stored = np.int8 if graph.quantized else np.float32
    audio = [graph.input(f"audio_{part}{n}", stored, _by_head(spec, "frames")) for part in "kv"]
    nothing_new = graph.op("Slice", x, [0], [0], [1])
    inputs: list[str | Array] = [nothing_new, nothing_new, *audio, frames.last, frames.most, "", "", "", frames.bias]
    options: dict[str, int | str] = {"causal": 0}
    if heads := [head for where, head in spec.alignment_heads if where == n]:
        options["qk_output"] = _AFTER_SOFTMAX
    query = graph.dense(x, f"{name}.q_proj")
    if graph.quantized:  # the operator's own scales would be the same for all windows, so they are applied around it
        inputs += ["", np.ones(1, np.float32), np.ones(1, np.float32)]
        options |= {"k_quant_type": "PER_TENSOR", "v_quant_type": "PER_TENSOR", "kv_cache_bit_width": 8}

    def scaled(value: str, part: str) -> str:
        if not graph.quantized:
            return value
        return graph.op("Mul", value, graph.input(f"scale_{part}{n}", np.float32, ["windows", 1, spec.width]))

    heard, keys, values, *attention = _cached_attention(graph, spec, scaled(query, "k"), *inputs, **options)
    looks = [graph.op("Gather", every_head, heads, axis=1) for every_head in attention]
    return [graph.dense(scaled(heard, "v"), f"{name}.out_proj"), keys, values, *looks]


def _cached_attention(graph: Graph, spec: WhisperSpec, *inputs: str | Array, **options: int | str) -> list[str]:
    """Of the attention operators, only this one keeps its keys and values in place, and takes them in int8."""
    count = 4 if "qk_output" in options else 3
    return graph.ops("GroupQueryAttention", count, *inputs, num_heads=spec.heads, kv_num_heads=spec.heads, **options)


def _by_head(spec: WhisperSpec, length: int | str) -> list[int | str]:
    return ["windows", spec.heads, length, spec.head_width]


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
