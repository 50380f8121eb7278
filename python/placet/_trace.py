"""Runs of a net."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._errors import InvalidError
from ._pictures import Direction, Drawable, Picture
from ._values import natural

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Self

    from ._net import Net


class Change(NamedTuple):
    """A place or a variable to which a step gives another value."""

    name: str
    is_place: bool
    before: int
    after: int


class Trace(Drawable, tuple[str, ...]):
    """A run from the initial marking: a tuple of the names of the transitions that fire.

    It equals a list or a tuple of those names. Being a tuple, it is false if it has no step, so
    ask `answer.witness is None` to learn whether there is a witness.

    >>> import placet
    >>> net = placet.parse("start: idle -> busy; end: busy -> idle; <idle(2)>")
    >>> run = net.check("AG busy <= 1").witness
    >>> list(run), run.marking, run.enabled
    (['start', 'start'], {'busy': 2}, ['end'])
    >>> print(run.table())
    from idle(2)
    step  transition  changes
    1     start       -idle, +busy
    2     start       -idle, +busy
    """

    net: Net
    """The net that runs. For a folded coloured net, it is as much of the unfolding as is needed."""
    loop_start: int | None
    """Where the part begins that repeats for ever. At the trace's length, a dead marking does."""

    def __new__(cls, net: Net, steps: Iterable[str], loop_start: int | None = None) -> Self:
        trace = super().__new__(cls, steps)
        trace.net, trace.loop_start = net, loop_start
        return trace

    def __reduce__(self) -> tuple[Any, ...]:
        return Trace, (self.net, tuple(self), self.loop_start)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Trace) and self.loop_start != other.loop_start:
            return False
        return tuple(self) == tuple(other) if isinstance(other, list | tuple) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __str__(self) -> str:
        """The steps as `a b`, or as `a (b c)*` if the end repeats. `Net.trace` reads that back."""
        return self.net._raw.trace_text(self._steps)

    def __repr__(self) -> str:
        if len(self) > 40:
            return f"<Trace of {len(self)} steps: {' '.join(self[:20])} ...>"
        return f"<Trace: {self}>"

    @property
    def _steps(self) -> tuple[list[str], int | None]:
        return list(self), self.loop_start

    @property
    def labels(self) -> list[str]:
        """What an observer sees: the label, or else the name, of each step that is not silent."""
        steps = (self.net.transitions[name] for name in self)
        return [
            step.name if step.label is None else step.label for step in steps if not step.silent
        ]

    @property
    def marking(self) -> dict[str, int]:
        """The marked places after the last step."""
        return self.net._raw.after(list(self))[0]

    @property
    def values(self) -> dict[str, int | list[int]]:
        """The net's variables after the last step."""
        return self.net._raw.after(list(self))[1]

    @property
    def enabled(self) -> list[str]:
        """The transitions that can fire after the last step."""
        return self.net._raw.enabled_after(list(self))

    def changes(self) -> list[list[Change]]:
        """For each step, the places and variables that it changes."""
        _, rows = self.net._raw.step_table(self._steps, {})
        return [[Change(*change) for change in row] for row in rows]

    def markings(self) -> list[dict[str, int]]:
        """The initial marking, and the one after each step."""
        markings = [self.net.initial_marking]
        for row in self.changes():
            tokens = markings[-1] | {change.name: change.after for change in row if change.is_place}
            markings.append({place: count for place, count in tokens.items() if count})
        return markings

    def table(self) -> str:
        """The steps with what each changes, as `placet check --steps` prints them."""
        return self.net._raw.step_table(self._steps, {})[0].rstrip()

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each marking of the run, indexed by the step and its transition."""
        import pandas

        places = list(self.net.places)
        rows = [[marking.get(place, 0) for place in places] for marking in self.markings()]
        steps = list(enumerate([None, *self]))
        index = pandas.MultiIndex.from_tuples(steps, names=["step", "transition"])
        return pandas.DataFrame(rows, index=index, columns=places)

    def draw(
        self,
        *,
        direction: Direction | None = None,
        title: str | None = None,
        limit: int | None = None,
    ) -> Picture:
        """A picture of the markings along the run. `Net.draw` can mark it in the net instead."""
        return Picture(
            lambda look: _native.draw_trace(self.net._raw, self._steps, look, {}),
            direction=direction,
            title=title,
            limit=limit,
        )


def trace(net: Net, steps: str | Iterable[str], /, loop_start: int | None = None) -> Trace:
    """The run with these steps, given as names or as the text that a `Trace` prints as.

    A step that cannot fire raises `NotEnabledError`. Guards and priorities are heeded.

    >>> import placet
    >>> net = placet.parse("var n = 0; tick: p -> p when n < 2 do { n := n + 1 }; <p>")
    >>> run = net.trace("tick tick")
    >>> run.values, run.enabled
    ({'n': 2}, [])
    """
    if isinstance(steps, str):
        names, parsed = net._raw.parse_trace(steps)
    else:
        names, parsed = list(steps), steps.loop_start if isinstance(steps, Trace) else None
    if loop_start is not None:
        if parsed not in (None, loop_start):
            raise InvalidError("these steps already say where their loop starts")
        parsed = natural(loop_start, "loop_start", most=len(names))
    net._raw.after(names)
    return Trace(net, names, parsed)


def witnessed(net: Net, witness: _native._Witness | None) -> Trace | None:
    if witness is None:
        return None
    unfolded, steps = witness
    return Trace(net if unfolded is None else net._of(unfolded), *steps)


def reported(net: Net, data: dict[str, Any]) -> Trace | None:
    """The witness in a JSON object of a report."""
    return Trace(net, data["witness"], data.get("loop_start")) if "witness" in data else None
