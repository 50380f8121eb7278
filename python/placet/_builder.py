"""Building a net by names."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable

from . import _native
from ._errors import InvalidError
from ._net import ArcKind, Fairness, Net
from ._values import Names, Number, Tokens, counted, listed, natural, number_text, raw_net


class Builder:
    """Collects places and transitions, and then builds a `Net`.

    A mistake in a name or a number raises at once. One in a guard, an action or a delay is raised
    by `build`.

    >>> import placet
    >>> shop = placet.Builder("shop")
    >>> shop.places("queue", "served")
    >>> shop.place("outside", tokens=3)
    'outside'
    >>> enter = shop.transition("enter", "outside", "queue", inhibitors={"queue": 2})
    >>> serve = shop.transition("serve", ["queue"], {"served": 1})
    >>> shop.build().check(placet.bound("queue")).value
    2
    """

    def __init__(self, name: str = "") -> None:
        self._raw = _native.Builder(name)

    @classmethod
    def from_net(cls, net: Net, /) -> Builder:
        """A builder that starts with all of `net`, to add to it."""
        builder = cls()
        builder._raw = _native.Builder.of(raw_net(net))
        return builder

    def place(
        self, name: str, tokens: int = 0, *, capacity: int | None = None, label: str | None = None
    ) -> str:
        """Add a place, and give its name back. No firing may leave it above its `capacity`."""
        capacity = None if capacity is None else natural(capacity, "a capacity")
        self._raw.place(name, natural(tokens, "tokens"), label, capacity)
        return name

    def places(self, *names: str) -> None:
        """Add several empty places."""
        for name in names:
            self.place(name)

    def transition(
        self,
        name: str,
        inputs: Tokens = (),
        outputs: Tokens = (),
        *,
        reads: Tokens = (),
        inhibitors: Tokens = (),
        resets: Names = (),
        label: str | None = None,
        silent: bool = False,
        guard: str | None = None,
        action: str | None = None,
        priority: int | None = None,
        fairness: Fairness | None = None,
        enabling_time: Number | None = None,
        firing_time: Number | None = None,
        frequency: Number | None = None,
        rate: Number | None = None,
        servers: float | None = None,
        weight: Number | None = None,
        delay: str | None = None,
    ) -> str:
        """Add a transition with its arcs, and give its name back.

        Arcs are a place, a list of places, or a dictionary from places to weights. An inhibitor
        arc allows fewer tokens than its weight.

        Times are in milliseconds. A stochastic transition has an exponential `rate` for each of
        its `servers` (which can be `math.inf`), or is immediate with a `weight`, or has a `delay`
        such as `"uniform(1, 3)"`. A rate can be text too, as in `"2 * #queue per s"`.
        """
        by_kind: dict[str, Tokens] = {
            "input": inputs,
            "output": outputs,
            "read": reads,
            "inhibitor": inhibitors,
            "reset": dict.fromkeys(listed(resets), 1),
        }
        arcs = [(kind, *arc) for kind, tokens in by_kind.items() for arc in counted(tokens)]
        for _, place, _ in arcs:
            self._raw.require_place(place)
        if servers is not None and rate is None:
            raise InvalidError("`servers` needs a `rate`")
        clauses = {
            "rate": rate,
            "servers": "infinite" if servers == math.inf else servers,
            "delay": delay,
            "weight": weight,
        }
        waiting = [f"{key} {number_text(one)}" for key, one in clauses.items() if one is not None]
        notes = {
            "guard": guard,
            "action": action,
            "fairness": fairness,
            "enabling_time": enabling_time,
            "firing_time": firing_time,
            "frequency": frequency,
            "delay": " ".join(waiting) or None,
            "priority": None if priority is None else natural(priority, "priority", most=2**32 - 1),
        }
        given = [(key, number_text(one)) for key, one in notes.items() if one is not None]
        self._raw.transition(name, label, silent, given)
        for kind, place, count in arcs:
            self._raw.arc(kind, place, name, count)
        return name

    def arc(self, kind: ArcKind, place: str, transition: str, weight: int = 1) -> None:
        """Add one arc, given as the fields of an `Arc`. Parallel inputs or outputs add up."""
        self._raw.arc(kind, place, transition, natural(weight, "a weight"))

    def variable(self, name: str, initial: int | Iterable[int] = 0) -> str:
        """Declare an integer variable or an array, for the guards and actions added after it."""
        if isinstance(initial, Iterable):
            self._raw.array(name, list(initial))
        else:
            self._raw.variable(name, operator.index(initial))
        return name

    def priority_over(self, high: str, low: str) -> None:
        """Let `low` fire only while `high` cannot. A net has these or numbered priorities."""
        self._raw.priority_over(high, low)

    def final_marking(self, marking: Tokens) -> None:
        """Add a marking in which a run counts as finished."""
        self._raw.final_marking(counted(marking))

    def group(self, name: str, places: Names) -> None:
        """Name a set of places. In a formula, the name stands for the sum of their tokens."""
        self._raw.group(name, listed(places))

    def build(self) -> Net:
        """The net so far. The builder can go on, and build another."""
        return Net._of(self._raw.build())
