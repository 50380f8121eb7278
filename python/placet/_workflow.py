"""Workflow nets: soundness, and the replay of event logs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import InvalidError, UnknownVerdictError
from ._results import VERDICTS, Decision, unpacked
from ._trace import Trace, reported
from ._values import Budget

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from ._net import Net


@dataclass(frozen=True, repr=False)
class Condition(Decision):
    """One of the four conditions of soundness. For a wrong shape, `reason` names the nodes."""

    witness: Trace | None
    """A run from one token in the source place that shows the condition failing."""
    stuck: dict[str, int]
    """The tokens that this run leaves behind, apart from one in the sink."""


_FAULTS = {
    "option to complete": "a case can get to where it cannot complete",
    "proper completion": "a case can complete and leave tokens behind",
    "no dead transitions": "some transitions can never fire",
}


class Soundness(Decision):
    """Whether a net is a sound workflow net. If not, `reason` says why, and `print` says more."""

    # Many callers want only the verdict, and the details would take as long again.
    def __init__(self, net: Net, verdict: bool | None, shown: Callable[[], _native._Shown]) -> None:
        self.__dict__["verdict"], self._net, self._shown = verdict, net, shown

    def __reduce__(self) -> tuple[Any, ...]:
        return Soundness, (self._net, self.verdict, partial(tuple, self._shown()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Soundness) and str(self) == str(other)

    def __str__(self) -> str:
        return self._report[1]

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    @cached_property
    def _report(self) -> tuple[dict[str, Any], str]:
        return unpacked(self._shown())

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        """`workflow shape`, `option to complete`, `proper completion` and `no dead transitions`."""
        results, net = self._report[0]["results"], self._net
        if any("witness" in result for result in results):
            net = _with_token_in_source(net)
        return {
            result["property"]: Condition(
                VERDICTS[result["verdict"]],
                result.get("reason"),
                reported(net, result),
                result.get("stuck", {}),
            )
            for result in results
        }

    @property
    def reason(self) -> str | None:
        """Why the net is not sound, or why that is unknown."""
        for name, condition in self.conditions.items():
            if condition.verdict is self.verdict and not self.verdict:
                return condition.reason or _FAULTS.get(name)
        return None

    @property
    def witness(self) -> Trace | None:
        """That of the first condition that has one."""
        runs = (condition.witness for condition in self.conditions.values())
        return next((run for run in runs if run is not None), None)

    @property
    def stuck(self) -> dict[str, int]:
        """The tokens that the witness leaves behind, apart from one in the sink."""
        return next((one.stuck for one in self.conditions.values() if one.witness is not None), {})

    @property
    def dead_transitions(self) -> tuple[str, ...]:
        """The transitions that are known never to fire."""
        results = self._report[0]["results"]
        return tuple(name for result in results for name in result.get("transitions", ()))


def soundness(net: Net, /, **budget: Unpack[Budget]) -> Soundness:
    """Decide whether every case of a workflow net can finish cleanly, and every task can occur.

    >>> import placet
    >>> net = placet.parse("left: i -> a; right: i -> b; join: a, b -> o")
    >>> result = net.soundness()
    >>> result
    <Soundness: False, because a case can get to where it cannot complete>
    >>> result.witness, result.stuck, result.dead_transitions
    (<Trace: left>, {'a': 1}, ('join',))
    """
    raw = _native.Soundness(net._raw, budget)
    return Soundness(net, raw.verdict(), raw.shown)


def _with_token_in_source(net: Net) -> Net:
    """A workflow net may have been saved without its token."""
    if net._raw.after([])[0]:
        return net
    filled = {arc.place for arc in net.arcs if arc.kind in ("output", "read")}
    return net.with_initial_marking([place for place in net.places if place not in filled])


@dataclass(frozen=True, repr=False)
class Replay(Decision):
    """Whether some run shows a sequence of labels. If none does, `reason` says where that fails."""

    labels: tuple[str, ...]
    matched: int
    """The most labels, from the first, that a run was found to show."""
    witness: Trace
    """Such a run, with its silent firings."""


class LogReplay(Mapping[Any, Replay]):
    """The `Replay` of each case of a log, by the case's id or else its position."""

    def __init__(self, cases: dict[Hashable, Replay]) -> None:
        self._cases = cases

    def __getitem__(self, case: Hashable) -> Replay:
        return self._cases[case]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cases)

    def __len__(self) -> int:
        return len(self._cases)

    def __bool__(self) -> bool:
        """Whether every case fits. That raises if it depends on a case whose verdict is unknown."""
        return not self.deviating and all(self.values())

    def __repr__(self) -> str:
        unknown = f", {len(self.unknown)} unknown" if self.unknown else ""
        return f"<LogReplay: {len(self.fitting)} of {len(self)} cases fit{unknown}>"

    def _with(self, verdict: bool | None) -> list[Any]:
        return [case for case, replay in self._cases.items() if replay.verdict is verdict]

    @property
    def fitting(self) -> list[Any]:
        """The cases that some run shows."""
        return self._with(True)

    @property
    def deviating(self) -> list[Any]:
        """The cases that no run shows."""
        return self._with(False)

    @property
    def unknown(self) -> list[Any]:
        """The cases that were not decided."""
        return self._with(None)

    @property
    def fitness(self) -> float:
        """The share of the cases that fit. It raises `UnknownVerdictError` if some are unknown."""
        if unknown := self.unknown:
            reason = self[unknown[0]].reason
            raise UnknownVerdictError(f"{len(unknown)} cases are unknown, because {reason}")
        return len(self.fitting) / len(self) if self._cases else 1.0

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each case, with `fits`, `matched`, `length` and `reason`."""
        import pandas

        rows = [(one.verdict, one.matched, len(one.labels), one.reason) for one in self.values()]
        index = pandas.Index(list(self), name="case")
        table = pandas.DataFrame(rows, index=index, columns=["fits", "matched", "length", "reason"])
        return table.astype({"fits": "boolean"})


def _replayed(
    net: Net, variants: list[tuple[str, ...]], to_final_marking: bool, budget: Budget
) -> Iterator[Replay]:
    results = _native.replay(net._raw, variants, to_final_marking, budget)
    for labels, (verdict, reason, matched, steps) in zip(variants, results, strict=True):
        if verdict is False and matched < len(labels):
            reason = f"`{labels[matched]}` cannot come next"
        elif verdict is False:
            reason = "no such run ends in a final marking"
        yield Replay(verdict, reason, labels, matched, Trace(net, *steps))


def labels_of(events: Iterable[Any], activity_key: str = "concept:name") -> tuple[str, ...]:
    """Events are labels, or mappings such as pm4py's."""
    if isinstance(events, str):
        raise TypeError(f"expected a sequence of labels, not the one string {events!r}")
    return tuple(event if type(event) is str else _label(event, activity_key) for event in events)


def _label(event: Any, activity_key: str) -> str:
    label = event[activity_key] if isinstance(event, Mapping) else event
    if not isinstance(label, str):
        raise TypeError(f"an activity must be a string, and {label!r} is not")
    return label


def replay(
    net: Net,
    labels: Iterable[Any],
    /,
    *,
    to_final_marking: bool = False,
    **budget: Unpack[Budget],
) -> Replay:
    """Decide whether some run shows these labels, with silent transitions firing in between.

    A visible transition stands for its label, or for its name if it has none. With
    `to_final_marking`, the run must end in a final marking, or else in the only sink place.

    >>> import placet
    >>> net = placet.parse("pay: i -> p; skip: p -> q; ship: q -> o; silent skip; <i>")
    >>> net.replay(["pay", "ship"]).witness
    <Trace: pay skip ship>
    >>> net.replay(["pay", "pay"])
    <Replay: False, because `pay` cannot come next>
    """
    return next(_replayed(net, [labels_of(labels)], to_final_marking, budget))


def replay_log(
    net: Net,
    log: Any,
    /,
    *,
    to_final_marking: bool = True,
    activity_key: str = "concept:name",
    case_id_key: str = "case:concept:name",
    **budget: Unpack[Budget],
) -> LogReplay:
    """Replay each case of a log, which by default must end in a final marking.

    The log is a pandas `DataFrame`, a pm4py `EventLog` or `EventStream`, a mapping from cases to
    their labels, or a list of lists of labels. Events count in the order that they are listed.
    Cases with the same labels are replayed once, and the time limit is for the whole log.

    >>> import placet
    >>> net = placet.parse("pay: i -> p; ship: p -> o; <i>")
    >>> result = net.replay_log([["pay", "ship"], ["pay"], ["pay", "ship"], ["ship"]])
    >>> result.fitness, result.deviating
    (0.5, [1, 3])
    """
    cases = {
        case: labels_of(events, activity_key)
        for case, events in _cases(log, activity_key, case_id_key).items()
    }
    variants = list(dict.fromkeys(cases.values()))
    replays = dict(zip(variants, _replayed(net, variants, to_final_marking, budget), strict=True))
    return LogReplay({case: replays[labels] for case, labels in cases.items()})


def _cases(log: Any, activity_key: str, case_id_key: str) -> Mapping[Hashable, Iterable[Any]]:
    if isinstance(log, Mapping):
        return log
    # Whoever has a DataFrame has imported pandas.
    if "pandas" in sys.modules and isinstance(log, sys.modules["pandas"].DataFrame):
        for key in (case_id_key, activity_key):
            if key not in log.columns:
                raise InvalidError(f"the log has no column {key!r}; see activity_key, case_id_key")
            if log[key].isna().any():
                raise InvalidError(f"row {log[key].isna().idxmax()!r} of the log has no {key!r}")
        return _grouped(zip(log[case_id_key].tolist(), log[activity_key].tolist(), strict=True))
    items = list(log)
    if items and isinstance(items[0], Mapping):
        return _grouped((event[case_id_key], event) for event in items)
    named = {getattr(case, "attributes", {}).get("concept:name"): case for case in items}
    return named if len(named) == len(items) and None not in named else dict(enumerate(items))


def _grouped(events: Iterable[tuple[Hashable, Any]]) -> dict[Hashable, list[Any]]:
    cases: dict[Hashable, list[Any]] = {}
    for case, event in events:
        cases.setdefault(case, []).append(event)
    return cases
