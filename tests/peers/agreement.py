#!/usr/bin/env python3
"""Compare placet with pm4py and SNAKES, both from PyPI.

They load the PNML that placet writes and must find the same number of states, and pm4py's Woflan
must give the same verdict on soundness. Exits with 1 on any difference.
"""

from __future__ import annotations

import argparse
import importlib
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Neither peer ships type information.
pm4py = importlib.import_module("pm4py")
semantics = importlib.import_module("pm4py.objects.petri_net.inhibitor_reset.semantics")
woflan = importlib.import_module("pm4py.algo.analysis.woflan.algorithm")
snakes_nets = importlib.import_module("snakes.nets")
snakes_pnml = importlib.import_module("snakes.pnml")

Step = tuple[set[int], set[int]]
NAMES = ["p", "a b", "é", "<&>", "7", "it's"]


class Placet:
    """The command under test."""

    def __init__(self, program: str) -> None:
        self.program = program

    def __call__(self, *arguments: str | Path) -> Any:
        command = [self.program, *map(str, arguments), "--json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise RuntimeError(done.stderr)
        return json.loads(done.stdout)


def pm4py_states(path: Path, limit: int) -> int:
    net, initial, _ = pm4py.read_pnml(str(path), auto_guess_final_marking=True)
    rule = semantics.InhibitorResetSemantics()
    seen, waiting = {frozenset(initial.items())}, [initial]
    while waiting and len(seen) <= limit:
        marking = waiting.pop()
        for transition in rule.enabled_transitions(net, marking):
            successor = rule.execute(transition, net, marking)
            key = frozenset((+successor).items())
            if key not in seen:
                seen.add(key)
                waiting.append(successor)
    return len(seen)


def snakes_states(path: Path, limit: int) -> int:
    graph = snakes_nets.StateGraph(snakes_pnml.loads(path.read_text(encoding="utf-8")))
    for _ in graph:
        if len(graph) > limit:
            break
    return len(graph)


def random_net(rng: random.Random) -> str:
    """A net in TINA's notation, with weights, awkward names, and some read and inhibitor arcs."""
    places = [f"{{{rng.choice(NAMES)}{index}}}" for index in range(rng.randint(3, 6))]
    lines = [f"pl {place} ({rng.randint(0, 3)})" for place in places]
    for index in range(rng.randint(2, 7)):
        source, target, tested = rng.sample(places, 3)
        weight = rng.choice([1, 1, 2])
        test = rng.choice(["", "", "", f"{tested}?1", f"{source}?2", f"{tested}?-1"])
        lines.append(f"tr t{index} {source}*{weight} {test} -> {target}*{rng.randint(1, weight)}")
    return "\n".join(lines)


def random_workflow(rng: random.Random) -> str:
    """A sound net grown by refinement, with up to two arcs then added at random."""
    steps: list[Step] = [({0}, {1})]
    places = 2
    for _ in range(rng.randint(2, 6)):
        before, after = steps.pop(rng.randrange(len(steps)))
        p, q, r, s = ({places + offset} for offset in range(4))
        added, parts = rng.choice([
            (1, [(before, p), (p, after)]),
            (1, [(before, after), (before, p), (p, after)]),
            (2, [(before, p), (p, q), (q, p), (q, after)]),
            (4, [(before, p | q), (p, r), (q, s), (r | s, after)]),
        ])
        places += added
        steps += [(set(inputs), set(outputs)) for inputs, outputs in parts]
    for _ in range(rng.randint(0, 2)):
        rng.choice(rng.choice(steps)).add(rng.randrange(2, places))
    lines = ["pl p0 (1)", '# placet 1 {"final": {"p1": 1}}']
    for index, step in enumerate(steps):
        inputs, outputs = (" ".join(f"p{place}" for place in sorted(side)) for side in step)
        lines.append(f"tr t{index} {inputs} -> {outputs}")
    return "\n".join(lines)


def compare_states(placet: Placet, source: Path, written: Path, limit: int) -> Iterator[tuple[str, bool]]:
    space = placet("states", source, "--state-limit", str(limit))
    info = placet("info", source)
    # Neither peer has capacities, and SNAKES does not read kinds of arcs.
    if space.get("outcome") != "complete" or info["capacities"]:
        return
    expected = int(space["states"])
    # To pm4py every inhibitor tests for zero, whatever its weight.
    if not re.search(r'</inscription>\s*<type value="inhibitor"', written.read_text(encoding="utf-8")):
        yield "states, pm4py", pm4py_states(written, limit) == expected
    if not info["inhibitor_arcs"] + info["reset_arcs"]:
        yield "states, SNAKES", snakes_states(written, limit) == expected


def compare_soundness(placet: Placet, source: Path, written: Path) -> Iterator[tuple[str, bool]]:
    verdict = placet("soundness", source)["verdict"]
    net, initial, final = pm4py.read_pnml(str(written), auto_guess_final_marking=True)
    options = {"print_diagnostics": False, "return_asap_when_not_sound": True}
    theirs = woflan.apply(net, initial, final, parameters=options)
    yield f"soundness, {verdict}", verdict == str(bool(theirs)).lower()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="nets to compare on, beside the random ones")
    parser.add_argument("--placet", default="target/release/placet")
    parser.add_argument("--cases", type=int, default=50, help="random nets of each kind")
    parser.add_argument("--limit", type=int, default=1000, help="count states only in nets this small")
    args = parser.parse_args()
    placet, rng = Placet(args.placet), random.Random(1984)
    tally: Counter[tuple[str, bool]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        sources, written = list(args.files), Path(folder, "written.pnml")
        for index, generate in enumerate([random_net, random_workflow] * args.cases):
            sources.append(Path(folder, f"{index}.net"))
            sources[-1].write_text(generate(rng), encoding="utf-8")
        for source in sources:
            if "error" in placet("convert", source, written):
                continue
            states = compare_states(placet, source, written, args.limit)
            for question, agrees in [*states, *compare_soundness(placet, source, written)]:
                tally[question, agrees] += 1
                if not agrees:
                    print(f"{source}: {question} differs\n{source.read_text(errors='replace'):.2000}")
    for (question, agrees), count in sorted(tally.items()):
        print(f"{question}: {count} {'agree' if agrees else 'DIFFER'}")
    return 0 if all(agrees for _, agrees in tally) else 1


if __name__ == "__main__":
    sys.exit(main())
