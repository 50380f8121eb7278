"""Prefixes of unfoldings, and merged processes."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from . import _native
from ._checking import Checks
from ._pictures import Direction, Drawable, Picture
from ._values import Budget

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._net import Net

ReadArcs: TypeAlias = Literal["contextual", "plain", "replicated"]
Order: TypeAlias = Literal["mole", "erv", "size"]


class PrefixEvent(NamedTuple):
    """A firing, with the positions of its conditions."""

    transition: str
    consumes: list[int]
    reads: list[int]
    produces: list[int]
    cutoff: bool


class PrefixCondition(NamedTuple):
    """A token, with the position of the event that produces it unless it is an initial one."""

    place: str
    producer: int | None


class MergedCondition(NamedTuple):
    """The first, the second or a later token of a place."""

    place: str
    depth: int


class _Unfolding(Checks, Drawable):
    def __init__(self, raw: _native.Unfolding, net: Net) -> None:
        self._raw, self.net = raw, net

    def __repr__(self) -> str:
        events, conditions, cutoffs = self._raw.size()
        size = f"{events} events, {conditions} conditions, {cutoffs} cut-offs"
        return f"<{type(self).__name__}: {size}{f'; {self.reason}' if self.reason else ''}>"

    @property
    def complete(self) -> bool:
        """Whether it was finished. If not, it can only show that a marking is reachable."""
        return self.reason is None

    @property
    def reason(self) -> str | None:
        """Why it is not complete."""
        return self._raw.stop()

    @cached_property
    def events(self) -> tuple[PrefixEvent, ...]:
        """All events. In a prefix, causes come first."""
        return tuple(map(PrefixEvent._make, self._raw.events()))

    def _decide(self, asked: list[_native._Question], budget: Budget) -> list[_native._Answered]:
        return self._raw.check(asked, budget)

    def to_net(self) -> Net:
        """If it is complete, the same as a net, labelled with what its nodes stand for."""
        return self.net._of(self._raw.to_net())

    def to_dimacs(self, goal: str = "deadlock", **budget: Unpack[Budget]) -> str:
        """A SAT formula that is satisfiable exactly if a reachable marking satisfies `goal`."""
        return self._raw.to_dimacs(goal, budget)

    def draw(
        self,
        *,
        depth: int | None = None,
        direction: Direction | None = None,
        title: str | None = None,
        limit: int | None = None,
    ) -> Picture:
        """A picture, up to `depth` events in a row, or tokens of a place if it is merged."""
        return Picture(
            lambda look: self._raw.draw(look, {}),
            depth=depth,
            direction=direction,
            title=title,
            limit=limit,
        )


class Prefix(_Unfolding):
    """A part of a net's unfolding, from `Net.unfold`. A complete one holds every reachable marking.

    Its `check` decides deadlock, reachability and bounds with a SAT solver.
    """

    @cached_property
    def conditions(self) -> tuple[PrefixCondition, ...]:
        """All conditions. The initial ones come first."""
        return tuple(map(PrefixCondition._make, self._raw.conditions()))

    @property
    def history_count(self) -> int:
        """The ways in which the events can come about. Only read arcs give an event several."""
        return self._raw.history_count()


class MergedProcess(_Unfolding):
    """A prefix whose conditions of one place and depth are fused, from `Net.merged_process`."""

    @cached_property
    def conditions(self) -> tuple[MergedCondition, ...]:
        """All conditions. The initial ones come first."""
        return tuple(map(MergedCondition._make, self._raw.conditions()))


def unfold(
    net: Net,
    /,
    *,
    arcs: ReadArcs = "contextual",
    order: Order = "mole",
    loops_as_reads: bool = False,
    **budget: Unpack[Budget],
) -> Prefix:
    """The complete prefix of a 1-safe net's unfolding, or as much of it as the budget allows.

    `arcs` says what becomes of read arcs, and `order` decides the cut-offs.

    >>> import placet
    >>> net = placet.parse("for i = 1 to 20 { look[i]: ?flag, eye[i] ->; <eye[i]> }; <flag>")
    >>> prefix = net.unfold()  # of a million markings
    >>> len(prefix.events), prefix.check(placet.DEADLOCK).verdict
    (20, True)
    """
    return Prefix(_native.Unfolding(net._raw, "prefix", arcs, order, loops_as_reads, budget), net)


def merged_process(
    net: Net,
    /,
    *,
    direct: bool = False,
    arcs: ReadArcs = "contextual",
    order: Order = "mole",
    loops_as_reads: bool = False,
    **budget: Unpack[Budget],
) -> MergedProcess:
    """As `unfold`, for a net whose sequences of choices would each double the prefix.

    It is merged from the prefix while that is small. With `direct`, no prefix is built at all.

    >>> import placet
    >>> choices = "for i = 0 to 7 { l[i]: s[i] -> s[i+1], a[i]; r[i]: s[i] -> s[i+1], b[i] }"
    >>> net = placet.parse(choices + "; <s[0]>")
    >>> len(net.unfold().events), len(net.merged_process().events)
    (510, 16)
    """
    kind = "direct" if direct else "merged"
    raw = _native.Unfolding(net._raw, kind, arcs, order, loops_as_reads, budget)
    return MergedProcess(raw, net)
