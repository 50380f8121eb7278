"""Which hidden faults the labels that were seen imply."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _native
from ._errors import InvalidError
from ._results import VERDICTS, Decision, Printed, unpacked
from ._trace import Trace, reported
from ._values import Budget, Names, listed, natural
from ._workflow import labels_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._net import Net

Status: TypeAlias = Literal["certain", "possible", "impossible", "unknown"]


@dataclass(frozen=True, repr=False)
class Diagnosis(Printed):
    """What an observation says about each fault. It is no truth value, so ask for its parts."""

    explained: bool | None
    """Whether some run shows the observation."""
    faults: dict[str, Status]
    """Whether all, some or none of those runs fire each fault."""
    reason: str | None
    """Why the observation is not explained, or why something is unknown."""
    witness: Trace | None
    """One such run."""
    with_fault: dict[str, Trace]
    """For each fault that is certain or possible, such a run that fires it."""
    without_fault: dict[str, Trace]

    def __bool__(self) -> bool:
        raise TypeError("a diagnosis is no truth value; see its `explained` and `faults`")

    def __repr__(self) -> str:
        return f"<Diagnosis: {self.faults}{f', because {self.reason}' if self.reason else ''}>"


def _diagnosis(net: Net, report: _native._Shown) -> Diagnosis:
    data, text = unpacked(report)
    found = data["explanations"].items()
    faulty, healthy = (
        {fault: Trace(net, runs[role]) for fault, runs in found if role in runs}
        for role in ("with", "without")
    )
    reason, witness = data.get("reason"), reported(net, data)
    return Diagnosis(
        data["explained"], data["faults"], reason, witness, faulty, healthy, _text=text
    )


@dataclass(frozen=True, repr=False)
class Diagnosability(Decision):
    """Whether a fault always shows in the end. If not, two endless runs have the same labels."""

    with_fault: Trace | None
    without_fault: Trace | None


class Monitor:
    """A diagnosis that follows a running system, from `Net.monitor`. It keeps its search."""

    def __init__(self, raw: _native.Monitor, net: Net) -> None:
        self._raw, self.net, self._turn = raw, net, threading.RLock()

    def __repr__(self) -> str:
        return f"<Monitor of {self.net!r}>"

    def observe(self, label: str, /, *, sensor: int = 0) -> None:
        """Note the next label of a sensor. The work waits for the next `diagnosis`."""
        with self._turn:
            self._raw.observe(natural(sensor, "sensor"), label)

    def diagnosis(self, *, explain: bool = False, **budget: Unpack[Budget]) -> Diagnosis:
        """The status of each fault. `explain` adds runs, which are as long as the observation."""
        with self._turn:
            return _diagnosis(self.net, self._raw.diagnosis(explain, budget))


def _diagnoser(net: Net, faults: Names, silent: Names) -> _native.Diagnoser:
    return _native.Diagnoser(net._raw, listed(faults), listed(silent), {})


def diagnose(
    net: Net,
    faults: Names,
    labels: Iterable[str] = (),
    /,
    *,
    sensors: Iterable[Iterable[str]] = (),
    silent: Names = (),
    **budget: Unpack[Budget],
) -> Diagnosis:
    """Whether each of the transitions `faults` has fired, given the labels that were seen.

    If the order among sensors is lost, give what each saw as `sensors`. The transitions in `silent`
    are not seen, beside those that the net calls silent.

    >>> import placet
    >>> net = placet.parse("go: a -> b; jam: b -> c; alarm: c -> d; done: b -> a; silent jam; <a>")
    >>> net.diagnose("jam", ["go"]).faults, net.diagnose("jam", ["go", "alarm"]).faults
    ({'jam': 'possible'}, {'jam': 'certain'})
    """
    seen, sequences = labels_of(labels), [labels_of(sequence) for sequence in sensors]
    if seen and sequences:
        raise InvalidError("give either one sequence of labels, or `sensors`")
    return _diagnosis(net, _diagnoser(net, faults, silent).diagnose(sequences or [seen], budget))


def diagnosability(
    net: Net, faults: Names, /, *, silent: Names = (), **budget: Unpack[Budget]
) -> dict[str, Diagnosability]:
    """For each fault, whether no endless run with it shows the labels of one without it.

    >>> import placet
    >>> net = placet.parse("tick: a -> a; leak: tight -> wet; silent leak; <a, tight>")
    >>> net.diagnosability("leak")
    {'leak': <Diagnosability: False>}
    """
    data, _ = unpacked(_diagnoser(net, faults, silent).diagnosability(budget))
    return {
        result["fault"]: Diagnosability(
            VERDICTS[result["verdict"]],
            result.get("reason"),
            reported(net, result.get("with", {})),
            reported(net, result.get("without", {})),
        )
        for result in data["results"]
    }


def monitor(net: Net, faults: Names, /, *, silent: Names = ()) -> Monitor:
    """As `diagnose`, for labels that come one at a time.

    >>> import placet
    >>> watch = placet.parse("jam: a -> b; alarm: b -> c; silent jam; <a>").monitor("jam")
    >>> watch.observe("alarm")
    >>> watch.diagnosis()
    <Diagnosis: {'jam': 'certain'}>
    """
    return Monitor(_diagnoser(net, faults, silent).monitor(), net)
