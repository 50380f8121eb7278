"""State graphs, and iterating over states."""

from __future__ import annotations

import operator
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from . import _native
from ._checking import Checks
from ._errors import InvalidError, stopped
from ._pictures import Direction, Drawable, Picture
from ._query import Reply, replied
from ._results import warn
from ._state import Edge, State, edge
from ._trace import Trace
from ._values import Budget, Names, Path, chosen, natural, with_default_states

if TYPE_CHECKING:
    import networkx
    import numpy.typing
    import pandas
    from typing_extensions import Unpack

    from ._net import Net

GraphKind: TypeAlias = Literal["reachability", "coverability", "timed", "interpreted"]


@dataclass(frozen=True)
class Components:
    """The strongly connected components of a graph, as lists of the numbers of their states."""

    all: list[list[int]]
    terminal: list[list[int]]
    """Those that no run leaves."""
    home: list[int] | None
    """The states that can be reached from every state, or `None` if the graph cannot tell."""
    live: dict[str, bool | None]
    """Whether each transition can always fire again, or `None` if the graph cannot tell."""


class Graph(Checks, Drawable, Sequence[State]):
    """A sequence of states, of which the first is the initial one, and the edges between them.

    It comes from `Net.graph` or `Graph.read`. It can be pickled, and draws itself in Jupyter.

    >>> import placet
    >>> graph = placet.parse("left: i -> a; right: i -> b; back: a -> i; <i>").graph()
    >>> graph
    <Graph: complete reachability graph of 3 states and 3 edges>
    >>> [(state.marking, state.trace()) for state in graph.deadlocks()]
    [({'b': 1}, <Trace: right>)]
    """

    def __init__(self, raw: _native.Graph, net: Net | None = None) -> None:
        from ._net import Net

        self._raw, self.net = raw, net or Net._of(raw.net())
        self._turn = threading.RLock()

    @classmethod
    def read(cls, path: Path, /, **budget: Unpack[Budget]) -> Graph:
        """Read a graph that `save` or `placet graph -o` wrote. It has its net with it."""
        return cls(_native.Graph.read_file(path, budget))

    def save(self, path: Path, /, **budget: Unpack[Budget]) -> None:
        """Write the graph in placet's own format, or in Aldebaran's if the name ends in `.aut`."""
        if str(path).lower().endswith(".aut"):
            _native.write_file(path, self._raw.to_aut(budget))
        else:
            self._raw.write_file(path, budget)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._raw.to_bytes({}),)

    def __repr__(self) -> str:
        return f"<Graph: {self._raw.summary()}>"

    def __len__(self) -> int:
        return self._raw.size()[0]

    @overload
    def __getitem__(self, number: int) -> State: ...
    @overload
    def __getitem__(self, number: slice) -> list[State]: ...
    def __getitem__(self, number: int | slice) -> State | list[State]:
        if isinstance(number, slice):
            return [State(self, one) for one in range(len(self))[number]]
        return State(self, self._number(number))

    def __iter__(self) -> Iterator[State]:
        return (State(self, number) for number in range(len(self)))

    def _number(self, state: State | int) -> int:
        if isinstance(state, State) and state.graph is not self:
            raise InvalidError("this is a state of another graph")
        number, size = operator.index(state), len(self)
        if not -size <= number < size:
            raise IndexError(f"the graph has only {size} states")
        return number % size

    @property
    def kind(self) -> GraphKind:
        """What the states stand for."""
        return self._raw.kind()

    @property
    def complete(self) -> bool:
        """Whether every state has all of its edges. If not, `reason` says why."""
        return self._raw.is_complete()

    @property
    def reason(self) -> str | None:
        """Why the graph is not complete."""
        if stop := self._raw.stop():
            return stop[1]
        return None if self.complete else "the net is unbounded"

    @property
    def ignored(self) -> tuple[str, ...]:
        """The aspects of the model that the graph leaves out."""
        return tuple(self._raw.ignored())

    @property
    def edge_count(self) -> int:
        """The number of edges."""
        return self._raw.size()[1]

    def edges(self) -> Iterator[Edge]:
        """All edges, in the order of their sources."""
        return (edge(raw) for state in range(len(self)) for raw in self._raw.successors(state))

    def deadlocks(self) -> list[State]:
        """The states that are known to have no edge."""
        return [State(self, number) for number in self._raw.deadlocks()]

    def dead_transitions(self) -> list[str] | None:
        """The transitions that never fire, or `None` if the graph is not complete."""
        return self._raw.dead_transitions()

    def path(self, source: State | int, target: State | int) -> list[Edge] | None:
        """The edges of a shortest path between two states, if there is one."""
        edges = self._raw.path(self._number(source), self._number(target))
        return None if edges is None else [edge(raw) for raw in edges]

    def components(self, **budget: Unpack[Budget]) -> Components:
        """The strongly connected components, with the home states and the live transitions."""
        members, terminal, home, live = self._raw.components(budget)
        liveness = dict(zip(self.net.transitions, live, strict=True))
        return Components(members, [members[index] for index in terminal], home, liveness)

    def satisfying(self, formula: str, /, **budget: Unpack[Budget]) -> list[State]:
        """The states in which a CTL formula holds, however a partial graph goes on."""
        return [State(self, number) for number in self._raw.satisfying(formula, budget)]

    def _decide(self, asked: list[_native._Question], budget: Budget) -> list[_native._Answered]:
        return self._raw.check(asked, budget)

    @cached_property
    def _session(self) -> _native.Session:
        return _native.Session(self._raw)

    def query(self, text: str, /, **budget: Unpack[Budget]) -> Reply | None:
        """Run statements of the query language, and give the reply to the last expression.

        Functions and variables stay defined for later queries on this graph.

        >>> import placet
        >>> graph = placet.parse("t: p -> q; <p(3)>").graph()
        >>> reply = graph.query("max s in S [q(s)]")
        >>> reply.value, reply.bindings["s"].marking, reply.witness
        (3, {'q': 3}, <Trace: t t t>)
        """
        with self._turn:
            replies = self._session.run(text, budget)
        return replied(self, replies[-1]) if replies else None

    def tree(
        self,
        *,
        start: State | int = 0,
        depth: int | None = None,
        backward: bool = False,
        width: int = 80,
        labels: bool = True,
        **budget: Unpack[Budget],
    ) -> str:
        """The graph as a tree of text, as `placet print` shows it."""
        return self._raw.tree(self._number(start), depth, backward, width, labels, budget)

    def draw(
        self,
        *,
        highlight: Trace | Names | None = None,
        start: State | int | None = None,
        depth: int | None = None,
        backward: bool = False,
        labels: bool = True,
        direction: Direction | None = None,
        title: str | None = None,
        limit: int | None = None,
    ) -> Picture:
        """A picture of the states up to `depth` edges after `start`, or before if `backward`."""
        return Picture(
            lambda look: self._raw.draw(look, {}),
            highlight=None if highlight is None else self.net.trace(highlight)._steps,
            start=None if start is None else self._number(start),
            depth=depth,
            backward=backward,
            labels=labels,
            direction=direction,
            title=title,
            limit=limit,
        )

    def to_numpy(self) -> numpy.typing.NDArray[Any]:
        """The markings, with a row for each state and a column for each place.

        They are integers, but floats in a coverability graph, where ω is infinity.
        """
        import numpy

        columns = {name: column for column, name in enumerate(self.net.places)}
        dtype = numpy.float64 if self.kind == "coverability" else numpy.int64
        matrix = numpy.zeros((len(self), len(columns)), dtype=dtype)
        for number in range(len(self)):
            for place, tokens in self._raw.marking(number).items():
                matrix[number, columns[place]] = tokens
        return matrix

    def to_pandas(self, table: Literal["states", "edges"] = "states") -> pandas.DataFrame:
        """The tokens of each state by place, or else a row for each edge."""
        import pandas

        if chosen(table, {"states": True, "edges": False}):
            index = pandas.RangeIndex(len(self), name="state")
            return pandas.DataFrame(self.to_numpy(), index=index, columns=list(self.net.places))
        edges = pandas.DataFrame(list(self.edges()), columns=list(Edge._fields))
        if self.kind == "timed":
            return edges.astype({"delay": float, "probability": float})
        return edges.drop(columns=["delay", "probability"])

    def to_networkx(self) -> networkx.MultiDiGraph[int]:
        """States by number with `marking`, `values` and `expanded`, and edges with `transition`.

        In a timed graph the edges also have `delay` and `probability`.
        """
        import networkx

        graph: networkx.MultiDiGraph[int] = networkx.MultiDiGraph(complete=self.complete)
        for state in self:
            data = {"marking": state.marking, "values": state.values, "expanded": state.expanded}
            graph.add_node(state.number, **data)
        for one in self.edges():
            timing = (
                {} if one.delay is None else {"delay": one.delay, "probability": one.probability}
            )
            graph.add_edges_from(
                [(one.source, one.target, {"transition": one.transition, **timing})]
            )
        return graph


def _unpickle(saved: bytes) -> Graph:
    """Stored pickles name this function. A saved graph has its own version."""
    return Graph(_native.Graph.from_bytes(saved, {}))


def graph(
    net: Net, /, kind: GraphKind | None = None, *, threads: int = 1, **budget: Unpack[Budget]
) -> Graph:
    """Build and keep a state graph, which is partial if the budget ends first.

    By default it is the `reachability` graph, or the `coverability` graph if the net proves
    unbounded, or the `interpreted` graph if the net has variables. Only the `timed` graph heeds
    times. The last two stop at ten million states, unless states or memory are limited.
    """
    if kind is None and "guards" in net.aspects:
        kind = "interpreted"
    if kind in ("timed", "interpreted"):
        budget = with_default_states(budget)
    return Graph(_native.Graph(net._raw, kind, natural(threads, "threads", 1), budget), net)


def states(net: Net, /, **budget: Unpack[Budget]) -> Iterator[State]:
    """Iterate over the reachable states, the nearest first.

    They are found as they are needed, so this also works on a huge or an infinite state space.
    Those found so far stay in memory, with their edges. If the budget ends before the states do,
    this raises `StoppedError`. Times are left out.

    >>> import placet
    >>> endless = placet.parse("make: on -> on, stock; <on>")
    >>> state = next(s for s in endless.states() if s.marking.get("stock") == 3)
    >>> state.trace(), state.enabled
    (<Trace: make make make>, ['make'])
    """
    # This finds a fault in the arguments now, and not at the first state.
    _native.validate_budget(budget)
    if "time" in net.aspects:
        warn('these are the states of `net.without("time")`; see also `net.graph("timed")`')
    return _in_rounds(net, budget)


def _in_rounds(net: Net, budget: Budget) -> Iterator[State]:
    """The order of states is fixed, so each round builds a larger graph that begins as the last."""
    kind: GraphKind = "interpreted" if "guards" in net.aspects else "reachability"
    most, seconds = budget.get("state_limit"), budget.get("time_limit")
    if isinstance(seconds, timedelta):
        seconds = seconds.total_seconds()
    size, done = 256, 0
    while True:
        began, is_last = time.monotonic(), most is not None and most <= size
        limits: Budget = {**budget, "state_limit": most if is_last else size, "time_limit": seconds}
        part = Graph(_native.Graph(net._raw, kind, 1, limits), net)
        if seconds is not None:
            seconds = max(0, seconds - (time.monotonic() - began))
        found = len(part)
        while done < found and part._raw.is_expanded(done):
            yield State(part, done)
            done += 1
        if (stop := part._raw.stop()) is None:
            return
        if is_last or stop[0] != "state_limit":
            raise stopped(*stop)
        size *= 4
