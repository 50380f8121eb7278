"""The states and edges of a graph."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from . import _native
from ._errors import UnsupportedError
from ._trace import Trace
from ._values import fraction

if TYPE_CHECKING:
    from ._graph import Graph


class Edge(NamedTuple):
    """A step between the states with two numbers. The last two fields are for timed graphs."""

    source: int
    transition: str | None
    """`None` if only time passes."""
    target: int
    delay: Fraction | None = None
    probability: Fraction | None = None


def edge(raw: _native._Edge) -> Edge:
    source, transition, target, delay, probability = raw
    if delay is None or probability is None:
        return Edge(source, transition, target)
    return Edge(source, transition, target, fraction(delay), fraction(probability))


class State:
    """A state of a `Graph`. It can stand wherever its `number` can."""

    __slots__ = ("graph", "number")

    def __init__(self, graph: Graph, number: int) -> None:
        self.graph, self.number = graph, number

    def __index__(self) -> int:
        return self.number

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self.graph is other.graph and self.number == other.number

    def __hash__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        return f"<State {self.number}: {self.marking}{f' {self.values}' if self.values else ''}>"

    @property
    def marking(self) -> dict[str, int]:
        """The marked places. In a coverability graph, a count can be `OMEGA`."""
        return self.graph._raw.marking(self.number)

    @property
    def values(self) -> dict[str, int | list[int]]:
        """The net's variables, in a timed or an interpreted graph."""
        return self.graph._raw.values(self.number)

    @property
    def expanded(self) -> bool:
        """Whether the state's edges are known. In a partial graph some are not."""
        return self.graph._raw.is_expanded(self.number)

    @property
    def successors(self) -> list[Edge]:
        """The edges that leave the state. If it is not `expanded`, this raises."""
        if not self.expanded:
            raise UnsupportedError(f"the edges of this state are not known: {self.graph.reason}")
        return [edge(raw) for raw in self.graph._raw.successors(self.number)]

    @property
    def predecessors(self) -> list[Edge]:
        """The edges of the graph that enter the state."""
        return [edge(raw) for raw in self.graph._raw.predecessors(self.number)]

    @property
    def enabled(self) -> list[str]:
        """The transitions of the edges that leave the state."""
        return [one.transition for one in self.successors if one.transition is not None]

    @property
    def clocks(self) -> dict[str, Fraction]:
        """In a timed graph, the milliseconds until each enabled transition is ready."""
        return {name: fraction(left) for name, left in self.graph._raw.clocks(self.number)}

    @property
    def firings(self) -> list[tuple[str, Fraction, int]]:
        """In a timed graph, the firings in progress: the transition, the time left, how many."""
        running = self.graph._raw.firings(self.number)
        return [(name, fraction(left), count) for name, left, count in running]

    def trace(self) -> Trace:
        """A shortest run to the state. In a timed or coverability graph, see `Graph.path`."""
        if self.graph.kind in ("timed", "coverability"):
            raise UnsupportedError(f"a path in a {self.graph.kind} graph is no run of the net")
        steps = (one.transition for one in self.graph.path(0, self) or ())
        return Trace(self.graph.net, (step for step in steps if step is not None))
