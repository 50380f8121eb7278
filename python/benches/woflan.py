"""Soundness beside pm4py's Woflan, on nets that pm4py generates or discovers.

Each random process tree gives five nets: its own, and those that four miners find in a log that is
played out from it. placet's time includes `from_pm4py`. It is taken twice: right after the miner,
when the processor's caches hold nothing of placet, and in one pass over all nets at the end.

Woflan runs with its defaults, and so explains an unsound net as placet does. It is also timed in
the hasty mode of `pm4py.check_soundness`, which stops at the first sign of unsoundness. Nets that
are no workflow nets, which both tools see at a glance, come on top of the number asked for.
"""

import argparse
import importlib
import itertools
import random
import signal
import statistics
import time
from collections import Counter, defaultdict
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


def by_placet(triple: Any) -> tuple[placet.Soundness, float]:
    start = time.perf_counter()
    result = placet.from_pm4py(*triple).soundness()
    return result, time.perf_counter() - start


def by_woflan(triple: Any, cap: float, hasty: bool) -> tuple[bool | None, float]:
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
    parser.add_argument("--cap", type=float, default=3, help="seconds for Woflan on one net")
    options = parser.parse_args()
    cases: list[tuple[Any, float, float, float]] = []
    groups: defaultdict[str, list[int]] = defaultdict(list)
    tally: Counter[str] = Counter()
    for number, (source, triple) in enumerate(nets()):
        result, cold = by_placet(triple)
        verdict, theirs = by_woflan(triple, options.cap, hasty=False)
        kind = {True: "sound", False: "unsound", None: "unknown"}[result.verdict]
        if verdict is None:
            tally[f"{kind}, left out as Woflan met the cap"] += 1
            continue
        guess, hasty = by_woflan(triple, options.cap, hasty=True)
        tally["agree" if verdict is result.verdict else "DIFFER"] += 1
        if result.verdict is not verdict or guess not in (verdict, None):
            print(f"net {number} ({source}): {result!r}; Woflan {verdict}, hastily {guess}")
        is_workflow = result.conditions["workflow shape"].verdict
        for group in ("all", "workflow nets", kind) if is_workflow else ("all", "other nets"):
            groups[group].append(len(cases))
        cases.append((triple, cold, theirs, hasty))
        if len(groups["workflow nets"]) == options.nets:
            break
    times = [(by_placet(triple)[1], *others) for triple, *others in cases]
    print(dict(tally))
    for group, members in groups.items():
        columns = zip(*(times[member] for member in members), strict=True)
        ours, cold, theirs, hasty = map(statistics.geometric_mean, columns)
        print(
            f"{group}: {len(members)}, placet {ours * 1e6:.0f} us ({cold * 1e6:.0f} cold),"
            f" Woflan {theirs * 1e3:.1f} ms: {theirs / ours:.0f} times ({theirs / cold:.0f});"
            f" in the hasty mode {hasty / ours:.0f} times ({hasty / cold:.0f})"
        )
    return 1 if tally["DIFFER"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
