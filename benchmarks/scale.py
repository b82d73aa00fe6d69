"""Time, memory and the wait for Ctrl-C, at a usual size and at ten times that. Linux only.

    python -m benchmarks.scale

Each job runs in a new process, on generated texts of about 200 words. Memory is the peak beyond the texts and the
answers. The wait is the longest stretch in which no signal handler could run.
"""

import multiprocessing
import signal
import time

import numpy as np

import fastsent

from .generated import generate


def kilobytes(field: str) -> int:
    with open("/proc/self/status") as status:  # getrusage would report a parent's peak
        return next(int(line.split()[1]) for line in status if line.startswith(field))


def measure(job: str, n_texts: int) -> str:
    texts, labels = generate(2 if job == "stream" else n_texts, 200)
    model, classifier, cross_validate = fastsent.load(), fastsent.Classifier(), fastsent.cross_validate
    work = {
        "classify": lambda: model.classify(texts),
        "stream": lambda: model.classify(f"reč{number} nije loš film" for number in range(n_texts)),
        "fit": lambda: classifier.fit(texts, labels),
        "cross_validate": lambda: cross_validate(classifier, texts, labels, folds=5, repeats=1, n_jobs=1),
    }[job]
    before, times = kilobytes("VmRSS"), [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: times.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    answers = work()
    signal.setitimer(signal.ITIMER_REAL, 0)
    times.append(time.perf_counter())
    extra = (kilobytes("VmHWM") - before) * 1024 - getattr(answers, "nbytes", 0)
    return f"{times[-1] - times[0]:.2f} s, {extra / 1e6:.0f} MB, wait {np.diff(times).max():.2f} s"


if __name__ == "__main__":
    for job, usual in [
        ("classify", 25_000),
        ("stream", 1_000_000),
        ("fit", 25_000),
        ("cross_validate", 2_000),
    ]:
        for n_texts in usual, 10 * usual:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(f"{job}, {n_texts:,} texts: {pool.apply(measure, (job, n_texts))}", flush=True)
