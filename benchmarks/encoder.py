"""A sentence encoder with logistic regression, on a workload of the scoring benchmark. One thread.

    python -m benchmarks.encoder [WORKLOAD]

It needs `torch` and `transformers`, and downloads the encoder. Speed is by CPU time, in one pass over the test texts.
"""

import sys
import time
from collections.abc import Callable
from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression

from .workloads import workload

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_TOKENS = 128  # its authors' setting
BATCH_SIZE = 16


@cache
def load() -> tuple[Callable, Callable]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    return AutoTokenizer.from_pretrained(NAME), AutoModel.from_pretrained(NAME).eval()


def encode(texts: list[str]) -> np.ndarray:
    """Each text's mean token, of length 1. Texts of like length share a batch, so that little is padded."""
    tokenizer, network = load()
    tokens = tokenizer(texts, truncation=True, max_length=MOST_TOKENS)["input_ids"]
    order = np.argsort([len(each) for each in tokens])
    sums = np.empty((len(texts), network.config.hidden_size), np.float32)
    for rows in np.split(order, range(BATCH_SIZE, len(order), BATCH_SIZE)):
        batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")
        sums[rows] = (network(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1).numpy()
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def learner(**settings: object) -> LogisticRegression:
    return LogisticRegression(C=3, max_iter=1000, **settings)


def main(name: str = "serbian-comments") -> None:
    data = workload(name)
    fitted = learner().fit(encode(data.train_texts), data.train_labels)
    start = time.process_time()
    accuracy = fitted.score(encode(data.texts), data.labels)
    seconds = time.process_time() - start
    print(f"--- {name} ---")
    print(f"MiniLM encoder  {data.megabytes / seconds:.2g} MB/s  {accuracy:.1%}", end="  ")
    print(f"{len(data.texts) / seconds:,.0f} texts a second", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
