"""Random runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._errors import InvalidError, UnsupportedError
from ._measures import Measures, measured
from ._pictures import Direction, Plot
from ._results import unpacked
from ._values import (
    Budget,
    Names,
    Number,
    Path,
    Tokens,
    counted,
    fraction,
    listed,
    natural,
    number_text,
    raw_net,
    time_text,
)

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from ._net import Net

_DEFAULT_FIRINGS = 10_000


class Estimate(NamedTuple):
    """The mean of a figure over the runs, and the margin of its confidence interval."""

    mean: float
    margin: float | None
    """`None` after a single run."""

    def __float__(self) -> float:
        return self.mean


@dataclass(frozen=True, repr=False, kw_only=True)
class Statistics(Measures[Estimate]):
    """What random runs measured. In a net without times, the unit of time is a step."""

    runs: int
    dead_runs: int
    """How many of them ended in a dead state."""
    firings: int
    duration: Estimate
    """The time at which a run died or was ended."""
    reason: str | None
    """What cut the runs short, if the budget did."""

    def __repr__(self) -> str:
        stop = f"; {self.reason}" if self.reason else ""
        return f"<Statistics: {self.runs} runs, {self.firings} firings{stop}>"

    def _cells(self, column: str, figure: Any) -> dict[str, float | None]:
        return {column: figure.mean, f"{column}_margin": figure.margin}


def _statistics(
    data: dict[str, Any], text: str, predicates: list[str], has_goal: bool
) -> Statistics:
    return Statistics(
        **measured(data, lambda figure: Estimate(**figure), predicates, has_goal),
        runs=data["runs"],
        dead_runs=data["dead_runs"],
        firings=data["firings"],
        duration=Estimate(**data["duration"]),
        reason=data.get("reason"),
        _text=text,
    )


class Event(NamedTuple):
    """A firing takes its inputs at `start` and gives its outputs at `end`, or both at `fire`."""

    time: float
    kind: Literal["start", "end", "fire"]
    transition: str


class Simulation(Iterator[Event]):
    """A random run in progress, from `Net.simulation`. It yields events until the net is dead."""

    def __init__(self, raw: _native.Simulation) -> None:
        self._raw = raw

    def __next__(self) -> Event:
        event = self._raw.step()
        if event is None:
            raise StopIteration
        return Event._make(event)

    def __repr__(self) -> str:
        return f"<Simulation at time {self.time}>"

    @property
    def time(self) -> Fraction:
        """The exact time of the last event."""
        return fraction(self._raw.time())

    @property
    def marking(self) -> dict[str, int]:
        """The marked places. Tokens that firings in progress have taken are in none."""
        return self._raw.marking()

    @property
    def values(self) -> dict[str, int | list[int]]:
        """The net's variables."""
        return self._raw.values()


class Recording:
    """The events of one run, from `Net.record`. In Jupyter it plots its tokens over time."""

    def __init__(self, raw: _native.Recording, simulator: _native.Simulator | None = None) -> None:
        self._raw, self._simulator = raw, simulator

    @classmethod
    def read(cls, path: Path, net: Net, **budget: Unpack[Budget]) -> Recording:
        """Read what `save` or `placet simulate --trace` wrote, and replay it on `net`."""
        return cls(_native.Recording.read_file(path, raw_net(net), budget))

    def save(self, path: Path, /, **budget: Unpack[Budget]) -> None:
        """Write the events as CSV, or as JSON lines if the name ends in `.jsonl`."""
        if self._simulator is None:
            raise UnsupportedError("this recording was read from a file; copy that")
        self._simulator.write_trace(path, str(path).lower().endswith(".jsonl"), budget)

    def __len__(self) -> int:
        return self._raw.size()

    def __iter__(self) -> Iterator[Event]:
        return (Event._make(self._raw.event(index)) for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Recording: {len(self)} events until {self.end:g}>"

    def _repr_svg_(self) -> str:
        return self.plot_tokens().svg

    @property
    def end(self) -> float:
        """The time at which the run ended."""
        return self._raw.end()

    def statistics(self, *, warm_up: Number = 0, **budget: Unpack[Budget]) -> Statistics:
        """The measures of the run, without its first `warm_up` milliseconds or steps."""
        return _statistics(*unpacked(self._raw.statistics(number_text(warm_up), budget)), [], False)

    def plot_tokens(
        self,
        places: Names | None = None,
        *,
        window: tuple[Number, Number] | None = None,
        title: str | None = None,
    ) -> Plot:
        """The tokens of some places over time, by default of the first 40."""
        return self._plot(False, places, window, title)

    def plot_timeline(
        self,
        transitions: Names | None = None,
        *,
        window: tuple[Number, Number] | None = None,
        title: str | None = None,
    ) -> Plot:
        """When some transitions start, and how many of their firings are in progress."""
        return self._plot(True, transitions, window, title)

    def _plot(
        self,
        timeline: bool,
        lanes: Names | None,
        window: tuple[Number, Number] | None,
        title: str | None,
    ) -> Plot:
        names = None if lanes is None else listed(lanes)
        stretch = None
        if window is not None:
            start, end = window
            stretch = number_text(start), number_text(end)
        return Plot(self._raw.plot(timeline, names, stretch, title, {}))

    def animate(
        self, *, events: int = 200, pace: float = 1.0, direction: Direction | None = None
    ) -> Plot:
        """The token game of the first events, which take `pace` seconds each."""
        return Plot(self._raw.animate(events, pace, direction, {}))

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each event."""
        import pandas

        return pandas.DataFrame(list(self), columns=list(Event._fields))


def _runs(
    seed: int,
    until: Number | None,
    firings: int | None,
    until_fired: Tokens,
    stop_when: str | None,
    has_other_end: bool = False,
) -> dict[str, Any]:
    goals = counted(until_fired)
    if len(goals) > 1:
        raise InvalidError("`until_fired` takes one transition")
    if firings is None and until is None and stop_when is None and not (goals or has_other_end):
        firings = _DEFAULT_FIRINGS
    return {
        "seed": natural(seed, "seed", most=2**64 - 1),
        "until": time_text(until),
        "firings": None if firings is None else natural(firings, "firings"),
        "until_fired": goals,
        "stop_when": stop_when,
    }


def simulate(
    net: Net,
    /,
    *,
    until: Number | None = None,
    firings: int | None = None,
    until_fired: Tokens = (),
    stop_when: str | None = None,
    at: Number | None = None,
    warm_up: Number | None = None,
    replications: int = 10,
    confidence: float = 0.95,
    precision: float | None = None,
    probability: Names = (),
    distribution: Names = (),
    seed: int = 0,
    **budget: Unpack[Budget],
) -> Statistics:
    """Estimate the measures of any net from random runs. The same `seed` gives the same runs.

    A run ends at the time `until`, after so many `firings`, once a transition has fired as often as
    `until_fired` says, or once the predicate `stop_when` holds. By default it has 10,000 firings.
    `at` measures one instant instead. With a `precision` such as 0.01, runs are added until each
    margin is at most that share of its mean. `probability` and `distribution` are as for `markov`.

    >>> import placet
    >>> net = placet.parse("fail: up -> down rate 1; mend: down -> up rate 9; <up>")
    >>> down = net.simulate(until=1000).mean_tokens["down"]
    >>> abs(down.mean - 0.1) < 3 * down.margin < 0.02
    True
    """
    has_other_end = at is not None or precision is not None
    runs = _runs(seed, until, firings, until_fired, stop_when, has_other_end)
    ends = (until, firings, stop_when, warm_up)
    if at is not None and (runs["until_fired"] or any(end is not None for end in ends)):
        raise InvalidError("`at` ends each run by itself, and takes no warm-up")
    predicates = listed(probability)
    runs |= {
        "at": time_text(at),
        "warm_up": time_text(warm_up),
        "replications": natural(replications, "replications", 1),
        "precision": None if precision is None else float(precision),
        "probability": predicates,
        "distribution": listed(distribution),
    }
    report = _native.Simulator(net._raw, runs).run(confidence, budget)
    return _statistics(*unpacked(report), predicates, stop_when is not None)


def record(
    net: Net,
    /,
    *,
    until: Number | None = None,
    firings: int | None = None,
    until_fired: Tokens = (),
    stop_when: str | None = None,
    seed: int = 0,
    **budget: Unpack[Budget],
) -> Recording:
    """The first run that `simulate` would make, with its events kept for tables and plots.

    >>> import placet
    >>> net = placet.parse("work: p -> (0, 3 ms, 1) q; <p>")
    >>> list(net.record())
    [Event(time=0.0, kind='start', transition='work'), Event(time=3.0, kind='end', ...)]
    """
    simulator = _native.Simulator(net._raw, _runs(seed, until, firings, until_fired, stop_when))
    return Recording(simulator.record(budget), simulator)


def simulation(net: Net, /, *, seed: int = 0) -> Simulation:
    """A random run that makes one event at a time, for as long as it is asked to.

    >>> import placet
    >>> run = placet.parse("tick: p -> (0, 1/3 ms, 1) p, ticks; <p>").simulation()
    >>> for event in run:
    ...     if run.marking.get("ticks") == 4:
    ...         break
    >>> run.time
    Fraction(4, 3)
    """
    return Simulation(_native.Simulator(net._raw, _runs(seed, None, None, (), None, True)).start())
