"""Graph transformation systems."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._certificates import Validity, validity
from ._errors import InvalidError
from ._files import encoded
from ._hypergraph import Edges, Hypergraph, plain, wrapped
from ._net import Net
from ._pictures import Direction, Drawable, Picture
from ._results import Decision, unpacked, warn
from ._values import Budget, Path, integer, natural

if TYPE_CHECKING:
    from typing_extensions import Unpack

Method: TypeAlias = Literal["automatic", "deepen", "refine", "backward"]

_DEFAULT_SECONDS = 30


class Rule(NamedTuple):
    """Deletes the edges of `left` and adds those of `right`, whose further nodes are fresh."""

    name: str
    left: Hypergraph
    right: Hypergraph


class Rewriting(NamedTuple):
    """One application of a rule."""

    rule: str
    deletes: Hypergraph
    adds: Hypergraph


@dataclass(frozen=True, repr=False)
class Finding(Decision):
    """Whether a pattern occurs: the verdict is true if it is a part of some reachable graph."""

    name: str
    witness: tuple[Rewriting, ...] | None
    """A replayed sequence of steps from the initial graph to `graph`."""
    graph: Hypergraph | None
    found: Hypergraph | None
    """The edges of `graph` that match the pattern."""
    proof: Literal["petri-graph", "backward", "exhaustive"] | None = None
    """How the pattern was shown absent."""

    def __repr__(self) -> str:
        shown = {True: "occurs", False: "absent", None: self._summary()}[self.verdict]
        return f"<Finding {self.name!r}: {shown}>"


def _finding(name: str, data: dict[str, Any]) -> Finding:
    verdict = {"occurs": True, "absent": False}.get(data["patterns"][name])
    if not verdict:
        reason, proof = (data.get(key, {}).get(name) for key in ("reasons", "proofs"))
        return Finding(verdict, reason, name, None, None, None, proof)
    run = data["witnesses"][name]
    steps = tuple(
        Rewriting(step["rule"], Hypergraph(step["deletes"]), Hypergraph(step["adds"]))
        for step in run["steps"]
    )
    return Finding(True, None, name, steps, Hypergraph(run["graph"]), Hypergraph(run["found"]))


@dataclass(frozen=True)
class CertifiedFindings:
    """A finding for each pattern, and the proofs of the absent ones that are not `exhaustive`."""

    findings: dict[str, Finding]
    certificate: str | None = field(repr=False)
    """The text for `GraphSystem.verify` or `placet certify`, unless there is no such proof."""


class PetriGraph(Drawable):
    """A hypergraph whose edges are also the places of a net, from `GraphSystem.unfold`.

    Every reachable graph of the system maps onto a reachable marking of that net.
    """

    def __init__(self, raw: _native.PetriGraph, labels: list[str]) -> None:
        self._raw, self._labels = raw, labels

    def __repr__(self) -> str:
        return f"<PetriGraph: {self._raw.node_count()} nodes, {self.net!r}>"

    @cached_property
    def net(self) -> Net:
        """An ordinary net, with names such as `token_4`."""
        return Net._of(self._raw.net())

    @cached_property
    def hypergraph(self) -> Hypergraph:
        """Its edges are the places of `net`, in their order."""
        edges = [(label, [f"n{node}" for node in ends]) for label, ends in self._raw.edges()]
        return Hypergraph(edges, (f"n{node}" for node in range(self._raw.node_count())))

    def bound(self, *labels: str, **budget: Unpack[Budget]) -> int | None:
        """No reachable graph has more edges with these labels. `None` does not mean unbounded."""
        (bound,) = self._raw.bounds([list(labels)], budget)
        return None if bound is None else integer(bound)

    def bounds(self, **budget: Unpack[Budget]) -> dict[str, int | None]:
        """The `bound` of each label by itself."""
        bounds = self._raw.bounds([[label] for label in self._labels], budget)
        numbers = (None if bound is None else integer(bound) for bound in bounds)
        return dict(zip(self._labels, numbers, strict=True))

    def meetings(self, label: str, position: int | None = None) -> list[str]:
        """The other labels whose edges may share a node with one of `label`, at any `position`."""
        return self._raw.meetings(label, position)

    def to_gxl(self, **budget: Unpack[Budget]) -> str:
        """The Petri graph as a GXL document."""
        return self._raw.to_gxl(budget)

    def draw(
        self,
        *,
        transitions: bool = True,
        direction: Direction | None = None,
        title: str | None = None,
        limit: int | None = None,
    ) -> Picture:
        """A picture of the hypergraph, with the net's `transitions` or without."""
        return Picture(
            lambda look: self._raw.draw(transitions, look, {}),
            direction=direction,
            title=title,
            limit=limit,
        )


class GraphSystem:
    """An initial hypergraph, rules that rewrite it, and patterns that should never appear.

    It prints as the text that `parse` reads.

    >>> import placet
    >>> chain = placet.GraphSystem(
    ...     "Secret(a) Tail(a)", {"grow": ("Tail(x)", "Link(x,y) Public(y) Tail(y)")}
    ... )
    >>> chain.check("Secret(x) Public(x)")
    <Finding 'Secret(x) Public(x)': absent>
    >>> [step.rule for step in chain.check("Link(x,y) Link(y,z)").witness]
    ['grow', 'grow']
    >>> chain.unfold().bound("Tail")
    1
    """

    def __init__(
        self,
        initial: Edges,
        rules: Mapping[str, tuple[Edges, Edges]],
        patterns: Mapping[str, Edges] | None = None,
        *,
        name: str = "",
    ) -> None:
        sides = [(rule, plain(left), plain(right)) for rule, (left, right) in dict(rules).items()]
        self._raw = _native.System(name, [plain(initial)], sides, _named(patterns or {}))

    @classmethod
    def _of(cls, raw: _native.System) -> GraphSystem:
        system = object.__new__(cls)
        system._raw = raw
        return system

    @classmethod
    def read(cls, path: Path, /, **budget: Unpack[Budget]) -> GraphSystem:
        """Read rules as text, an object-based graph grammar, or GTXL."""
        return cls._of(_native.System.read_file(path, budget))

    @classmethod
    def parse(cls, text: str | bytes, /, **budget: Unpack[Budget]) -> GraphSystem:
        """As `read`, for the contents of a file."""
        return cls._of(_native.System.read_bytes(encoded(text), budget))

    @staticmethod
    def read_patterns(path: Path, /, **budget: Unpack[Budget]) -> dict[str, Hypergraph]:
        """Read a file of error patterns, for `check_all`."""
        return _by_name(_native.read_patterns(path, budget))

    def __reduce__(self) -> tuple[Any, ...]:
        return GraphSystem.parse, (str(self),)

    def __str__(self) -> str:
        return self._raw.text()

    def __repr__(self) -> str:
        name = f" {self._raw.name()!r}" if self._raw.name() else ""
        return f"<GraphSystem{name}: {len(self.rules)} rules, {len(self.patterns)} patterns>"

    @property
    def initial_graphs(self) -> list[Hypergraph]:
        """One graph or more, each of which is analysed by itself."""
        return [wrapped(graph) for graph in self._raw.initial_graphs()]

    @property
    def rules(self) -> list[Rule]:
        """The rules, in order."""
        return [Rule(name, wrapped(old), wrapped(new)) for name, old, new in self._raw.rules()]

    @property
    def patterns(self) -> dict[str, Hypergraph]:
        """The error patterns that came with the system."""
        return _by_name(self._raw.patterns())

    def _start(self, initial: int | None) -> int:
        count = len(self._raw.initial_graphs())
        if initial is None and count > 1:
            raise InvalidError(f"the system has {count} initial graphs; pick one with `initial=`")
        return natural(initial or 0, "initial", most=count - 1)

    def check(
        self,
        pattern: Edges,
        /,
        *,
        method: Method = "automatic",
        depth: int | None = None,
        initial: int | None = None,
        search_effort: int | None = None,
        **budget: Unpack[Budget],
    ) -> Finding:
        """As `check_all` for one pattern, which may also be the name of one of the system's."""
        if not isinstance(pattern, str):
            pattern = Hypergraph(pattern)
        name = str(pattern)
        patterns = {name: self.patterns.get(name, pattern)}
        return self._decide(patterns, method, depth, initial, search_effort, budget)[0][name]

    def check_all(
        self,
        patterns: Mapping[str, Edges] | None = None,
        /,
        *,
        method: Method = "automatic",
        depth: int | None = None,
        initial: int | None = None,
        search_effort: int | None = None,
        **budget: Unpack[Budget],
    ) -> dict[str, Finding]:
        """Decide whether each pattern, by default each of the system's, can ever occur.

        The `method` is to `deepen` the Petri graph, to `refine` it, to search `backward`, or all in
        turns. None need end, so the time limit is 30 seconds by default. A `depth` uses that Petri
        graph alone. `initial` is the position of one of several initial graphs, and `search_effort`
        limits the edges that a search for a witness makes.
        """
        return self._decide(patterns, method, depth, initial, search_effort, budget)[0]

    def certify(
        self,
        patterns: Mapping[str, Edges] | None = None,
        /,
        *,
        method: Method = "automatic",
        depth: int | None = None,
        initial: int | None = None,
        search_effort: int | None = None,
        **budget: Unpack[Budget],
    ) -> CertifiedFindings:
        """As `check_all`, with a certificate. Writing that gets the whole budget again.

        >>> import placet
        >>> chain = placet.GraphSystem("Tail(a)", {"grow": ("Tail(x)", "Link(x,y) Tail(y)")})
        >>> proved = chain.certify({"loop": "Link(x,x)"})
        >>> proved.findings["loop"], chain.verify(proved.certificate).claims[0].question
        (<Finding 'loop': absent>, 'Link(x,x)')
        """
        findings, raw = self._decide(patterns, method, depth, initial, search_effort, budget)
        return CertifiedFindings(findings, raw.certificate(budget))

    def verify(self, certificate: str, /, **budget: Unpack[Budget]) -> Validity:
        """Check the text of a certificate. Its `claims` say which patterns it shows absent."""
        return validity(lambda: self._raw.certify(certificate, budget))

    def _decide(
        self,
        patterns: Mapping[str, Edges] | None,
        method: Method,
        depth: int | None,
        initial: int | None,
        effort: int | None,
        budget: Budget,
    ) -> tuple[dict[str, Finding], _native.Findings]:
        asked = _named(self.patterns if patterns is None else patterns)
        known = set(self._raw.labels())
        for name, _, edges in asked:
            for label in dict.fromkeys(label for label, _ in edges if label not in known):
                warn(f"the pattern `{name}` has the label `{label}`, which the system lacks", 2)
        if depth is not None and method != "automatic":
            raise InvalidError("a `depth` leaves no `method` to choose")
        if depth is None and budget.get("time_limit") is None:
            budget = {**budget, "time_limit": _DEFAULT_SECONDS}
        effort = None if effort is None else natural(effort, "search_effort", 1)
        report, raw = self._raw.check(self._start(initial), asked, method, depth, effort, budget)
        data, _ = unpacked(report)
        return {name: _finding(name, data) for name, _, _ in asked}, raw

    def unfold(
        self, depth: int = 0, *, initial: int | None = None, **budget: Unpack[Budget]
    ) -> PetriGraph:
        """The Petri graph in which the first `depth` steps are exact. Its size grows steeply."""
        raw = self._raw.unfold(self._start(initial), natural(depth, "depth"), budget)
        return PetriGraph(raw, self._raw.labels())


def _named(patterns: Mapping[str, Edges]) -> list[_native._Plain]:
    if not isinstance(patterns, Mapping):
        raise TypeError(f"expected patterns by their names, not {type(patterns).__name__}")
    return [plain(edges, name) for name, edges in patterns.items()]


def _by_name(patterns: list[_native._Plain]) -> dict[str, Hypergraph]:
    named = {raw[0]: wrapped(raw) for raw in patterns}
    if len(named) < len(patterns):
        raise InvalidError("two patterns have the same name")
    return named
