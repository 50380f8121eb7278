"""From the objects of pm4py, which need not be imported for that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._errors import InvalidError, UnsupportedError
from ._net import Net
from ._results import warn
from ._values import Names, listed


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
    if not hasattr(net, "places") or not hasattr(net, "properties"):
        raise TypeError(f"expected a pm4py PetriNet, not {type(net).__name__}")
    ignored = listed(ignore)
    for aspect in ignored:
        if aspect not in ("guards", "rates"):
            raise InvalidError(f"only guards and rates can be ignored, not {aspect!r}")
    finals = [final] if isinstance(final, Mapping) else list(final or ())
    raw, guarded, weighted, has_rates = _native.from_pm4py(net, initial, finals)
    if guarded is not None and "guards" not in ignored:
        raise UnsupportedError(f'`{guarded}` has a guard; ignore="guards" leaves those out')
    if weighted is not None:
        warn(f"an inhibitor arc of `{weighted}` tests for zero, whatever its weight")
    if has_rates and "rates" not in ignored:
        warn("the net's stochastic distributions are left out; placet.read keeps those of a file")
    return Net._of(raw)
