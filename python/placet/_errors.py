"""What placet raises, and warns of."""

from __future__ import annotations

import os
import re


class Error(Exception):
    """The base of placet's exceptions. A file that cannot be opened raises `OSError` instead.

    Each attribute but `message` is `None` where it does not apply.
    """

    message: str
    """The explanation alone, without file and line."""
    file: str | None = None
    line: int | None = None
    """Counted from 1, as is `column`."""
    column: int | None = None
    excerpt: str | None = None
    """The text of that line."""
    place: str | None = None
    """The place that is at fault, such as the one that overflowed."""
    trace: tuple[str, ...] | None = None
    """The firings that lead from the initial marking to the fault."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        if self.line is None:
            text = f"{self.file}: {self.message}" if self.file else self.message
        elif self.file:
            text = f"{self.file}:{self.line}:{self.column}: {self.message}"
        else:
            text = f"line {self.line}, column {self.column}: {self.message}"
        if self.trace:
            skipped = "... " if len(self.trace) > 20 else ""
            text += f" (after {skipped}{' '.join(self.trace[-20:])})"
        return text


class ParseError(Error, ValueError):
    """A file or a formula is not written as its language demands."""


class InvalidError(Error, ValueError):
    """A model or an argument makes no sense, such as a name that the net does not have."""


class NotEnabledError(InvalidError):
    """A transition cannot fire. `trace` has the steps before it."""


class UnsupportedError(Error):
    """The model has something that this analysis or format cannot handle."""


class TooLargeError(Error):
    """The input or the result is past one of placet's fixed limits."""


class TokenOverflowError(Error, OverflowError):
    """A count of tokens or a weight has outgrown 64 bits."""


class StoppedError(Error):
    """The budget ended a call that has no partial result."""

    limit: str
    """The keyword that ended it: `time_limit`, `memory_limit`, `state_limit` or `cancel`."""


class UnknownVerdictError(Error):
    """An unknown verdict was used as a truth value."""


class InternalError(Error):
    """A fault in placet itself."""


class ModelWarning(UserWarning):
    """A part of a model was left out, or renamed."""


for _public in (Error, *Error.__subclasses__(), NotEnabledError, ModelWarning):
    _public.__module__ = "placet"

_CLASSES: dict[str, type[Error]] = {
    "syntax": ParseError,
    "invalid": InvalidError,
    "unsupported": UnsupportedError,
    "too large": TooLargeError,
    "overflow": TokenOverflowError,
    "not enabled": NotEnabledError,
    "internal": InternalError,
}


def stopped(limit: str, message: str) -> StoppedError:
    error = StoppedError(message)
    error.limit = limit
    return error


def exception(
    kind: str,
    message: str,
    file: str | None,
    location: tuple[int, int, str] | None,
    place: str | None,
    trace: list[str] | None,
) -> Exception:
    """The native module calls this with the parts of a Rust error."""
    if kind == "io":
        # With its number, OSError becomes FileNotFoundError or the like.
        if found := re.search(r"\(os error (\d+)\)", message):
            number = int(found[1])
            if os.name == "nt":
                return OSError(0, message, file, number)
            return OSError(number, message.replace(found[0], "").strip(), file)
        return OSError(f"{file}: {message}" if file else message)
    error = _CLASSES[kind](message) if kind in _CLASSES else stopped(kind, message)
    error.file, error.place = file, place
    error.line, error.column, error.excerpt = location or (None, None, None)
    error.trace = None if trace is None else tuple(trace)
    return error
