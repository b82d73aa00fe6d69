"""Peak memory beyond the model and the results, while classifying a stream. Linux only.

python -m benchmarks.memory
"""

import multiprocessing

import fastsent


def kilobytes(field: str) -> int:
    with open("/proc/self/status") as status:  # getrusage would report a parent's peak
        return next(int(line.split()[1]) for line in status if line.startswith(field))


def extra_megabytes(n_texts: int, repeats: int) -> float:
    model = fastsent.load()
    before = kilobytes("VmRSS")
    labels = model.classify(f"reč{number} nije loš film " * repeats for number in range(n_texts))
    return ((kilobytes("VmHWM") - before) * 1024 - labels.nbytes) / 1e6


if __name__ == "__main__":
    for case in [(100_000, 1), (10_000_000, 1), (500_000, 60)]:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(f"{case[0]:,} texts of {4 * case[1]} words: {pool.apply(extra_megabytes, case):.0f} MB")
