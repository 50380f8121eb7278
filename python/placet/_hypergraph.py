"""The graphs that a graph transformation system rewrites."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from . import _native
from ._values import listed

if TYPE_CHECKING:
    import networkx

Edges: TypeAlias = "Hypergraph | str | Iterable[tuple[str, Iterable[str]]]"


@dataclass(frozen=True, init=False, repr=False)
class Hypergraph:
    """Nodes, and labelled edges that are each attached to a list of nodes.

    It is made from text, or from pairs of a label and its nodes. Either can stand in its place.

    >>> import placet
    >>> graph = placet.Hypergraph([("Link", ["x", "y"]), ("Tail", ["y"])])
    >>> graph == placet.Hypergraph("Link(x,y) Tail(y)"), graph.nodes
    (True, ('x', 'y'))
    """

    nodes: tuple[str, ...]
    edges: tuple[tuple[str, tuple[str, ...]], ...]

    def __init__(self, edges: Edges = (), nodes: Iterable[str] = ()) -> None:
        """`nodes` need only list those that no edge is attached to."""
        names = listed(nodes)
        if isinstance(edges, str):
            _, parsed, edges = _native.parse_hypergraph(edges)
            names += parsed
        elif isinstance(edges, Hypergraph):
            names, edges = names + list(edges.nodes), edges.edges
        pairs = tuple((label, tuple(listed(ends))) for label, ends in edges)
        names += [node for _, ends in pairs for node in ends]
        object.__setattr__(self, "nodes", tuple(dict.fromkeys(names)))
        object.__setattr__(self, "edges", pairs)

    def __str__(self) -> str:
        return _native.hypergraph_text(plain(self))

    def __repr__(self) -> str:
        return f"Hypergraph({str(self)!r})"

    def to_networkx(self) -> networkx.MultiDiGraph[str | int]:
        """A bipartite graph of the nodes by name, and of the edges by position with their `label`.

        Each edge leads to the nodes that it is attached to, with their `position`.
        """
        import networkx

        graph: networkx.MultiDiGraph[str | int] = networkx.MultiDiGraph()
        graph.add_nodes_from(self.nodes, bipartite=0)
        for number, (label, ends) in enumerate(self.edges):
            graph.add_node(number, bipartite=1, label=label)
            for position, node in enumerate(ends):
                graph.add_edge(number, node, position=position)
        return graph


def plain(edges: Edges, name: str = "") -> _native._Plain:
    graph = Hypergraph(edges)
    return name, list(graph.nodes), [(label, list(ends)) for label, ends in graph.edges]


def wrapped(raw: _native._Plain) -> Hypergraph:
    _, nodes, edges = raw
    return Hypergraph(edges, nodes)
