"""The exact measures of nets with times or rates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _native
from ._errors import InvalidError, UnsupportedError
from ._files import reading
from ._measures import Measures, measured
from ._pictures import Direction, Picture, Plot
from ._results import Printed, unpacked
from ._values import (
    Budget,
    Names,
    Number,
    Path,
    fraction,
    listed,
    natural,
    number_text,
    time_text,
    with_default_states,
)

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from ._net import Net

Figure: TypeAlias = Fraction | float


def _figure(is_exact: bool, text: str) -> Figure:
    if is_exact:
        return fraction(text)
    return float(fraction(text)) if "/" in text else float(text)


class DeadState(NamedTuple):
    """A state in which runs end, with the chance of that and their mean time."""

    marking: dict[str, int]
    probability: Figure
    mean_time: Figure


class DecisionEdge(NamedTuple):
    """A path between two states of a timed net in which there is a choice."""

    source: int
    target: int
    probability: Fraction
    delay: Fraction
    time_share: Figure
    fires: list[str]


@dataclass(frozen=True, repr=False, kw_only=True)
class Performance(Measures[Figure]):
    """The long-run measures of a net with fixed times."""

    net: Net
    exact: bool
    """Whether the figures are `Fraction`s, and not floats."""
    dead_states: list[DeadState]
    edges: list[DecisionEdge] | None
    """Those of the decision graph, if they were asked for."""

    def __repr__(self) -> str:
        return f"<Performance of {self.net!r}>"

    def draw(
        self,
        *,
        direction: Direction | None = None,
        title: str | None = None,
        limit: int | None = None,
    ) -> Picture:
        """A picture of the decision graph, which is built again for it."""
        return Picture(
            lambda look: _native.draw_decisions(self.net._raw, look, {}),
            direction=direction,
            title=title,
            limit=limit,
        )


def performance(
    net: Net, /, *, exact: bool | None = None, edges: bool = False, **budget: Unpack[Budget]
) -> Performance:
    """The long-run measures of a net with fixed times and frequencies.

    They are fractions while that is cheap, and otherwise floats, unless `exact` chooses. This stops
    at ten million states, unless states or memory are limited.

    >>> import placet
    >>> net = placet.parse("work: p -> (0, 3 ms, 1) q; rest: q -> (0, 1 ms, 1) p; <p>")
    >>> result = net.performance()
    >>> result.throughput["work"], result.utilisation["work"]
    (Fraction(1, 4), Fraction(3, 4))
    """
    if net._raw.is_stochastic():
        raise UnsupportedError("this net has rates or random delays; use `markov` or `simulate`")
    data, text = unpacked(_native.performance(net._raw, exact, edges, with_default_states(budget)))
    figure = partial(_figure, data["exact"])
    dead = [
        DeadState(
            {place: int(tokens) for place, tokens in state["marking"].items()},
            figure(state["probability"]),
            figure(state["mean_time"]),
        )
        for state in data["dead_states"]
    ]
    paths = [
        DecisionEdge(
            edge["from"],
            edge["to"],
            fraction(edge["probability"]),
            fraction(edge["delay"]),
            figure(edge["time_share"]),
            edge["fires"],
        )
        for edge in data.get("decision_edges", ())
    ]
    return Performance(
        **measured(data, figure, [], False),
        net=net,
        exact=data["exact"],
        dead_states=dead,
        edges=paths if edges else None,
        _text=text,
    )


@dataclass(frozen=True, repr=False, kw_only=True)
class MarkovMeasures(Measures[Figure]):
    """The measures of a net with rates."""

    states: int
    """The states of the chain in which time passes."""
    vanishing: int
    """Those in which an immediate transition fires at once."""
    exact: bool
    """Whether the figures are `Fraction`s. If not, they are floats with only proved digits."""
    relative_error: float
    """The greatest proved bound on a figure's error, as a share of that figure."""

    def __repr__(self) -> str:
        return f"<MarkovMeasures: {self.states} states, {'exact' if self.exact else 'approximate'}>"


def _solving(
    exact: bool | None, digits: int | None, threads: int, at: Number | None
) -> dict[str, Any]:
    if exact and at is not None:
        raise InvalidError("nothing at a given time is exact")
    return {
        "exact": exact,
        "digits": None if digits is None else natural(digits, "digits", 1, 15),
        "threads": natural(threads, "threads", 1),
        "at": time_text(at),
    }


def markov(
    net: Net,
    /,
    *,
    at: Number | None = None,
    until: str | None = None,
    probability: Names = (),
    distribution: Names = (),
    exact: bool | None = None,
    digits: int | None = None,
    threads: int = 1,
    **budget: Unpack[Budget],
) -> MarkovMeasures:
    """Solve a net with rates as a Markov chain, in the long run or `at` a time.

    `probability` adds that of predicates, and `distribution` that of the tokens in places. With the
    predicate `until`, there is only the chance of reaching it and the mean time until then.
    `exact` and the limit on states are as for `performance`; floats aim for `digits` digits.

    >>> import placet
    >>> net = placet.parse("fail: up -> down rate 1; mend: down -> up rate 9; <up>")
    >>> net.markov(probability="down").probabilities
    {'down': Fraction(1, 10)}
    >>> net.markov(until="down").mean_time
    Fraction(1, 1)
    """
    predicates, places = listed(probability), listed(distribution)
    if until is not None and (predicates or places):
        raise InvalidError("with `until` there is no `probability` or `distribution`")
    solving, limits = _solving(exact, digits, threads, at), with_default_states(budget)
    data, text = unpacked(_native.markov(net._raw, solving, until, predicates, places, limits))
    if "error" in data:
        raise InvalidError(data["error"])
    return MarkovMeasures(
        **measured(data, partial(_figure, data["exact"]), predicates, until is not None),
        states=int(data["states"]),
        vanishing=int(data["vanishing"]),
        exact=data["exact"],
        relative_error=data.get("relative_error", 0.0),
        _text=text,
    )


class Point(NamedTuple):
    """The constants' values at one point of a sweep, and the measures or why there are none."""

    values: dict[str, Fraction]
    measures: dict[str, Figure | None]
    reason: str | None


@dataclass(frozen=True, repr=False)
class Sweep(Printed):
    """The measures of a net for many values of its constants. In Jupyter it shows its plot."""

    points: list[Point]
    complete: bool
    """Whether the budget allowed all points."""
    plot: Plot = field(compare=False)

    def __repr__(self) -> str:
        return f"<Sweep: {len(self.points)} points{'' if self.complete else ', partial'}>"

    def _repr_svg_(self) -> str:
        return self.plot.svg

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each point, with a column of floats for each constant and each measure."""
        import pandas

        rows = [{**point.values, **point.measures} for point in self.points]
        return pandas.DataFrame(rows, dtype=float)


def sweep(
    path: Path,
    /,
    constants: Mapping[str, Number | Iterable[Number]],
    measures: Names,
    *,
    at: Number | None = None,
    exact: bool | None = None,
    digits: int | None = None,
    threads: int = 1,
    **budget: Unpack[Budget],
) -> Sweep:
    """Measure the timed or stochastic net in a file for every combination of its constants' values.

    A constant has a list of values, or one for all points. A measure is `throughput:T`,
    `utilisation:T` or `tokens:P`, and with rates also `waiting:P`, `probability:PREDICATE`,
    `reach:PREDICATE` or `mean_time:PREDICATE`.

    >>> import pathlib, tempfile, placet
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "loop.pn")
    ...     _ = path.write_text("for d = 1 { t: p -> (0, d, 1) p; <p> }")
    ...     result = placet.sweep(path, {"d": [2, 4]}, "throughput:t")
    >>> [point.measures["throughput:t"] for point in result.points]
    [Fraction(1, 2), Fraction(1, 4)]
    """
    swept, fixed = [], {}
    for name, values in dict(constants).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            fixed[name] = values
        elif texts := [number_text(value) for value in list(values)]:
            swept.append((name, texts))
        else:
            raise InvalidError(f"the constant `{name}` has no values")
    reader = _native.Reader(**reading(None, None, (), False, False, fixed))
    solving, limits = _solving(exact, digits, threads, at), with_default_states(budget)
    report, svg = _native.sweep(reader, path, swept, listed(measures), solving, limits)
    data, text = unpacked(report)
    points = [_point(point, partial(_figure, point.get("exact"))) for point in data["points"]]
    return Sweep(points, data["outcome"] == "complete", Plot(svg), _text=text)


def _point(data: dict[str, Any], figure: Callable[[str], Figure]) -> Point:
    found = data.get("measures", {}).items()
    return Point(
        {name: fraction(value) for name, value in data["values"].items()},
        {name: None if value is None else figure(value) for name, value in found},
        data.get("reason"),
    )
