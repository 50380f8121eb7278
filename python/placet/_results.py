"""What results have in common."""

from __future__ import annotations

import json
import warnings
from dataclasses import dataclass, field
from typing import Any

from ._errors import ModelWarning, UnknownVerdictError


@dataclass(frozen=True, repr=False)
class Decision:
    """A result that is true, false or unknown.

    As a truth value it is its verdict, and an unknown one raises `UnknownVerdictError`:

    >>> import placet
    >>> answer = placet.parse("t: p -> (0, 5 ms, 1) q; <p>").check("EF q")
    >>> answer.verdict is None
    True
    >>> if not answer:
    ...     print("unreachable")
    Traceback (most recent call last):
    placet.UnknownVerdictError: the verdict is unknown, because ...
    """

    verdict: bool | None
    """`True`, `False`, or `None` if it is unknown."""
    reason: str | None
    """Why the verdict is unknown. Some results also say here why it is false."""

    def __bool__(self) -> bool:
        if self.verdict is None:
            raise UnknownVerdictError(f"the verdict is unknown, because {self.reason}")
        return self.verdict

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._summary()}>"

    def _summary(self) -> str:
        verdict = "unknown" if self.verdict is None else str(self.verdict)
        return f"{verdict}, because {self.reason}" if self.reason else verdict


@dataclass(frozen=True, repr=False, kw_only=True)
class Printed:
    """A result whose `str` is what the `placet` command prints, as is its form in a notebook."""

    _text: str = field(compare=False)

    def __str__(self) -> str:
        return self._text

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._text)


VERDICTS = {"true": True, "false": False, "unknown": None}


def unpacked(report: tuple[str, str, list[str]]) -> tuple[dict[str, Any], str]:
    """The JSON object and the text of a report. Its notes become warnings."""
    data, text, notes = report
    for note in notes:
        warn(note, depth=2)
    return json.loads(data), text


def warn(message: str, depth: int = 1) -> None:
    """`depth` is the number of placet's own calls between this one and the user's code."""
    warnings.warn(message, ModelWarning, stacklevel=depth + 2)
