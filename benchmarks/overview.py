"""Time `fastsent overview` as a whole process, and measure its peak memory. POSIX only.

    python -m benchmarks.overview [--texts 1000000]

The texts are the short ones of the corpora named below, each with a number of its own. The target for a million is
10 s and 500 MB.
"""

import argparse
import contextlib
import sys
import tempfile

import numpy as np

import fastsent
from benchmarks import corpora
from benchmarks.files import python

CORPORA = ["tweets-and-apps", "senticomments-sr-orig", "banking77"]
# A child's peak starts from its parent's size, so a small process stands between this one and the job.
USAGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))"""
IN_PYTHON = """
import fastsent
table = fastsent.read_table("in.csv").select(["text", "shop"])
fastsent.overview(table["text"], by=table["shop"]).save("page.html")"""
COMMAND = "-m fastsent overview in.csv -q -o page.html".split()
JOBS = {
    "No groups": COMMAND,
    "By 50 shops": [*COMMAND, "--by", "shop"],
    "By month, from times to the second": [*COMMAND, "--by", "time"],
    "A group for each text": [*COMMAND, "--by", "id"],
    "77 classes, by month": [*COMMAND, "--by", "time", "-m", "intents.model"],
    "In Python, by shop, with the file in memory": ["-c", IN_PYTHON],
}


def write_inputs(n_texts):
    read = {name: fastsent.read_table(corpora.data_path(f"corpora/{name}.jsonl.gz")) for name in CORPORA}
    intents = read["banking77"][::3]
    fastsent.Classifier().fit(intents["text"], intents["label"].to_pylist()).save("intents.model")
    pool = [text for table in read.values() for text in table["text"].to_pylist() if len(text) < 300]
    random = np.random.default_rng(0)
    table = {
        "id": [f"user {n}" for n in range(n_texts)],
        "shop": [f"shop {n}" for n in random.integers(50, size=n_texts)],
        "time": (np.datetime64("2023-01-01T00:00:00") + random.integers(6e7, size=n_texts)).astype(str),
        "text": [f"{pool[i]} {n}" for n, i in enumerate(random.integers(len(pool), size=n_texts))],
    }
    fastsent.write_table(table, "in.csv")
    return sum(len(text.encode()) for text in table["text"])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--texts", type=int, default=1_000_000)
    n_texts = parser.parse_args().texts
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print(f"{n_texts:,} texts, {write_inputs(n_texts) / 1e6:.0f} MB\n")
        print("| Job | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
        for name, arguments in JOBS.items():
            seconds, printed = python("-c", USAGE, sys.executable, *arguments)
            cpu, peak = map(float, printed.split())
            print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
