"""Counter machines and thread programs: safety for any number of processes."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._certificates import Validity, validity
from ._results import Decision, Printed, unpacked, warn
from ._values import Budget, Names, Path, listed, natural

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._net import Net


class MachineRun(NamedTuple):
    """A replayed run into the target: the counters at its start, and its rules by position."""

    initial: dict[str, int]
    rules: list[int]


class ThreadStep(NamedTuple):
    """One thread's execution of one statement, with its effect on what is shared."""

    thread: str
    line: int
    text: str
    effect: str


class Schedule(NamedTuple):
    """A counterexample to a thread program, and what goes wrong at its end."""

    threads: list[str]
    initial: dict[str, int]
    """The shared variables at the start."""
    steps: list[ThreadStep]
    violation: Literal["property", "range", "deadlock"]
    line: int
    """That of the statement or the `never` property that fails, or 0 for a deadlock."""
    text: str
    blocked: list[ThreadStep]
    """In a deadlock, the step that each unfinished thread cannot take. Its `effect` says why."""


@dataclass(frozen=True, repr=False)
class Safety(Decision, Printed):
    """Whether a machine is safe: the verdict is true if its target cannot be reached."""

    witness: MachineRun | None
    schedule: Schedule | None
    """The witness thread by thread, if the machine was compiled from threads."""
    fewest_threads: bool
    """Whether it is proved that no counterexample has fewer threads, or tokens at its start."""
    fewest_steps: bool
    """Whether it is also proved that none with as many has fewer steps."""
    certificate: str | None
    """The checked proof of a safe verdict, for `CounterMachine.verify` or `placet certify`."""
    profile: dict[str, Any] | None
    """What `CounterMachine.search` took, with the keys of `placet cover --profile --json`."""


def _schedule(data: dict[str, Any]) -> Schedule:
    steps, blocked = (
        [ThreadStep(*(step[key] for key in ThreadStep._fields)) for step in data[part]]
        for part in ("steps", "blocked")
    )
    kind, line, text = (data["violated"][key] for key in ("kind", "line", "text"))
    return Schedule(data["threads"], data["initial"], steps, kind, line, text, blocked)


def _safety(report: _native._Shown, certificate: str | None) -> Safety:
    data, text = unpacked(report)
    witness = data.get("witness")
    return Safety(
        {"safe": True, "unsafe": False}.get(data["verdict"]),
        data.get("reason"),
        MachineRun(witness["initial"], witness["rules"]) if witness else None,
        _schedule(data["schedule"]) if "schedule" in data else None,
        data.get("fewest_threads", False),
        data.get("fewest_steps", False),
        certificate,
        data.get("profile"),
        _text=text,
    )


class CounterMachine:
    """Counters, rules that change them, initial states, and a target that must not be reached.

    The text is a machine (`spec`), a thread program (`cbp`) or Global Machines (`gm`). A machine
    prints in the first of these languages.

    >>> import placet
    >>> lock = placet.CounterMachine('''
    ...     vars idle busy lock
    ...     rules idle >= 1, lock = 0 -> idle' = idle - 1, busy' = busy + 1, lock' = 1;
    ...           busy >= 1 -> idle' = idle + 1, busy' = busy - 1, lock' = 0;
    ...     init idle >= 1, busy = 0, lock = 0
    ...     target busy >= 2''')
    >>> safety = lock.check()
    >>> safety.verdict, lock.verify(safety.certificate).verdict
    (True, True)
    """

    def __init__(
        self, text: str, language: Literal["spec", "cbp", "gm"] = "spec", **budget: Unpack[Budget]
    ) -> None:
        self._raw = _native.Machine(text, language, budget)
        for warning in self._raw.warnings():
            warn(warning)

    @classmethod
    def _of(cls, raw: _native.Machine) -> CounterMachine:
        machine = object.__new__(cls)
        machine._raw = raw
        return machine

    @classmethod
    def read(cls, path: Path, /, **budget: Unpack[Budget]) -> CounterMachine:
        """Read a thread program (`.cbp`), Global Machines (`.gm`) or else the `.spec` language."""
        raw = _native.Machine.read_file(path, budget)
        for warning in raw.warnings():
            warn(warning)
        return cls._of(raw)

    @classmethod
    def example(cls, name: str, size: int = 1) -> CounterMachine:
        """One of the safe machines that `placet example` lists, such as `peterson`."""
        return cls._of(_native.Machine.example(name, natural(size, "size")))

    def __str__(self) -> str:
        return self._raw.text()

    def __repr__(self) -> str:
        return f"<CounterMachine: {len(self.variables)} variables, {len(self.rules)} rules>"

    @property
    def variables(self) -> list[str]:
        """The names of the counters."""
        return self._raw.variables()

    @property
    def rules(self) -> list[str]:
        """The rules as text. A witness refers to them by position."""
        cases = itertools.groupby(self._raw.rules(), key=lambda case: case[0])
        return [" or ".join(text for _, text in rule) for _, rule in cases]

    def with_deadlock(self, **budget: Unpack[Budget]) -> CounterMachine:
        """The same threads, which must also never be stuck before all have finished."""
        return self._of(self._raw.with_deadlock(budget))

    def to_global_machines(self) -> str | None:
        """The Global Machines that this was compiled from, if it was."""
        return self._raw.global_machines_text()

    def check(self, *, minimal: bool = False, **budget: Unpack[Budget]) -> Safety:
        """Decide whether the machine is safe. With zero tests, give it a budget.

        `minimal` goes on until a counterexample is proved to be the smallest.
        """
        return _safety(*self._raw.check(minimal, budget))

    def search(
        self,
        *,
        sets: Literal["antichain", "tree"] = "antichain",
        algorithm: Literal[1, 2, 3] = 2,
        prune: bool = False,
        **budget: Unpack[Budget],
    ) -> Safety:
        """As `check`, by the textbook backward search. It is much slower, and has a `profile`."""
        return _safety(*self._raw.search(sets, str(algorithm), prune, budget))

    def verify(self, certificate: str, /, **budget: Unpack[Budget]) -> Validity:
        """Check that the text of a certificate proves the machine safe."""
        return validity(lambda: self._raw.certify(certificate, budget))


def cover(net: Net, target: str, /, *, replicate: Names = (), **budget: Unpack[Budget]) -> Safety:
    """Whether the predicate `target` stays out of reach for any number of processes.

    The places in `replicate` start with their tokens or any greater number. The rules of a witness
    are the positions of transitions.

    >>> import placet
    >>> net = placet.parse("enter: idle, key -> busy; leave: busy -> idle, key; <idle, key>")
    >>> net.cover("busy >= 2", replicate="idle")
    <Safety: True>
    """
    raw = _native.Machine.of_net(net._raw, target, listed(replicate), budget)
    return _safety(*raw.check(False, budget))
