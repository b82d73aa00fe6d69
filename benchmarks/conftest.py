"""Adds a table to pytest-benchmark's output: speed with accuracy beside it, and the ratio to each peer."""

from collections import defaultdict

import pytest

RESULTS = defaultdict(dict)


@pytest.fixture
def measure(benchmark):
    def timed(group, system, work, *, setup=None, rounds=7, overhead=0.0, megabytes=None, calls=None):
        """`setup` makes `work`'s argument before each round; `overhead` is taken off, in seconds."""
        benchmark.group = group
        result = benchmark.pedantic(work, setup=setup and (lambda: ((setup(),), {})), rounds=rounds)
        if benchmark.stats:
            stats = benchmark.stats.stats
            seconds = stats.median - overhead
            benchmark.extra_info.update(system=system, seconds=seconds, spread=stats.iqr / seconds)
            benchmark.extra_info.update(megabytes=megabytes, calls=calls)
            RESULTS[group][system] = benchmark.extra_info
        return result

    timed.note = benchmark.extra_info.update
    return timed


def pytest_terminal_summary(terminalreporter):
    for group, systems in RESULTS.items():
        note = " (generated text: its accuracy means nothing)" if group.startswith("generated") else ""
        terminalreporter.section(group + note, "-")
        others = {name: row["seconds"] for name, row in systems.items() if not name.startswith("fastsent")}
        for name, row in systems.items():
            seconds = row["seconds"]
            if row["megabytes"]:
                speed = f"{row['megabytes'] / seconds:.1f} MB/s"
            else:
                speed = (
                    f"{1e6 * seconds / row['calls']:.2f} µs" if row["calls"] else f"{1e3 * seconds:.0f} ms"
                )
            accuracy = f"{row['accuracy']:.1%}" if "accuracy" in row else ""
            ratios = [f"{time / seconds:.2f}× {peer}" for peer, time in others.items() if name not in others]
            notes = "; ".join(ratios + ([f"peak {row['peak']:.0f} MB"] if "peak" in row else []))
            terminalreporter.line(f"{name:30}{speed:>12} ±{row['spread']:4.0%}{accuracy:>7}  {notes}")
