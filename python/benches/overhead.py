"""What a count or a check costs from Python beside the same from Rust, and on two threads.

Usage: python overhead.py FROM_RUST, after `pip install ./python` and
`cargo build --release --manifest-path python/Cargo.toml --example from_rust`.
With `--threads` in its place, it times two threads, and needs two free cores.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import placet

NET = Path(__file__).parents[2] / "examples/nets/philosophers.pn"
SAFE, DEAD, HOME = (
    "AG philosopher_eating0 + philosopher_eating1 <= 1",
    "EF deadlock",
    "AG EF initial",
)
CASES = [(size, formula) for size in (3, 6, 9, 100) for formula in ("count", SAFE, DEAD, HOME)]
ROUNDS, SECONDS = 9, 0.04


def seconds(call: Callable[[], object], calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def beside_rust(program: str) -> None:
    """Rounds alternate between the two, and the quickest of each counts."""
    ratios = []
    for size, formula in CASES:
        net = placet.read(NET, n=size)
        call = net.count if formula == "count" else partial(net.check, formula)
        call()
        calls = max(1, round(SECONDS / seconds(call)))
        command = [program, str(NET), str(size), formula, str(calls)]
        rounds = [
            (float(subprocess.check_output(command)) / calls, seconds(call, calls))
            for _ in range(ROUNDS)
        ]
        rust, python = map(min, zip(*rounds, strict=True))
        ratios.append(python / rust)
        times = f"Rust {rust * 1e6:9.1f} us  Python {python * 1e6:9.1f} us"
        print(f"n={size:<4}{formula[:14]:15}{times}  {python / rust - 1:+.1%}")
    print(f"geometric mean {statistics.geometric_mean(ratios) - 1:+.1%}")


def on_two_threads() -> None:
    net = placet.read(NET, n=13)
    check = partial(net.check, "AG philosopher_eating <= 6", engines="explicit")
    with ThreadPoolExecutor(2) as pool:

        def both() -> list[placet.Answer]:
            return [running.result() for running in [pool.submit(check), pool.submit(check)]]

        rounds = [(seconds(check), seconds(both)) for _ in range(5)]
    one, two = map(min, zip(*rounds, strict=True))
    print(f"one check {one:.3f} s, two on two threads {two:.3f} s: {two / one:.2f} times")


if __name__ == "__main__":
    if sys.argv[1] == "--threads":
        on_two_threads()
    else:
        beside_rust(sys.argv[1])
