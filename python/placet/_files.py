"""Reading and writing nets."""

from __future__ import annotations

import pathlib
import re
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _native
from ._results import warn
from ._values import Budget, Names, Number, Path, listed, number_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._net import Net

Format: TypeAlias = Literal["pnml", "tina", "lola", "pep", "pn", "greatspn"]


def reading(
    format: Format | None,
    net: str | int | None,
    ignore: Names,
    folded: bool,
    placed: bool,
    constants: Mapping[str, Number],
) -> dict[str, Any]:
    """The arguments of a native reader. Pickles hold them too."""
    return {
        "format": format,
        "net": None if net is None else str(net),
        "ignore": listed(ignore),
        "folded": folded,
        "placed": placed,
        "constants": [(name, number_text(value)) for name, value in constants.items()],
    }


def _wrapped(raw: _native.Net, options: dict[str, Any], source: Callable[[], bytes | None]) -> Net:
    from ._net import Net, _Recipe

    net = Net._of(raw)
    if raw.has_colours() and (data := source()) is not None:
        net._recipe = _Recipe(data, options, ())
    if unasked := [aspect for aspect in net.ignored if aspect not in options["ignore"]]:
        warn(f"left out of the net: {', '.join(unasked + raw.skipped())}", depth=2)
    return net


def read(
    path: Path,
    /,
    *,
    format: Format | None = None,
    net: str | int | None = None,
    ignore: Names = (),
    folded: bool = False,
    placed: bool = False,
    define: Mapping[str, Number] | None = None,
    time_limit: float | timedelta | None = None,
    memory_limit: int | None = None,
    state_limit: int | None = None,
    cancel: _native.CancelToken | None = None,
    progress: Callable[[_native.Progress], object] | None = None,
    **constants: Number,
) -> Net:
    """Read a net from a file, which may be gzipped. Further keywords set the file's constants.

    The extension or else the content tells the `format`. `net` picks one of several nets, by id,
    name or position from 1. `ignore` leaves out aspects such as `time`. A coloured net is read as
    its unfolding, unless `folded`. `placed` keeps the file's drawing, for `draw` and `write`.
    `define` is for constants that are named like these keywords.

    >>> import pathlib, tempfile, placet
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pool.pn")
    ...     _ = path.write_text("for n = 2 { take: free -> used; <free(n)> }")
    ...     placet.read(path, n=9).initial_marking
    {'free': 9}
    """
    options = reading(format, net, ignore, folded, placed, {**(define or {}), **constants})
    budget = Budget(
        time_limit=time_limit,
        memory_limit=memory_limit,
        state_limit=state_limit,
        cancel=cancel,
        progress=progress,
    )
    file = pathlib.Path(path)
    raw = _native.Reader(**options).read_file(file, budget)
    return _wrapped(raw, options, lambda: file.read_bytes() if file.is_file() else None)


def parse(
    text: str | bytes,
    /,
    *,
    format: Format | None = None,
    net: str | int | None = None,
    ignore: Names = (),
    folded: bool = False,
    placed: bool = False,
    define: Mapping[str, Number] | None = None,
    time_limit: float | timedelta | None = None,
    memory_limit: int | None = None,
    state_limit: int | None = None,
    cancel: _native.CancelToken | None = None,
    progress: Callable[[_native.Progress], object] | None = None,
    **constants: Number,
) -> Net:
    """As `read`, for the contents of a file.

    >>> import placet
    >>> list(placet.parse("pay: owed, cash(3) -> paid; <owed, cash(5)>").places)
    ['owed', 'cash', 'paid']
    >>> placet.parse("pay: owed -> paid\\nship: paid -> (")
    Traceback (most recent call last):
    placet.ParseError: line 2, column ...
    """
    options = reading(format, net, ignore, folded, placed, {**(define or {}), **constants})
    budget = Budget(
        time_limit=time_limit,
        memory_limit=memory_limit,
        state_limit=state_limit,
        cancel=cancel,
        progress=progress,
    )
    data = encoded(text)
    return _wrapped(_native.Reader(**options).read_bytes(data, budget), options, lambda: data)


def encoded(text: str | bytes) -> bytes:
    """Text is decoded already, whatever its XML declaration says."""
    if isinstance(text, str):
        return re.sub(r"\A(\W*\?xml[^>]*)encoding\s*=\s*.[\w.-]*.", r"\1", text).encode()
    return text


def _warn_of(renamings: list[str]) -> None:
    if renamings:
        more = f" (and {len(renamings) - 1} more)" if len(renamings) > 1 else ""
        warn(renamings[0] + more, depth=2)


def write(
    net: Net,
    path: Path,
    /,
    *,
    format: Format | None = None,
    read_arcs_as_loops: bool = False,
    **budget: Unpack[Budget],
) -> None:
    """Write the net in the format of the file's extension, and gzipped if that ends in `.gz`.

    A net whose meaning the format cannot hold raises `UnsupportedError`. Names that it cannot hold
    are replaced, with a `ModelWarning`. If anything fails, an old file stays whole.
    """
    _warn_of(_native.write_net(net._raw, path, format, read_arcs_as_loops, budget))


def to_text(
    net: Net,
    /,
    format: Format = "pn",
    *,
    read_arcs_as_loops: bool = False,
    **budget: Unpack[Budget],
) -> str:
    """What `write` would put in a file.

    >>> import placet
    >>> print(placet.parse("t: p -> q(2); <p>").to_text("tina"))
    pl p (1)
    pl q
    tr t p -> q*2
    """
    text, renamings = _native.net_text(net._raw, format, read_arcs_as_loops, budget)
    _warn_of(renamings)
    return text
