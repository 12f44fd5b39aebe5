"""Writes an ONNX graph straight from weight arrays, one array in memory at a time."""

from collections.abc import Mapping, Sequence
from math import gcd
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from earmark.models.hub import Array, Weights

_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "GroupQueryAttention", "MatMulNBits", "MultiHeadAttention"}
_INLINE_BYTES = 1024
_MAPPABLE_OFFSET = 4096
_BLOCK = 128


def quantize_columns(matrix: Array) -> tuple[Array, Array]:
    """int8 values, and the scale of each column."""
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 127
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)


class Graph:
    """Values are named by strings. Large constants go to a `.weights` file beside `path`.

    A graph of `few_rows` multiplies in blocks, each with its own scales. That is slower for many rows, but quicker
    for a few, more exact, and leaves each row's result independent of the others.
    """

    def __init__(self, path: Path, weights: Weights, *, quantized: bool = True, few_rows: bool = False) -> None:
        self.weights = weights
        self.quantized = quantized
        self._few_rows = few_rows
        self._path = path
        self._weights_path = path.with_suffix(".weights")
        self._weights_path.write_bytes(b"")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, shape: Sequence[int | str]) -> str:
        self._inputs.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
        )
        return name

    def constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        if array.nbytes < _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
        with self._weights_path.open("ab") as file:
            file.write(bytes(-file.tell() % _MAPPABLE_OFFSET))
            place = {"location": self._weights_path.name, "offset": file.tell(), "length": array.nbytes}
            file.write(np.ascontiguousarray(array).data)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name

    def ops(self, operator: str, count: int, *inputs: str | Array | list[int], **attributes: Any) -> list[str]:
        """Adds a node with `count` outputs. Inputs that are not names become constants."""
        names = [value if isinstance(value, str) else self.constant(np.asarray(value)) for value in inputs]
        outputs = [f"{operator}{len(self._nodes)}.{n}" for n in range(count)]
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def op(self, operator: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        return self.ops(operator, 1, *inputs, **attributes)[0]

    def linear(self, x: str, matrix: Array, bias: Array, *, by_row: bool = False) -> str:
        """`x @ matrix.T + bias`.

        ONNX Runtime gives all of `x` one int8 scale. `by_row` evens the rows out first, for inputs
        in which a few huge rows would leave the others no precision.
        """
        if not self.quantized:
            return self.op("Add", self.op("MatMul", x, matrix.T), bias)
        if self._few_rows:
            return self._linear_in_blocks(x, matrix, bias)
        values, scales = quantize_columns(matrix.T)
        if not by_row:
            return self.op("DynamicQuantizeMatMul", x, values, scales, "", bias)
        peaks = self.op("Max", self.op("ReduceMax", x, [-1]), np.array(0.2, np.float32))
        product = self.op("DynamicQuantizeMatMul", self.op("Div", x, peaks), values, scales)
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def _linear_in_blocks(self, x: str, matrix: Array, bias: Array) -> str:
        outputs, inputs = matrix.shape
        block = gcd(inputs, _BLOCK)
        values, scales = quantize_columns(matrix.reshape(-1, block).T)
        unsigned = (values.T.view(np.uint8) ^ 0x80).reshape(outputs, -1, block)
        sizes = {"K": inputs, "N": outputs, "bits": 8, "block_size": block}
        return self.op("MatMulNBits", x, unsigned, scales.reshape(outputs, -1), "", "", bias, accuracy_level=4, **sizes)

    def dense(self, x: str, name: str, *, by_row: bool = False) -> str:
        return self.linear(x, self.weights(f"{name}.weight"), self.weights(f"{name}.bias"), by_row=by_row)

    def layer_norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        gain, shift = self.weights(f"{name}.weight"), self.weights(f"{name}.bias")
        return self.op("LayerNormalization", x, gain, shift, epsilon=epsilon)

    def save(self, outputs: Mapping[str, str]) -> None:
        """`outputs` gives each float result its public name."""
        public = {value: name for name, value in outputs.items()}
        for node in self._nodes:
            node.input[:] = [public.get(value, value) for value in node.input]
            node.output[:] = [public.get(value, value) for value in node.output]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, self._path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())
