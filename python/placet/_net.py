"""The net. Its analyses are written in the modules of their topics."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from . import (
    _checking,
    _diagnosis,
    _files,
    _graph,
    _machines,
    _native,
    _prefix,
    _simulation,
    _structure,
    _timed,
    _to_pm4py,
    _trace,
    _workflow,
)
from ._errors import UnsupportedError
from ._pictures import Direction, Drawable, Picture
from ._results import unpacked
from ._values import Budget, Names, Tokens, counted, fraction, listed

if TYPE_CHECKING:
    from typing_extensions import Unpack

ArcKind: TypeAlias = Literal["input", "output", "read", "inhibitor", "reset"]
Fairness: TypeAlias = Literal["none", "weak", "strong"]


class Place(NamedTuple):
    """A place of a net."""

    name: str
    """No other place has it. In PNML it is the `id`."""
    label: str | None
    """The text that people see. In PNML it is the `<name>`."""
    tokens: int
    capacity: int | None
    sort: str | None
    """Its colours, in a folded net."""


class Transition(NamedTuple):
    """A transition of a net. Guards, actions and delays are text, as in a `.pn` file."""

    name: str
    label: str | None
    silent: bool
    guard: str | None
    action: str | None
    delay: str | None
    priority: int
    fairness: Fairness
    enabling_time: Fraction
    firing_time: Fraction
    frequency: Fraction


class Arc(NamedTuple):
    """An arc between a place and a transition. Only an `output` arc leads to the place."""

    kind: ArcKind
    place: str
    transition: str
    weight: int


class _Recipe(NamedTuple):
    """A file's contents, how they were read, and the calls that were then made on the net."""

    source: bytes
    reading: dict[str, Any]
    calls: tuple[tuple[str, dict[str, Any]], ...]


class Net(Drawable):
    """A Petri net with its initial marking, from `read`, `parse`, `from_pm4py` or a `Builder`.

    It never changes, so threads can share it. It can be pickled, and draws itself in Jupyter.
    Markings are dictionaries of the marked places.

    >>> import placet
    >>> net = placet.parse("start: idle -> busy; end: busy -> idle; <idle(2)>")
    >>> net
    <Net: 2 places, 2 transitions>
    >>> net.initial_marking, net.enabled(), net.fire("start")
    ({'idle': 2}, ['start'], {'idle': 1, 'busy': 1})
    """

    _raw: _native.Net
    # Colours are in no stored form of a net, so a coloured one is pickled as its file.
    _recipe: _Recipe | None = None

    def __init__(self) -> None:
        raise TypeError("a Net comes from placet.read, parse, from_pm4py or Builder")

    @classmethod
    def _of(cls, raw: _native.Net) -> Net:
        net = object.__new__(cls)
        net._raw = raw
        return net

    def _derived(self, raw: _native.Net, method: str, **arguments: Any) -> Net:
        net = self._of(raw)
        if self._recipe and raw.has_colours():
            net._recipe = self._recipe._replace(calls=(*self._recipe.calls, (method, arguments)))
        return net

    def _unfolded(self, raw: _native.Net) -> Net:
        return self._derived(raw, "unfold_colours")

    def __reduce__(self) -> tuple[Any, ...]:
        if self._recipe:
            return _unpickle, (_PICKLE_VERSION, *self._recipe)
        if "colours" in self.aspects:
            raise UnsupportedError("a folded net that was read from a pipe cannot be pickled")
        return _unpickle, (_PICKLE_VERSION, _native.net_to_bytes(self._raw, {}), None, ())

    def __eq__(self, other: object) -> bool:
        """Nets are equal if they have the same parts in the same order."""
        if not isinstance(other, Net):
            return NotImplemented
        return self is other or self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self.name, self._raw.size()))

    def __repr__(self) -> str:
        places, transitions = self._raw.size()
        name = f" {self.name!r}" if self.name else ""
        extras = f", with {' and '.join(self.aspects)}" if self.aspects else ""
        return f"<Net{name}: {places} places, {transitions} transitions{extras}>"

    @property
    def name(self) -> str:
        """The net's name, which may be empty."""
        return self._raw.name()

    @cached_property
    def places(self) -> Mapping[str, Place]:
        """The places by name, in order."""
        return MappingProxyType({place[0]: Place(*place) for place in self._raw.places()})

    @cached_property
    def transitions(self) -> Mapping[str, Transition]:
        """The transitions by name, in order."""
        rows = ((*row[:-1], *map(fraction, row[-1])) for row in self._raw.transitions())
        return MappingProxyType({one.name: one for one in map(Transition._make, rows)})

    @cached_property
    def arcs(self) -> tuple[Arc, ...]:
        """All arcs, with parallel ones merged."""
        return tuple(map(Arc._make, self._raw.arcs()))

    @property
    def initial_marking(self) -> dict[str, int]:
        """The marking that runs start from."""
        return {name: place.tokens for name, place in self.places.items() if place.tokens}

    @property
    def final_markings(self) -> list[dict[str, int]]:
        """The markings in which a run counts as finished."""
        return self._raw.final_markings()

    @property
    def variables(self) -> dict[str, int | list[int]]:
        """The variables and arrays, with the values that they start with."""
        return self._raw.variables()

    @cached_property
    def aspects(self) -> tuple[str, ...]:
        """Which of `time`, `guards`, `priorities` and `colours` the net has."""
        return tuple(self._raw.aspects())

    @cached_property
    def ignored(self) -> tuple[str, ...]:
        """The aspects that the model had, and that were left out of this net."""
        return tuple(self._raw.dropped())

    @cached_property
    def _uncounted(self) -> tuple[str, ...]:
        """What a count of states leaves out."""
        return tuple(self._raw.without(["time"]).dropped())

    def info(self) -> dict[str, Any]:
        """The net's size and features, with the keys of `placet info --json`."""
        return unpacked(self._raw.info({}))[0]

    def enabled(self, marking: Tokens | None = None) -> list[str]:
        """The transitions that can fire in a marking, by default the initial one."""
        return self._from(marking).enabled_after([])

    def fire(self, transition: str, /, marking: Tokens | None = None) -> dict[str, int]:
        """The marking after firing a transition in a marking, by default the initial one.

        If it cannot fire there, this raises `NotEnabledError`.
        """
        return self._from(marking).after([transition])[0]

    def _from(self, marking: Tokens | None) -> _native.Net:
        if marking is None:
            return self._raw
        if self.variables:
            raise UnsupportedError("a marking is not the whole state of this net; use `trace`")
        return self._raw.with_initial_marking(counted(marking))

    def with_initial_marking(self, marking: Tokens) -> Net:
        """The same net, started from another marking. Places that are not listed are empty."""
        tokens = counted(marking)
        raw = self._raw.with_initial_marking(tokens)
        return self._derived(raw, "with_initial_marking", marking=dict(tokens))

    def with_fairness(self, *, weak: Names = (), strong: Names = ()) -> Net:
        """The same net with these transitions fair, which only LTL heeds.

        A weakly fair transition cannot stay enabled for ever without firing, and a strongly fair
        one cannot be enabled again and again. For all of them, pass `net.transitions`.
        """
        weak, strong = listed(weak), listed(strong)
        changes = [(name, "weak") for name in weak] + [(name, "strong") for name in strong]
        raw = self._raw.with_fairness(changes)
        return self._derived(raw, "with_fairness", weak=weak, strong=strong)

    def without(self, aspects: Names) -> Net:
        """The same net without some of its `aspects`, although that can change verdicts.

        >>> import placet
        >>> placet.parse("t: p -> (0, 5 ms, 1) q; <p>").without("time").check("EF q").verdict
        True
        """
        names = listed(aspects)
        return self._derived(self._raw.without(names), "without", aspects=names)

    def unfold_colours(
        self, *, merge: bool = False, all_colours: bool = False, **budget: Unpack[Budget]
    ) -> Net:
        """The plain net of a coloured one that was read with `folded=True`.

        `merge` keeps one place for colours that the net does not tell apart, and `all_colours`
        keeps those that can never occur.
        """
        raw = self._raw.unfold_colours(merge, not all_colours, budget)
        return self._derived(raw, "unfold_colours", merge=merge, all_colours=all_colours)

    def draw(
        self,
        *,
        highlight: _trace.Trace | Names | None = None,
        around: str | None = None,
        depth: int | None = None,
        direction: Direction | None = None,
        title: str | None = None,
        limit: int | None = None,
    ) -> Picture:
        """A picture of the net, with the steps of a run marked if `highlight` gives one.

        `depth` shows only what is within so many arcs of the place `around`, or of the tokens.
        """
        net = self
        if isinstance(highlight, _trace.Trace) and not self.initial_marking:
            # The witness of unsoundness has the token that this net was saved without.
            net = self.with_initial_marking(highlight.net.initial_marking)
        return Picture(
            lambda look: _native.draw_net(net._raw, look, {}),
            highlight=None if highlight is None else net.trace(highlight)._steps,
            around=around,
            depth=depth,
            direction=direction,
            title=title,
            limit=limit,
        )

    write = _files.write
    to_text = _files.to_text
    to_pm4py = _to_pm4py.to_pm4py
    to_numpy = _structure.to_numpy
    to_pandas = _structure.to_pandas
    to_networkx = _structure.to_networkx

    trace = _trace.trace
    count = _checking.count
    check = _checking.check
    check_all = _checking.check_all
    certify = _checking.certify
    states = _graph.states
    graph = _graph.graph
    unfold = _prefix.unfold
    merged_process = _prefix.merged_process

    soundness = _workflow.soundness
    replay = _workflow.replay
    replay_log = _workflow.replay_log
    diagnose = _diagnosis.diagnose
    diagnosability = _diagnosis.diagnosability
    monitor = _diagnosis.monitor

    place_invariants = _structure.place_invariants
    transition_invariants = _structure.transition_invariants
    siphons = _structure.siphons
    traps = _structure.traps
    largest_siphon = _structure.largest_siphon
    largest_trap = _structure.largest_trap
    coverability_set = _structure.coverability_set
    cover = _machines.cover

    performance = _timed.performance
    markov = _timed.markov
    simulate = _simulation.simulate
    record = _simulation.record
    simulation = _simulation.simulation


_PICKLE_VERSION = 1


def _unpickle(version: int, *parts: Any) -> Net:
    """Stored pickles name this function, so it stays here."""
    if version != _PICKLE_VERSION:
        raise UnsupportedError(
            f"the net was pickled in version {version} of the format, "
            f"and this placet reads version {_PICKLE_VERSION}"
        )
    source, reading, calls = parts
    if reading is None:
        return Net._of(_native.net_from_bytes(source, {}))
    net = Net._of(_native.Reader(**reading).read_bytes(source, {}))
    net._recipe = _Recipe(source, reading, ())
    for method, arguments in calls:
        net = getattr(net, method)(**arguments)
    return net
