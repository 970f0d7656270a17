"""Prints the CPU milliseconds that ONNX Runtime takes in int8 for the pretrained model, on one core.

`make bench` compares the encoder with it. The graph is built from ONNX Runtime's own fused operators,
and neither loading nor tokenizing is timed, so this is the peer at its best.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import sentencepiece
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

LAYERS = 12
HEADS = 12
MOST_TOKENS = 128
FUSED = "com.microsoft"


class Graph:
    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, value: NDArray[np.float32]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, operator: str, inputs: list[str], domain: str = "", **attributes: int) -> str:
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], output, None, domain, None, **attributes))
        return output

    def product(self, name: str, x: str) -> tuple[str, str]:
        """Returns the product, and the bias that is yet to be added."""
        product = self.node("MatMul", [x, self.constant(self.weights[name + ".weight"].T)])
        return product, self.constant(self.weights[name + ".bias"])

    def output(self, name: str, x: str, residual: str) -> str:
        product, bias = self.product(name + ".dense", x)
        norm = [self.constant(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias")]
        return self.node("SkipLayerNormalization", [product, residual, *norm, bias], FUSED)

    def layer(self, prefix: str, x: str) -> str:
        names = [f"{prefix}attention.self.{part}" for part in ("query", "key", "value")]
        weight = self.constant(np.concatenate([self.weights[name + ".weight"] for name in names]).T)
        bias = self.constant(np.concatenate([self.weights[name + ".bias"] for name in names]))
        x = self.output(
            prefix + "attention.output", self.node("Attention", [x, weight, bias], FUSED, num_heads=HEADS), x
        )
        inner = self.node("BiasGelu", list(self.product(prefix + "intermediate.dense", x)), FUSED)
        return self.output(prefix + "output", inner, x)


def session_for(weights: dict[str, NDArray[np.float32]]) -> onnxruntime.InferenceSession:
    graph = Graph(weights)
    x = "embedded"
    for layer in range(LAYERS):
        x = graph.layer(f"encoder.layer.{layer}.", x)
    shape: list[int | str] = [1, "tokens", len(weights["embeddings.LayerNorm.bias"])]
    start, end = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name in ("embedded", x))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", [start], [end], graph.constants),
        ir_version=9,
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "int8.onnx")
        quantize_dynamic(model, path, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
        return onnxruntime.InferenceSession(path, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path, help="JSON Lines with text, and perhaps from and subject")
    parser.add_argument("--model", type=Path, required=True, help="the folder with the pretrained model's files")
    args = parser.parse_args()

    weights = load_file(args.model / "model.safetensors")
    session = session_for(weights)
    tokenizer = sentencepiece.SentencePieceProcessor(model_file=str(args.model / "sentencepiece.bpe.model"))
    seconds = 0.0
    for line in args.messages.read_bytes().splitlines():
        row = json.loads(line)
        pieces = tokenizer.encode(" | ".join(row.get(field, "") for field in ("from", "subject", "text")))
        tokens = [0, *(piece + 1 for piece in pieces[: MOST_TOKENS - 2]), 2]
        embedded = weights["embeddings.word_embeddings.weight"][[tokens]]
        start = time.process_time()
        session.run(None, {"embedded": embedded})
        seconds += time.process_time() - start
    print(seconds * 1000)


if __name__ == "__main__":
    main()
