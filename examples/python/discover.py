"""Discover a net with pm4py, and find out whether it is sound, and why not.

Usage: python discover.py [LOG.xes]
"""

import importlib
import sys
from typing import Any

import pandas

import placet

# It ships no type information.
pm4py = importlib.import_module("pm4py")

CASES = [
    ["register", "check stock", "check credit", "ship", "close"],
    ["register", "check credit", "check stock", "ship", "close"],
    ["register", "check credit", "reject", "close"],
]


def small_log() -> pandas.DataFrame:
    rows = [(str(number), activity) for number, case in enumerate(CASES) for activity in case]
    log = pandas.DataFrame(rows, columns=["case:concept:name", "concept:name"])
    log["time:timestamp"] = pandas.date_range("2025-01-01", periods=len(log), tz="UTC")
    return log


def examine(miner: str, log: Any) -> None:
    net = placet.from_pm4py(*getattr(pm4py, f"discover_petri_net_{miner}")(log))
    result = net.soundness(time_limit=10)
    verdict = {True: "sound", False: "not sound", None: "unknown"}[result.verdict]
    print(f"{miner} miner: {verdict}")
    if result.reason:
        print(f"  because {result.reason}")
    if result.witness is not None:
        print(f"  after: {', '.join(result.witness.labels)}")
        print(f"  tokens are stuck in: {', '.join(result.stuck)}")
        net.draw(highlight=result.witness, direction="right").save(f"{miner}.svg")
        print(f"  {miner}.svg shows that run")
    for name in result.dead_transitions:
        print(f"  never happens: {net.transitions[name].label or name}")
    replayed = net.replay_log(log, time_limit=10)
    print(f"  {len(replayed.fitting)} of {len(replayed)} cases of the log fit")


if __name__ == "__main__":
    events = pm4py.read_xes(sys.argv[1]) if sys.argv[1:] else small_log()
    examine("alpha", events)
    examine("inductive", events)
