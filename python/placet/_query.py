"""Replies to queries on a graph."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._results import Printed
from ._state import State, edge
from ._trace import Trace
from ._values import fraction

if TYPE_CHECKING:
    from ._graph import Graph


@dataclass(frozen=True, repr=False)
class Reply(Printed):
    """The value of a query. It speaks of the graph, even if that is partial."""

    expression: str
    value: Any
    """A `bool`, `int`, `Fraction`, `OMEGA`, `State`, `Edge`, name, or `frozenset` of such."""
    bindings: dict[str, Any]
    """The elements for which a `forall` failed, an `exists` succeeded or an extreme was reached."""
    witness: Trace | None
    """A run to the first state among those."""

    def __bool__(self) -> bool:
        return bool(self.value)

    def __repr__(self) -> str:
        return f"<Reply: {self._text.splitlines()[0]}>"


def _value(graph: Graph, raw: Any) -> Any:
    match raw:
        case list():
            return frozenset(_value(graph, element) for element in raw)
        case {"fraction": text}:
            return fraction(text)
        case {"state": number}:
            return State(graph, number)
        case {"edge": parts}:
            return edge(parts)
    return raw


def replied(graph: Graph, raw: _native._Replied) -> Reply:
    expression, value, bindings, steps, text = raw
    bound = {name: _value(graph, element) for name, element in bindings}
    witness = None if steps is None else Trace(graph.net, *steps)
    return Reply(expression, _value(graph, value), bound, witness, _text=text)
