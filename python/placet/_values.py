"""Python's values as the native module wants them, and back."""

from __future__ import annotations

import math
import numbers
import operator
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias, TypedDict, TypeVar

from . import _native
from ._errors import InvalidError
from ._native import CancelToken, Progress

OMEGA = math.inf
"""Stands for "any number of tokens" in a marking of an unbounded net."""

MAX_TOKENS = 2**63 - 1
"""The most tokens that a place can hold, and the heaviest arc."""

Path: TypeAlias = "str | os.PathLike[str]"
Names: TypeAlias = str | Iterable[str]
Tokens: TypeAlias = Mapping[str, int] | Names
"""Places with their tokens. A list counts each name as often as it has it."""
Number: TypeAlias = int | float | Fraction | Decimal | timedelta | str
"""A number, or a time in milliseconds. Text may have a unit, as in `"1.5 s"`."""

_T = TypeVar("_T")


class Budget(TypedDict, total=False):
    """The keyword arguments that every long call takes. Without them it has no limit.

    >>> import placet
    >>> endless = placet.parse("var n = 0; tick: p -> p do { n := n + 1 }; <p>")
    >>> endless.check("AG n >= 0", state_limit=1000, time_limit=0.1).verdict is None
    True
    """

    time_limit: float | timedelta | None
    """Seconds of wall-clock time."""
    memory_limit: int | None
    """Bytes in the tables that the call builds."""
    state_limit: int | None
    """States that the call stores, or an engine's nearest equivalent."""
    cancel: CancelToken | None
    """Ends the call from another thread."""
    progress: Callable[[Progress], object] | None
    """Is called about ten times a second. An exception in it ends the call, which raises it."""


def with_default_states(budget: Budget) -> Budget:
    """Nothing shows that a timed graph is endless, so it has the limit that the command gives."""
    if budget.get("state_limit") is None and budget.get("memory_limit") is None:
        return {**budget, "state_limit": 10_000_000}
    return budget


def raw_net(net: object) -> _native.Net:
    raw = getattr(net, "_raw", None)
    if not isinstance(raw, _native.Net):
        raise TypeError(f"expected a placet.Net, not {type(net).__name__}")
    return raw


def integer(text: str) -> int:
    # `int` refuses text with very many digits.
    return int(text) if len(text) < 640 else int(Decimal(text))


def fraction(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")
    return Fraction(integer(numerator), integer(denominator or "1"))


def natural(value: int, what: str, least: int = 0, most: int = MAX_TOKENS) -> int:
    value = operator.index(value)
    if not least <= value <= most:
        raise InvalidError(f"{what} must be from {least} to {most}")
    return value


def number_text(value: Number) -> str:
    """A float stands for the decimal that it prints as, so 0.1 is one tenth."""
    if isinstance(value, str):
        return value
    if isinstance(value, timedelta):
        return str(Fraction(value // timedelta(microseconds=1), 1000))
    if isinstance(value, numbers.Rational):
        return str(Fraction(int(value.numerator), int(value.denominator)))
    if not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    if not math.isfinite(value):
        raise InvalidError(f"expected a finite number, not {value}")
    return str(value)


def time_text(value: Number | None) -> str | None:
    return None if value is None else number_text(value)


def listed(names: str | Iterable[_T]) -> list[str | _T]:
    """A lone name is not taken for a list of its letters."""
    return [names] if isinstance(names, str) else list(names)


def counted(tokens: Tokens) -> list[tuple[str, int]]:
    counts = tokens if isinstance(tokens, Mapping) else Counter(listed(tokens))
    return [(name, natural(count, f"the number for {name!r}")) for name, count in counts.items()]


def chosen(name: str, choices: Mapping[str, _T]) -> _T:
    if name not in choices:
        raise InvalidError(f"expected one of {', '.join(choices)}, not {name!r}")
    return choices[name]
