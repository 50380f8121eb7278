"""Pictures, and how things draw themselves in a notebook."""

from __future__ import annotations

import pathlib
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, TypeAlias

from . import _native
from ._errors import InvalidError, TooLargeError
from ._values import Path

Direction: TypeAlias = Literal["down", "right"]


class Plot:
    """A plot or an animation. It shows itself in Jupyter."""

    def __init__(self, svg: str) -> None:
        self.svg = svg
        """The SVG document."""

    def save(self, path: Path) -> None:
        """Write the SVG document to a file."""
        _save(path, {".svg": lambda: self.svg})

    def __repr__(self) -> str:
        return "<Plot>"

    def _repr_svg_(self) -> str:
        return self.svg


class Picture:
    """A picture of a net, a graph or a run. It shows itself in Jupyter.

    It is laid out when it is first used. One of over 500 nodes in SVG, or 20,000 in DOT, then
    raises `TooLargeError`, unless `draw` was given a higher `limit`.

    >>> import placet
    >>> picture = placet.parse("t: p -> q; <p>").draw(direction="right")
    >>> "<svg" in picture.svg, "digraph" in picture.dot
    (True, True)
    """

    def __init__(self, render: Callable[[dict[str, Any]], str], **look: object) -> None:
        self._render, self._look = render, look

    @cached_property
    def svg(self) -> str:
        """The picture as an SVG document. No other program is needed for that."""
        return self._render({**self._look, "dot": False})

    @cached_property
    def dot(self) -> str:
        """The picture in the DOT language, for Graphviz."""
        return self._render({**self._look, "dot": True})

    def save(self, path: Path) -> None:
        """Write the picture to a `.svg`, `.dot` or `.gv` file."""
        _save(path, {".svg": lambda: self.svg, ".dot": lambda: self.dot, ".gv": lambda: self.dot})

    def __repr__(self) -> str:
        return "<Picture>"

    def _repr_svg_(self) -> str:
        return self.svg


class Drawable:
    """Shows its picture in Jupyter, or its `repr` if that would be too large."""

    def draw(self) -> Picture:
        raise NotImplementedError

    def _repr_svg_(self) -> str | None:
        try:
            return self.draw().svg
        except TooLargeError:
            return None


def _save(path: Path, forms: dict[str, Callable[[], str]]) -> None:
    form = forms.get(pathlib.Path(path).suffix.lower())
    if form is None:
        raise InvalidError(f"this is saved as {' or '.join(forms)}, which {path} is not")
    _native.write_file(path, form())
