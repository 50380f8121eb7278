"""To the objects of pm4py."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from ._errors import UnsupportedError

if TYPE_CHECKING:
    from ._net import Net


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
        properties = {} if place.label is None else {"place_name_tag": place.label}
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
