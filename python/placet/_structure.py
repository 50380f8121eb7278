"""What follows from a net's arcs: invariants, siphons, traps, coverability and matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from . import _native
from ._errors import InvalidError, UnsupportedError
from ._values import Budget, Names, chosen, listed

if TYPE_CHECKING:
    import networkx
    import numpy
    import numpy.typing
    import pandas
    from typing_extensions import Unpack

    from ._net import ArcKind, Net


def place_invariants(
    net: Net, /, *, positive: bool = True, **budget: Unpack[Budget]
) -> list[dict[str, int]]:
    """Weights on places whose weighted sum of tokens never changes.

    These are the minimal ones with positive weights, of which there can be exponentially many.
    With `positive=False` they are a basis of all, whose weights may be negative.

    >>> import placet
    >>> placet.parse("split: a -> b(2); join: b(2) -> a").place_invariants()
    [{'a': 2, 'b': 1}]
    """
    return [dict(weights) for weights in _native.invariants(net._raw, True, positive, budget)]


def transition_invariants(
    net: Net, /, *, positive: bool = True, **budget: Unpack[Budget]
) -> list[dict[str, int]]:
    """Counts of firings that leave the marking as it was. `positive` is as for places.

    >>> import placet
    >>> placet.parse("split: a -> b(2); back: b -> a; drop: a ->").transition_invariants()
    [{'split': 1, 'back': 2, 'drop': 1}]
    """
    return [dict(weights) for weights in _native.invariants(net._raw, False, positive, budget)]


def siphons(net: Net, /, **budget: Unpack[Budget]) -> list[frozenset[str]]:
    """The minimal sets of places that stay empty once they are empty.

    >>> import placet
    >>> net = placet.parse("t: p -> q")
    >>> net.siphons(), net.traps()
    ([frozenset({'p'})], [frozenset({'q'})])
    """
    return [frozenset(places) for places in _native.minimal_sets(net._raw, False, budget)]


def traps(net: Net, /, **budget: Unpack[Budget]) -> list[frozenset[str]]:
    """The minimal sets of places that stay marked once they are marked."""
    return [frozenset(places) for places in _native.minimal_sets(net._raw, True, budget)]


def largest_siphon(net: Net, places: Names, /) -> frozenset[str]:
    """The largest siphon among `places`, which may be empty. This takes linear time."""
    return frozenset(_native.largest_set(net._raw, False, listed(places)))


def largest_trap(net: Net, places: Names, /) -> frozenset[str]:
    """The largest trap among `places`, which may be empty. This takes linear time."""
    return frozenset(_native.largest_set(net._raw, True, listed(places)))


def coverability_set(net: Net, /, **budget: Unpack[Budget]) -> list[dict[str, float]]:
    """The fewest markings that cover exactly what the reachable markings cover.

    Tokens are `int`, or `OMEGA` (which is `math.inf`) where there can be any number.

    >>> import placet
    >>> placet.parse("make: on -> on, stock; <on>").coverability_set()
    [{'on': 1, 'stock': inf}]
    """
    if unheeded := [aspect for aspect in net.aspects if aspect in ("time", "guards")]:
        raise UnsupportedError(f"this cannot heed {', '.join(unheeded)}; see `Net.without`")
    return _native.coverability_set(net._raw, budget)


def to_numpy(
    net: Net, /, kind: ArcKind | Literal["incidence"] = "incidence"
) -> numpy.typing.NDArray[numpy.int64]:
    """A matrix with a row for each place and a column for each transition, in the net's order.

    It holds what each firing adds to each place, or else the weights of the arcs of one `kind`.

    >>> import placet
    >>> placet.parse("t: p -> q(2); u: q -> p").to_numpy().tolist()
    [[-1, 1], [2, -1]]
    """
    import numpy

    kinds = {one: {one: 1} for one in ("input", "output", "read", "inhibitor", "reset")}
    signs = chosen(kind, {"incidence": {"input": -1, "output": 1}, **kinds})
    if kind == "incidence" and any(arc.kind == "reset" for arc in net.arcs):
        raise UnsupportedError("a net with reset arcs has no incidence matrix")
    rows = {name: row for row, name in enumerate(net.places)}
    columns = {name: column for column, name in enumerate(net.transitions)}
    matrix = numpy.zeros((len(rows), len(columns)), dtype=numpy.int64)
    for arc in net.arcs:
        matrix[rows[arc.place], columns[arc.transition]] += signs.get(arc.kind, 0) * arc.weight
    return matrix


def to_pandas(
    net: Net, /, table: Literal["places", "transitions", "arcs"] = "arcs"
) -> pandas.DataFrame:
    """The net's `places`, `transitions` or `arcs`, with a row for each."""
    import pandas

    from ._net import Arc, Place, Transition

    if chosen(table, {"places": False, "transitions": False, "arcs": True}):
        return pandas.DataFrame(list(net.arcs), columns=list(Arc._fields))
    nodes = net.places.values() if table == "places" else net.transitions.values()
    columns = Place._fields if table == "places" else Transition._fields
    return pandas.DataFrame(list(nodes), columns=list(columns)).set_index("name")


def to_networkx(net: Net, /, *, transition_prefix: str = "") -> networkx.MultiDiGraph[str]:
    """The net as a graph of its names, with `bipartite` 0 for places and 1 for transitions.

    Nodes have the fields of `Place` or `Transition`, and edges have `kind` and `weight`. If a place
    and a transition share a name, give a `transition_prefix`.

    >>> import placet
    >>> list(placet.parse("t: p -> q(2)").to_networkx().edges(data="weight"))
    [('p', 't', 1), ('t', 'q', 2)]
    """
    import networkx

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph(name=net.name)
    for name, place in net.places.items():
        graph.add_node(name, bipartite=0, **place._asdict())
    for name, transition in net.transitions.items():
        if transition_prefix + name in net.places:
            raise InvalidError(f"`{name}` is also a place; give another transition_prefix")
        graph.add_node(transition_prefix + name, bipartite=1, **transition._asdict())
    for arc in net.arcs:
        ends = [arc.place, transition_prefix + arc.transition]
        source, target = reversed(ends) if arc.kind == "output" else ends
        graph.add_edge(source, target, kind=arc.kind, weight=arc.weight)
    return graph
