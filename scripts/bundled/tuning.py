"""Tune a small multilingual encoder on sentiment, on one core. A run that is stopped goes on from its last save."""

import random
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .encoder import batches, quantised

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_TOKENS = 48
BATCH_TOKENS = 512
FROZEN_LAYERS = 4
RATE, HEAD_RATE, WARM_UP = 7e-5, 2e-3, 0.05
STEPS_PER_SAVE = 200


def tuned(
    texts: list[str], probabilities: np.ndarray, weights: np.ndarray, path: Path
) -> Callable[[list[str]], np.ndarray]:
    """A function from texts to their margins, after one pass over these. `path` keeps the progress."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    torch.manual_seed(0)
    tokenize = AutoTokenizer.from_pretrained(NAME)
    network = AutoModel.from_pretrained(NAME, add_pooling_layer=False).eval()  # one pass needs no dropout
    head = torch.nn.Linear(network.config.hidden_size, probabilities.shape[1])
    upper = network.requires_grad_(False).encoder.layer[FROZEN_LAYERS:].requires_grad_(True)
    optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in (upper, head)], fused=True)
    parts, n_done = (upper, head, optimiser), 0
    if path.exists():
        n_done, *states = torch.load(path)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    def tokens_of(texts: list[str]) -> list[list[int]]:
        return tokenize(texts, truncation=True, max_length=MOST_TOKENS)["input_ids"]

    def forward(tokens: list[list[int]], rows: np.ndarray) -> torch.Tensor:
        return head(network(torch.tensor([tokens[row] for row in rows])).last_hidden_state.mean(dim=1))

    tokens = tokens_of(texts)
    steps = list(batches(tokens, BATCH_TOKENS))
    random.Random(0).shuffle(steps)
    targets = torch.tensor(probabilities * weights[:, None] * len(steps) / weights.sum(), dtype=torch.float32)
    for number, rows in enumerate(steps[n_done:], n_done + 1):
        share = min(number / (WARM_UP * len(steps)), 1 - (number - 1) / len(steps))
        for group, rate in zip(optimiser.param_groups, (RATE, HEAD_RATE), strict=True):
            group["lr"] = share * rate
        (-targets[rows] * forward(tokens, rows).log_softmax(dim=1)).sum().backward()
        torch.nn.utils.clip_grad_norm_(upper.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        if number % STEPS_PER_SAVE == 0 or number == len(steps):
            torch.save([number, *(part.state_dict() for part in parts)], path.with_suffix(".partial"))
            path.with_suffix(".partial").replace(path)
            print(f"Tuned for {number:,} of {len(steps):,} steps.", flush=True)
    quantised(network)

    @torch.inference_mode()
    def margins_of(texts: list[str]) -> np.ndarray:
        tokens, result = tokens_of(texts), np.empty((len(texts), head.out_features), np.float32)
        for rows in batches(tokens):
            result[rows] = forward(tokens, rows).numpy()
        return result

    return margins_of
