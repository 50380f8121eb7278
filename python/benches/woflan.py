"""Soundness beside pm4py's Woflan, on nets that pm4py generates or discovers.

Each random process tree gives five nets: its own, and those that four miners find in a log that is
played out from it. Woflan runs as `pm4py.check_soundness` runs it, which stops at the first sign of
unsoundness. placet's time includes `from_pm4py`. Both run once on each net.
"""

import argparse
import importlib
import itertools
import random
import signal
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy

import placet

# It ships no type information.
pm4py = importlib.import_module("pm4py")
playout = importlib.import_module("pm4py.algo.simulation.playout.process_tree.algorithm")
woflan = importlib.import_module("pm4py.algo.analysis.woflan.algorithm")

MINERS = {
    "inductive": lambda log: pm4py.discover_petri_net_inductive(log, noise_threshold=0.2),
    "alpha": pm4py.discover_petri_net_alpha,
    "heuristics": pm4py.discover_petri_net_heuristics,
    "heuristics, 0.9": lambda log: pm4py.discover_petri_net_heuristics(log, 0.9),
}


class Capped(BaseException):
    """pm4py must not catch it."""


def nets() -> Iterator[tuple[str, Any]]:
    for seed in itertools.count():
        random.seed(seed)
        numpy.random.seed(seed)
        tree = pm4py.generate_process_tree(parameters={"min": 6, "mode": 12, "max": 20})
        yield "generated", pm4py.convert_to_petri_net(tree)
        log = playout.apply(tree, playout.Variants.TOPBOTTOM, {"num_traces": 50})
        for name, miner in MINERS.items():
            yield name, miner(log)


def by_woflan(triple: Any, cap: float, hasty: bool = True) -> tuple[bool | None, float]:
    def give_up(*_: object) -> None:
        raise Capped

    signal.signal(signal.SIGALRM, give_up)
    options = {"return_asap_when_not_sound": hasty, "print_diagnostics": False}
    start = time.perf_counter()
    try:
        signal.setitimer(signal.ITIMER_REAL, cap)
        verdict = bool(woflan.apply(*triple, parameters=options))
        signal.setitimer(signal.ITIMER_REAL, 0)
    except Capped:
        return None, cap
    return verdict, time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nets", type=int, default=200, help="on which Woflan must finish")
    parser.add_argument("--cap", type=float, default=5, help="seconds for Woflan on one net")
    options = parser.parse_args()
    ratios: dict[str, list[float]] = {}
    tally: Counter[str] = Counter()
    for number, (source, triple) in enumerate(nets()):
        start = time.perf_counter()
        result = placet.from_pm4py(*triple).soundness()
        ours = time.perf_counter() - start
        verdict, theirs = by_woflan(triple, options.cap)
        kind = "sound" if result.verdict else "unsound" if result.verdict is False else "unknown"
        if result.conditions["workflow shape"].verdict is False:
            kind = "no workflow net"
        if verdict is None:
            tally[f"left out, as Woflan met the cap: {kind}"] += 1
            continue
        if verdict is not result.verdict:
            thorough, _ = by_woflan(triple, 4 * options.cap, hasty=False)
            print(f"net {number} ({source}): {result!r}; Woflan {verdict}, in full {thorough}")
        tally["agree" if verdict is result.verdict else "DIFFER"] += 1
        for group in ("all", kind):
            ratios.setdefault(group, []).append(theirs / ours)
        if len(ratios["all"]) == options.nets:
            break
    print(dict(tally))
    for group, each in ratios.items():
        spread = f"from {min(each):.0f} to {max(each):.0f}"
        print(f"{group}: {len(each)} nets, {statistics.geometric_mean(each):.0f} times, {spread}")
    return 1 if tally["DIFFER"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
