"""Certificates of verdicts on nets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._errors import StoppedError
from ._results import Decision, Printed, unpacked
from ._values import Budget, Path, raw_net

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._net import Net


class Claim(NamedTuple):
    """A verdict that a certificate has proved."""

    question: str
    """The formula, or the pattern that does not occur. `name` is only a label."""
    verdict: bool
    value: int | None
    name: str
    explanation: str | None


@dataclass(frozen=True, repr=False)
class Validity(Decision, Printed):
    """Whether a certificate proves what it claims. If not, `reason` names what fails."""

    claims: tuple[Claim, ...] = ()
    """What a valid certificate of a net or of a graph system has proved."""


def _claim(data: dict[str, Any]) -> Claim:
    if "pattern" in data:
        return Claim(data["pattern"], False, None, data["name"], f"from graph {data['initial']}")
    value = int(data["value"]) if "value" in data else None
    verdict = data["verdict"] == "true"
    return Claim(data["question"], verdict, value, data["property"], data.get("explanation"))


def validity(check: Callable[[], _native._Shown]) -> Validity:
    try:
        data, text = unpacked(check())
    except StoppedError as stop:
        return Validity(None, stop.message, _text=f"unknown: {stop}")
    verdict = {"valid": True, "invalid": False}.get(data["verdict"])
    claims = tuple(map(_claim, data.get("claims", ()))) if verdict else ()
    return Validity(verdict, data.get("reason"), claims, _text=text)


@dataclass(frozen=True, repr=False)
class Certificate:
    """Claims about a net with their evidence, as text. Only `check` shows that they are true.

    It stays valid for another net if that breaks none of its obligations.

    >>> import placet
    >>> proof = placet.parse("t: p -> q; <p>").certify("AG q <= 1").certificate
    >>> proof.check().claims[0].question
    'AG (q <= 1)'
    >>> placet.Certificate(placet.parse("t: p -> q; <p(2)>"), proof.text).check().verdict
    False
    """

    net: Net
    text: str

    @classmethod
    def read(cls, path: Path, net: Net, **budget: Unpack[Budget]) -> Certificate:
        """Read what `save` or `placet check --certificate` wrote, as a certificate for `net`."""
        return cls(net, _native.read_certificate(path, raw_net(net), budget))

    def save(self, path: Path) -> None:
        """Write the certificate to a file, which `placet certify` checks too."""
        _native.write_file(path, self.text)

    def check(self, **budget: Unpack[Budget]) -> Validity:
        """Confirm every claim in exact arithmetic. A certificate without claims is invalid."""
        return validity(lambda: _native.certificate_claims(self.text, raw_net(self.net), budget))

    def to_smt(self, **budget: Unpack[Budget]) -> str:
        """The obligations in SMT-LIB. The claims hold if a solver answers `unsat` to each."""
        return _native.certificate_smt(self.text, raw_net(self.net), budget)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Certificate for {self.net!r}>"
