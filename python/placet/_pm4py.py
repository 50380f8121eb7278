"""To and from the objects of pm4py, which is imported only to make some."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import InvalidError, UnsupportedError
from ._results import warn
from ._values import Names, listed, natural

if TYPE_CHECKING:
    from ._net import Net

# The keys under which pm4py keeps what its classes have no field for.
_PLACE_LABEL, _ARC_TYPE = "place_name_tag", "arctype"
_GUARD, _DISTRIBUTION = "guard", "stochastic_distribution"
# pm4py fires by an arc's class, and writes PNML by its property.
_ARC_CLASSES = {"InhibitorArc": "inhibitor", "ResetArc": "reset"}


def from_pm4py(
    net: Any,
    initial: Mapping[Any, int] | None = None,
    final: Mapping[Any, int] | Iterable[Mapping[Any, int]] | None = None,
    *,
    ignore: Names = (),
) -> Net:
    """A pm4py `PetriNet` with its initial marking, and its final marking or a list of them.

    Places and transitions keep their names, and are sorted by them. A name that repeats gets a
    number. A transition without a label is silent. Inhibitor arcs test for zero, as in pm4py.

    A net with guards is refused unless `ignore` has `"guards"`. Stochastic distributions, which
    pm4py's firing rule does not heed either, are left out with a warning unless it has `"rates"`.

    >>> import placet
    >>> triple = placet.parse("pay: i -> o; <i>; final <o>").to_pm4py()
    >>> placet.from_pm4py(*triple).soundness().verdict
    True
    """
    from ._net import Net

    if not all(hasattr(net, part) for part in ("places", "transitions", "arcs", "properties")):
        raise TypeError(f"expected a pm4py PetriNet, not {type(net).__name__}")
    ignored = listed(ignore)
    if unknown := set(ignored) - {"guards", "rates"}:
        raise InvalidError(f"only guards and rates can be ignored, not {unknown.pop()!r}")
    builder = _native.Builder(str(net.name))
    places, add_arc, has_rates = _named(net.places), builder.arc, False
    tokens = dict(_marked(initial or {}, places))
    for place, name in places.items():
        label = place.properties.get(_PLACE_LABEL)
        builder.place(name, tokens.get(name, 0), None if label is None else str(label), None)
    for transition, name in _named(net.transitions).items():
        label, properties = transition.label, transition.properties
        if properties:
            if properties.get(_GUARD, "true") != "true" and "guards" not in ignored:
                raise UnsupportedError(f'`{name}` has a guard; ignore="guards" leaves those out')
            has_rates |= _DISTRIBUTION in properties
        builder.transition(name, None if label is None else str(label), label is None, [])
        try:
            for arc in transition.in_arcs:
                kind, weight = _kind(arc), _weight(arc)
                if kind == "inhibitor" and weight != 1:
                    warn(f"an inhibitor arc of `{name}` tests for zero, whatever its weight")
                    weight = 1
                add_arc(kind, places[arc.source], name, weight)
            for arc in transition.out_arcs:
                if _kind(arc) != "input":
                    raise UnsupportedError(f"`{name}` has an outgoing {_kind(arc)} arc")
                add_arc("output", places[arc.target], name, _weight(arc))
        except KeyError as stranger:
            raise InvalidError(
                f"`{name}` has an arc to {stranger}, a place of another net"
            ) from None
    for marking in [final] if isinstance(final, Mapping) else final or ():
        # pm4py gives an empty marking where it knows of none.
        if marked := _marked(marking, places):
            builder.final_marking(marked)
    if has_rates and "rates" not in ignored:
        warn("the net's stochastic distributions are left out; placet.read keeps those of a file")
    return Net._of(builder.build())


def _named(nodes: Iterable[Any]) -> dict[Any, str]:
    """pm4py tells nodes apart by identity, and keeps them in sets."""
    names = {node: str(node.name) for node in nodes}
    names = {node: names[node] for node in sorted(names, key=names.__getitem__)}
    taken = set(names.values())
    if len(taken) < len(names):
        previous, number = None, 0
        for node, name in names.items():
            if name != previous:
                previous, number = name, 1
                continue
            while names[node] in taken:
                number += 1
                names[node] = f"{name}_{number}"
            taken.add(names[node])
    return names


def _marked(marking: Mapping[Any, int], places: dict[Any, str]) -> list[tuple[str, int]]:
    if not isinstance(marking, Mapping):
        raise TypeError(f"expected a pm4py Marking, not {type(marking).__name__}")
    for place in marking:
        if place not in places:
            raise InvalidError(f"the marking has {place!r}, which is not a place of this net")
    return [(places[place], natural(count, "tokens")) for place, count in marking.items() if count]


def _kind(arc: Any) -> str:
    kind = type(arc).__name__
    if kind != "Arc":
        for name in map(attrgetter("__name__"), type(arc).__mro__):
            if name in _ARC_CLASSES:
                return _ARC_CLASSES[name]
    kind = arc.properties.get(_ARC_TYPE, "normal")
    if kind not in ("normal", "inhibitor", "reset"):
        raise UnsupportedError(f"the arc {arc} is of the unknown type {kind!r}")
    return "input" if kind == "normal" else kind


def _weight(arc: Any) -> int:
    weight = arc.weight
    if weight == 1:
        return 1
    if isinstance(weight, float) and weight.is_integer():
        weight = int(weight)
    return natural(weight, f"the weight of {arc}")


def to_pm4py(net: Net, /, *, final: int | None = None) -> tuple[Any, Any, Any]:
    """The net, its initial marking and its final marking, as pm4py's functions take them.

    Of several final markings, `final` picks one by its position. A read arc becomes a loop. What
    pm4py would get wrong raises `UnsupportedError`: capacities, inhibitor arcs with a weight, and
    rates and `aspects`, which `without` can drop.

    >>> import placet
    >>> net, initial, final = placet.parse("pay: i -> o; <i>; final <o>").to_pm4py()
    >>> [t.label for t in net.transitions], initial, final
    (['pay'], ['i:1'], ['o:1'])
    """
    objects = importlib.import_module("pm4py.objects.petri_net.obj")
    utilities = importlib.import_module("pm4py.objects.petri_net.utils.petri_utils")
    finals = net.final_markings
    if unheeded := net.aspects + ("rates",) * net._raw.is_stochastic():
        raise UnsupportedError(f"pm4py cannot heed {', '.join(unheeded)}; see `Net.without`")
    if final is None and len(finals) > 1:
        raise UnsupportedError("pm4py takes one final marking; pick one with `final=`")
    kinds = {arc.kind for arc in net.arcs}
    prefix = "Reset" * ("reset" in kinds) + "Inhibitor" * ("inhibitor" in kinds)
    made = getattr(objects, f"{prefix or 'Petri'}Net")(net.name)
    places, transitions = {}, {}
    for name, place in net.places.items():
        if place.capacity is not None:
            raise UnsupportedError(f"pm4py has no capacities, and `{name}` has one")
        properties = {} if place.label is None else {_PLACE_LABEL: place.label}
        places[name] = objects.PetriNet.Place(name, properties=properties)
    for name, transition in net.transitions.items():
        label = name if transition.label is None else transition.label
        transitions[name] = objects.PetriNet.Transition(name, None if transition.silent else label)
    made.places.update(places.values())
    made.transitions.update(transitions.values())
    for (kind, place_name, name), weight in _without_read_arcs(net).items():
        if kind == "inhibitor" and weight != 1:
            raise UnsupportedError(f"pm4py only tests for zero, and `{name}` tests for {weight}")
        ends = [places[place_name], transitions[name]]
        special = kind if kind in ("inhibitor", "reset") else None
        utilities.add_arc_from_to(
            *(ends[::-1] if kind == "output" else ends), made, weight, special
        )

    def marking(tokens: dict[str, int]) -> Any:
        return objects.Marking({places[name]: count for name, count in tokens.items()})

    ending = finals[final or 0] if finals or final is not None else {}
    return made, marking(net.initial_marking), marking(ending)


def _without_read_arcs(net: Net) -> dict[tuple[str, str, str], int]:
    weights: dict[tuple[str, str, str], int] = {arc[:3]: arc.weight for arc in net.arcs}
    for kind, place, transition, needed in net.arcs:
        if kind == "read":
            del weights[kind, place, transition]
            taken, given = ("input", place, transition), ("output", place, transition)
            if (more := needed - weights.get(taken, 0)) > 0:
                weights[taken] = needed
                if ("reset", place, transition) not in weights:
                    weights[given] = weights.get(given, 0) + more
    return weights
