"""Encode texts with a pretrained sentence encoder, on one core, and keep the results on disk.

It needs `torch` and `transformers` only for texts that are not yet in the folder that FASTSENT_CACHE names.
"""

import hashlib
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

NAME = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
ENGLISH_NAME = "sentence-transformers/all-mpnet-base-v2"
WIDTH = 768
MOST_TOKENS = 56
BATCH_TOKENS = 768
TEXTS_PER_FILE = 4000


def cache_folder() -> Path:
    folder = Path(os.environ.get("FASTSENT_CACHE", "build/encoded"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def embeddings(texts: Sequence[str], name: str = NAME) -> np.ndarray:
    """Each text's mean token: float32, of shape (n_texts, WIDTH)."""
    folder = cache_folder() / name
    folder.mkdir(parents=True, exist_ok=True)
    digests = np.array([_digest(text) for text in texts], np.uint64)
    stored = {int(digest) for path in folder.glob("*.npz") for digest in np.load(path)["digests"]}
    missing = list(dict.fromkeys(t for t, d in zip(texts, digests.tolist(), strict=True) if d not in stored))
    for start in range(0, len(missing), TEXTS_PER_FILE):
        part = missing[start : start + TEXTS_PER_FILE]
        path = folder / f"{_digest(part[0]):016x}.partial"
        with path.open("wb") as file:
            np.savez(file, digests=np.array([*map(_digest, part)], np.uint64), vectors=encode(part, name))
        path.rename(path.with_suffix(".npz"))
        print(f"Encoded {start + len(part):,} of {len(missing):,} texts.", flush=True)
    result = np.empty((len(texts), WIDTH), np.float32)
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as arrays:
            own = arrays["digests"]
            if (wanted := np.isin(digests, own)).any():
                order = own.argsort()
                result[wanted] = arrays["vectors"][order[np.searchsorted(own, digests[wanted], sorter=order)]]
    return result


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")


def encode(texts: Sequence[str], name: str = NAME) -> np.ndarray:
    import torch

    tokenize, network = load(name)
    tokens = tokenize(list(texts), truncation=True, max_length=MOST_TOKENS)["input_ids"]
    result = np.empty((len(texts), WIDTH), np.float16)
    with torch.inference_mode():
        for rows in batches(tokens):
            states = network(torch.tensor([tokens[row] for row in rows])).last_hidden_state
            result[rows] = states.mean(dim=1).numpy()
    return result


def batches(tokens: list[list[int]], n_tokens: int = BATCH_TOKENS) -> Iterator[np.ndarray]:
    """Texts of exactly one length go together, so that nothing is padded."""
    lengths = np.array([len(each) for each in tokens])
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        yield from np.array_split(rows, -(-len(rows) * length // n_tokens))


@cache
def load(name: str = NAME) -> tuple[Callable, Callable]:
    """The tokenizer and the network."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    network = AutoModel.from_pretrained(name, add_pooling_layer=False).eval()
    return AutoTokenizer.from_pretrained(name), quantised(network)


def quantised(network: Any) -> Any:
    """The same network, changed to 8-bit weights, which are twice as fast."""
    import torch

    class ByToken(torch.nn.Module):
        """A linear layer that scales each token on its own, since a few have values that dwarf the rest."""

        def __init__(self, linear: torch.nn.Linear) -> None:
            super().__init__()
            self.offsets, linear.bias = linear.bias, None
            linear.qconfig = torch.ao.quantization.per_channel_dynamic_qconfig
            self.product = torch.ao.nn.quantized.dynamic.Linear.from_float(linear)

        def forward(self, values: torch.Tensor) -> torch.Tensor:
            scales = torch.maximum(values.amax(-1, keepdim=True), -values.amin(-1, keepdim=True))
            return self.product(values / scales).mul_(scales).add_(self.offsets)

    with warnings.catch_warnings(action="ignore"):  # PyTorch means to move its quantisation elsewhere
        for parent in list(network.encoder.modules()):
            for name, child in parent.named_children():
                if isinstance(child, torch.nn.Linear):
                    setattr(parent, name, ByToken(child))
    return network
