"""Time and peak memory of balancing, from Python and from the command line, each in a process of its own.

python -m benchmarks.balance_speed [--rows 10000 100000 1000000] [--shapes reviews ...] [--words 40]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from fastsent.data import write_table

TABLE_2 = np.array([113, 154, 206, 368, 530, 748, 785, 951, 489, 381])  # the paper's reviews by score
SHAPES = {
    "reviews": "the paper's scores, eight sources",
    "even": "equal classes, so nearly every text is paired",
    "ties": "equal classes and one length, so every text is a candidate for every other",
    "apart": "equal classes that share no source, the positive texts over 150 tokens longer",
    "authors": "equal classes, a source for every three texts",
}
PYTHON = """
import sys, fastsent
table = fastsent.read_table(sys.argv[1])
fastsent.balance(table["text"], sources=table["source"], scores=table["score"], scale=10)
"""


def batches(shape: str, rows: int, words: int) -> Iterator[pa.RecordBatch]:
    """Random texts of about `words` words, from a vocabulary of 200,000 with Zipf's frequencies."""
    generator = np.random.default_rng(0)
    weights = TABLE_2 if shape == "reviews" else np.array([1, 1, 1, 1, 2, 2, 1, 1, 1, 1])
    stream = [f"reč{rank}" for rank in generator.zipf(1.3, 1_000_000) % 200_000]
    for done in range(0, rows, 10_000):
        n = min(10_000, rows - done)
        scores = generator.choice(10, n, p=weights / weights.sum()) + 1
        lengths = np.full(n, words) if shape == "ties" else generator.gamma(3, words / 3, n).astype(int) + 1
        sources = generator.integers(rows // 3 if shape == "authors" else 8, size=n)
        if shape == "apart":
            lengths, sources = lengths + (scores > 6) * (150 + 2 * words), scores
        starts = generator.integers(len(stream) - lengths)
        texts = [
            " ".join(stream[start : start + length]) for start, length in zip(starts, lengths, strict=True)
        ]
        yield pa.record_batch({"text": texts, "source": sources, "score": scores})


def generate(path: str, shape: str, rows: int, words: int) -> None:
    write_table(batches(shape, rows, words), path)


def measure(*arguments: str) -> str:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=str(SHAPES))
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--shapes", choices=SHAPES, nargs="+", default=list(SHAPES))
    parser.add_argument("--words", type=int, default=40, help="the mean length of a text")
    args = parser.parse_args()
    print("| Shape | Rows | CSV | Python | Command, with report |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        source, output = f"{folder}/in.csv", f"{folder}/out.csv"
        for shape in args.shapes:
            for rows in args.rows:
                # A child's peak memory starts from its parent's, so this process has to stay small.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(generate, source, shape, rows, args.words).result()
                python = measure("-c", PYTHON, source)
                command = measure("-m", "fastsent", "balance", source, "--scale", "10", "-o", output)
                size = Path(source).stat().st_size / 1e6
                print(f"| {shape} | {rows:,} | {size:,.0f} MB | {python} | {command} |", flush=True)


if __name__ == "__main__":
    main()
