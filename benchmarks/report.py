"""What the benchmarks share: a clock and Markdown tables."""

import time
from collections.abc import Callable, Iterable

Row = tuple[str, str, str, bool | None]  # what, its target, the measured figure, and whether it was met (if measured)


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|---" * len(names) + "|")


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_targets(rows: Iterable[Row]) -> None:
    print_header("What", "Target", "Measured", "Result")
    for what, target, measured, met in rows:
        print_row(what, target, measured, "" if met is None else "met" if met else "**missed**")
