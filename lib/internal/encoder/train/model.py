"""The pretrained BERT with our adapter and head. Package bert computes the same in Go."""

import math
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

CATEGORIES = 7  # in the order of the built-in preset
ACTION_CATEGORIES = 5  # the first ones
DECIDING = CATEGORIES  # the output that says whether a token is in the deciding sentence

RANK = 16
SCALE = 2.0
HEAD_WIDTH = 32
NORM_EPSILON = 1e-12
HEAD_DROPOUT = 0.1
LINEAR_MAPS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)

Tensors = dict[str, Tensor]


class Encoder:
    """The pretrained weights stay as they are. Each linear map gains a low-rank term (LoRA)."""

    def __init__(self, folder: Path) -> None:
        self.base: Tensors = load_file(folder / "model.safetensors")
        self.layers = sum(name.endswith("intermediate.dense.weight") for name in self.base)
        self.adapter: Tensors = {}
        for layer in range(self.layers):
            for linear in LINEAR_MAPS:
                name = f"encoder.layer.{layer}.{linear}"
                outputs, inputs = self.base[name + ".weight"].shape
                self.adapter[name + ".down"] = random_map(RANK, inputs)
                self.adapter[name + ".up"] = nn.Parameter(torch.zeros(outputs, RANK))
        width = self.base["embeddings.LayerNorm.weight"].shape[0]
        self.adapter["head.weight"] = random_map(CATEGORIES + 1, width)
        self.adapter["head.bias"] = nn.Parameter(torch.zeros(CATEGORIES + 1))

    def export(self) -> Tensors:
        """Returns the adapter as the programs embed it: in bytes, with SCALE applied."""
        exported: Tensors = {}
        for name, tensor in self.adapter.items():
            values = tensor.detach() * (SCALE if name.endswith(".up") else 1)
            step = values.abs().max().clamp(min=torch.finfo().tiny) / torch.iinfo(torch.int8).max
            exported[name] = (values / step).round().to(torch.int8)
            exported[name + ".step"] = step.reshape(1)
        return exported

    def load(self, exported: Tensors) -> None:
        for name, tensor in self.adapter.items():
            tensor.data = exported[name] * exported[name + ".step"] / (SCALE if name.endswith(".up") else 1)

    def forward(self, tokens: Tensor, present: Tensor, training: bool) -> tuple[Tensor, Tensor]:
        """Returns each text's category scores, and each token's log odds of being decisive."""
        x = self.base["embeddings.word_embeddings.weight"][tokens]
        x = x + self.base["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        x = x + self.base["embeddings.token_type_embeddings.weight"][0]
        x = self.norm("embeddings", x)
        for layer in range(self.layers):
            x = self.layer(f"encoder.layer.{layer}.", x, present)

        weight = self.adapter["head.weight"]
        bias = self.adapter["head.bias"]
        mean = (x * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        mean = functional.dropout(mean, HEAD_DROPOUT, training)
        categories = functional.linear(mean, weight[:CATEGORIES], bias[:CATEGORIES])
        return categories, x @ weight[DECIDING] + bias[DECIDING]

    def layer(self, prefix: str, x: Tensor, present: Tensor) -> Tensor:
        query, key, value = (
            self.linear(f"{prefix}attention.self.{name}", x).view(*x.shape[:2], -1, HEAD_WIDTH).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        heads = functional.scaled_dot_product_attention(query, key, value, present[:, None, None, :])
        attended = self.linear(prefix + "attention.output.dense", heads.transpose(1, 2).flatten(2))
        x = self.norm(prefix + "attention.output", x + attended)
        inner = functional.gelu(self.linear(prefix + "intermediate.dense", x))
        return self.norm(prefix + "output", x + self.linear(prefix + "output.dense", inner))

    def linear(self, name: str, x: Tensor) -> Tensor:
        rows = x.flatten(0, 1)
        y = functional.linear(rows, self.base[name + ".weight"], self.base[name + ".bias"])
        low = functional.linear(rows, self.adapter[name + ".down"]) * SCALE
        y.addmm_(low, self.adapter[name + ".up"].T)
        return y.view(*x.shape[:2], -1)

    def norm(self, name: str, x: Tensor) -> Tensor:
        weight = self.base[name + ".LayerNorm.weight"]
        return functional.layer_norm(x, weight.shape, weight, self.base[name + ".LayerNorm.bias"], NORM_EPSILON)


def random_map(outputs: int, inputs: int) -> Tensor:
    bound = 1 / math.sqrt(inputs)
    return nn.Parameter(torch.empty(outputs, inputs).uniform_(-bound, bound))


def action_log_odds(categories: Tensor) -> Tensor:
    return categories[:, :ACTION_CATEGORIES].logsumexp(1) - categories[:, ACTION_CATEGORIES:].logsumexp(1)
