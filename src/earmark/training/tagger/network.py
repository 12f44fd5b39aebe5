"""The tagger in PyTorch, and the loop that fits it. Nothing else in Earmark imports PyTorch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from earmark.models.hub import Array, Weights
from earmark.models.tagger import LABELS, MESSAGE_HEADS, PADDING, WORD_HEADS

UNLABELLED = -100
_PEAK_RATE, _LAYER_DECAY, _DROPOUT = 2e-4, 0.9, 0.1


@dataclass(frozen=True, slots=True)
class Sample:
    tokens: list[int]
    first_tokens: list[int]
    allowed: list[list[bool]]  # (word, label)
    breaks: list[int]
    goes_on: list[int]
    message: tuple[int, int]


class Network(nn.Module):  # type: ignore[misc]
    """A BERT encoder under the checkpoint's own parameter names, with a head for words and one for the message."""

    def __init__(
        self, config: dict[str, Any], pretrained: Weights, names: Iterable[str], vocabulary: list[int]
    ) -> None:
        super().__init__()
        torch.manual_seed(0)
        self._config = config
        self._mask = functional.dropout(torch.ones(1 << 23), _DROPOUT).bfloat16()
        arrays = {name: pretrained(name) for name in names}
        arrays["embeddings.word_embeddings.weight"] = arrays["embeddings.word_embeddings.weight"][vocabulary]
        for head, sizes in (("word_head", WORD_HEADS), ("message_head", MESSAGE_HEADS)):
            arrays[f"{head}.weight"] = (torch.randn(sum(sizes), config["hidden_size"]) * 0.02).numpy()
            arrays[f"{head}.bias"] = np.zeros(sum(sizes), np.float32)
        # Frozen word vectors keep the words that training never shows in step with those that it does.
        self.named = {name: nn.Parameter(torch.tensor(a), "word_embeddings" not in name) for name, a in arrays.items()}

    def weight(self, name: str) -> Array:
        return np.asarray(self.named[name].detach())

    def _dense(self, x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.linear(x, self.named[f"{name}.weight"], self.named[f"{name}.bias"])

    def _norm(self, x: torch.Tensor, name: str) -> torch.Tensor:
        gain, shift = self.named[f"{name}.LayerNorm.weight"], self.named[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(x, gain.shape, gain, shift, self._config["layer_norm_eps"])

    def _dropout(self, x: torch.Tensor) -> torch.Tensor:
        """A random slice of one long mask: drawing a new mask each time would take a sixth of a step."""
        start = int(torch.randint(len(self._mask) - x.numel(), ()))
        return x * self._mask[start : start + x.numel()].view(x.shape)

    def _add(self, x: torch.Tensor, change: torch.Tensor, name: str) -> torch.Tensor:
        return self._norm(x + self._dropout(self._dense(change, f"{name}.dense")), name)

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        real = tokens != PADDING
        ignored = torch.where(real, 0, -1e4).bfloat16()[:, None, None]
        x = self.named["embeddings.word_embeddings.weight"][tokens]
        x = x + self.named["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        x = self._dropout(self._norm(x + self.named["embeddings.token_type_embeddings.weight"][0], "embeddings"))
        for n in range(self._config["num_hidden_layers"]):
            layer, heads = f"encoder.layer.{n}", self._config["num_attention_heads"]
            parts = [self._dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
            query, key, value = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in parts)
            # Written out, this trains several times faster on a CPU than PyTorch's fused attention.
            attention = (query * query.shape[-1] ** -0.5 @ key.transpose(2, 3) + ignored).softmax(3)
            read = (attention @ value).transpose(1, 2).flatten(2)
            x = self._add(x, read, f"{layer}.attention.output")
            x = self._add(x, functional.gelu(self._dense(x, f"{layer}.intermediate.dense")), f"{layer}.output")
        mean = (x * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        return self._dense(x, "word_head").float(), self._dense(mean, "message_head").float()

    def loss(self, batch: Sequence[Sample]) -> torch.Tensor:
        tokens = nn.utils.rnn.pad_sequence([torch.tensor(s.tokens) for s in batch], True, PADDING)
        # Lengths in a few sizes let the CPU's matrix kernels be reused.
        tokens = functional.pad(tokens, (0, -tokens.shape[1] % 8), value=PADDING)
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            word_logits, message_logits = self(tokens)
        words = torch.cat([row[sample.first_tokens] for row, sample in zip(word_logits, batch, strict=True)])
        labels, breaks, goes_on = words.split(WORD_HEADS, dim=1)
        category, urgent = message_logits.split(MESSAGE_HEADS, dim=1)
        allowed = torch.tensor([row for sample in batch for row in sample.allowed]).reshape(-1, len(LABELS))
        total = -labels.log_softmax(1).masked_fill(~allowed, -1e4).logsumexp(1).sum()
        for weight, logits, targets in (
            (0.3, breaks, [target for sample in batch for target in sample.breaks]),
            (0.5, goes_on, [target for sample in batch for target in sample.goes_on]),
            (4.0, category, [sample.message[0] for sample in batch]),
            (4.0, urgent, [sample.message[1] for sample in batch]),
        ):
            total = total + weight * functional.cross_entropy(logits, torch.tensor(targets), reduction="sum")
        return total / len(words)

    def fit(self, batches: Sequence[Sequence[Sample]]) -> Iterable[float]:
        """Yields the loss of each step."""
        layers = self._config["num_hidden_layers"]

        def rate(name: str) -> float:
            depth = int(name.split(".")[2]) + 1 if name.startswith("encoder") else 0
            return float(5 * _PEAK_RATE if "_head" in name else _PEAK_RATE * _LAYER_DECAY ** (layers - depth))

        trained = {name: parameter for name, parameter in self.named.items() if parameter.requires_grad}
        optimizer = torch.optim.AdamW([{"params": [p], "lr": rate(name)} for name, p in trained.items()], fused=True)
        steps = len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / (0.05 * steps), 1 - n / steps))
        for batch in batches:
            loss = self.loss(batch)
            loss.backward()
            nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            yield loss.item()
