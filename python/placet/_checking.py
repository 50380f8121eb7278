"""Counting states and deciding properties."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeAlias

from . import _native
from ._certificates import Certificate
from ._errors import InvalidError
from ._results import Decision
from ._trace import Trace, witnessed
from ._values import Budget, Names, Path, integer, listed, raw_net

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._net import Net

ENGINES = MappingProxyType(dict(_native.engines()))
"""The names that `engines=` takes, each with a line on how that engine works."""


@dataclass(frozen=True, repr=False)
class Property:
    """A question that can be put to any net. Plain text is a CTL or LTL formula.

    The others are `DEADLOCK`, `LIVE`, `QUASI_LIVE`, `ONE_SAFE`, `STABLE_PLACE` and `REVERSIBLE`,
    and what `ltl`, `bound` and `properties_in` give.
    """

    _kind: str
    name: str
    """What its answer is called."""
    _operands: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Property {self.name}>"


Question: TypeAlias = str | Property

DEADLOCK = Property("deadlock", "deadlock")
"""Can a marking that enables nothing be reached?"""
LIVE = Property("live", "live")
"""Can every transition fire again, from every reachable marking?"""
QUASI_LIVE = Property("quasi-live", "quasi-live")
"""Can every transition fire at least once?"""
ONE_SAFE = Property("one-safe", "one-safe")
"""Does no place ever hold more than one token?"""
STABLE_PLACE = Property("stable-place", "stable-place")
"""Is there a place whose tokens never change?"""
REVERSIBLE = Property("reversible", "reversible")
"""Can the initial marking be reached again, from every reachable marking?"""


def ltl(formula: str, /) -> Property:
    """Does every fair run satisfy the formula? Unlike plain text, this is never read as CTL.

    >>> import placet
    >>> net = placet.parse("wait: p -> p; go: p -> q; <p>")
    >>> net.check(placet.ltl("F q")).witness
    <Trace: (wait)*>
    >>> net.with_fairness(weak="go").check(placet.ltl("F q")).verdict
    True
    """
    return Property("ltl", formula, (formula,))


def bound(*places: str) -> Property:
    """What is the most tokens that these places hold together? That is the answer's `value`.

    >>> import placet
    >>> placet.parse("split: a -> b(2); <a(3)>").check(placet.bound("a", "b")).value
    6
    """
    if not places:
        raise InvalidError("a bound needs a place")
    return Property("bound", f"bound({','.join(places)})", places)


def properties_in(path: Path, /) -> Property:
    """Every property in an XML file of the Model Checking Contest, for `check_all` or `certify`."""
    return Property("file", os.fspath(path), (os.fspath(path),))


def automaton(formula: str, /, **budget: Unpack[Budget]) -> str:
    """The Büchi automaton of an LTL formula over any names, in the HOA format.

    >>> import placet
    >>> placet.automaton("G (request -> F answer)").splitlines()[0]
    'HOA: v1'
    """
    return _native.automaton(formula, budget)


@dataclass(frozen=True, repr=False)
class Answer(Decision):
    """What was found out about one property. `if answer:` raises if the verdict is unknown."""

    name: str
    """The formula's text, or the property's name."""
    witness: Trace | None
    """A replayed run that shows the verdict: an example if it is true, a counterexample if not."""
    value: int | None
    """The bound, if one was asked for and there is one."""
    technique: str | None
    """A few words on what decided it."""
    certified: bool = False
    """Whether `certify` has found evidence for the verdict, and checked it."""
    explanation: str | None = None
    """After `certify`: the invariants that show the verdict if they are few, or why none do."""

    def __repr__(self) -> str:
        shown = self._summary() if self.value is None else self.value
        return f"<Answer {self.name!r}: {shown}>"


@dataclass(frozen=True, repr=False)
class Count:
    """The size of a state space. Unless it is `complete`, each figure is only a lower bound."""

    states: int
    edges: int
    deadlocks: int
    max_in_place: int
    max_per_marking: int
    reason: str | None
    """Why the count is not complete: the budget ended, or the net is unbounded."""
    growing: tuple[str, ...]
    """In an unbounded net, places that gain tokens in each round of `witness`."""
    witness: Trace | None
    ignored: tuple[str, ...]
    """The aspects of the model that the count leaves out, such as `time`."""

    @property
    def complete(self) -> bool:
        """Whether the figures are exact."""
        return self.reason is None

    def __repr__(self) -> str:
        # Python refuses to print an `int` with thousands of digits.
        states, edges, dead = (
            figure if figure < 10**40 else f"{Decimal(figure):.6e}"
            for figure in (self.states, self.edges, self.deadlocks)
        )
        text = f"{states} states, {edges} edges, {dead} deadlocks"
        if self.reason:
            text = f"at least {text}; {self.reason}"
        if self.ignored:
            text += f"; ignoring {', '.join(self.ignored)}"
        return f"<Count: {text}>"


@dataclass(frozen=True)
class Certified:
    """An answer for each property, and a certificate for those that are `certified`."""

    answers: tuple[Answer, ...]
    certificate: Certificate


def _asked(question: Question) -> _native._Question:
    if isinstance(question, str):
        return "formula", question, [question]
    if not isinstance(question, Property):
        raise TypeError(f"expected a formula or a Property, not {type(question).__name__}")
    return question._kind, question.name, list(question._operands)


def _one_asked(question: Question) -> list[_native._Question]:
    asked = _asked(question)
    if asked[0] == "file":
        raise InvalidError("a file of properties needs `check_all`")
    return [asked]


def all_asked(questions: Question | Iterable[Question]) -> list[_native._Question]:
    return [_asked(one) for one in ([questions] if isinstance(questions, Question) else questions)]


def answered(
    net: Net, raw: _native._Answered, certified: bool = False, explanation: str | None = None
) -> Answer:
    name, verdict, witness, reason, value, technique = raw
    run, number = witnessed(net, witness), None if value is None else integer(value)
    return Answer(verdict, reason, name, run, number, technique, certified, explanation)


class Checks:
    """Something that decides the properties of a net."""

    net: Net

    def _decide(self, asked: list[_native._Question], budget: Budget) -> list[_native._Answered]:
        raise NotImplementedError

    def check(self, question: Question, /, **budget: Unpack[Budget]) -> Answer:
        """Decide a formula or a `Property`. What the budget leaves open is unknown."""
        return answered(self.net, self._decide(_one_asked(question), budget)[0])

    def check_all(
        self, questions: Question | Iterable[Question], /, **budget: Unpack[Budget]
    ) -> list[Answer]:
        """Decide several properties together, which shares the work and the budget among them."""
        return [answered(self.net, raw) for raw in self._decide(all_asked(questions), budget)]


def _checker(
    net: _native.Net, threads: int, engines: Names | None, witnesses: bool = True
) -> _native.Checker:
    return _native.Checker(net, threads, None if engines is None else listed(engines), witnesses)


def counted(net: Net, raw: _native._Counted) -> Count:
    figures, reason, pump = raw
    growing, run = (tuple(pump[0]), witnessed(net, pump[1])) if pump else ((), None)
    return Count(*figures, reason, growing, run, net._uncounted)


class Checker(Checks):
    """Answers a series of questions about one net, and remembers what it learns.

    `threads` lets engines run side by side, and `engines` limits them to some of `ENGINES`.
    Without `witnesses`, no extra time is spent on finding any.

    >>> import placet
    >>> checker = placet.Checker(placet.parse("t: p -> q; u: q -> p; <p(3)>"))
    >>> checker.count(keep=True).states
    4
    >>> [checker.check(f"EF q = {n}").verdict for n in range(2, 5)]
    [True, True, False]
    """

    def __init__(
        self, net: Net, *, threads: int = 1, engines: Names | None = None, witnesses: bool = True
    ) -> None:
        self.net, self._raw = net, _checker(raw_net(net), threads, engines, witnesses)

    def __repr__(self) -> str:
        return f"<Checker of {self.net!r}>"

    def _decide(self, asked: list[_native._Question], budget: Budget) -> list[_native._Answered]:
        return self._raw.check(asked, budget)

    def count(self, *, keep: bool = False, **budget: Unpack[Budget]) -> Count:
        """As `Net.count`. With `keep`, the state space stays in memory for later questions."""
        return counted(self.net, self._raw.count(keep, budget))

    def certify(
        self, questions: Question | Iterable[Question], /, **budget: Unpack[Budget]
    ) -> Certified:
        """As `Net.certify`."""
        unfolded, proved, text = self._raw.certify(all_asked(questions), budget)
        net = self.net if unfolded is None else self.net._unfolded(unfolded)
        return Certified(tuple(answered(net, *one) for one in proved), Certificate(net, text))


def count(
    net: Net, /, *, threads: int = 1, engines: Names | None = None, **budget: Unpack[Budget]
) -> Count:
    """Count the reachable states, by listing them or with decision diagrams.

    Guards and priorities are heeded, and variables are a part of the state. Times are left out.

    >>> import placet
    >>> switches = placet.parse("for i = 1 to 70 { flip[i]: off[i] -> on[i]; <off[i]> }")
    >>> switches.count().states == 2**70
    True
    >>> placet.parse("t: p -> p, q; <p>").count().growing
    ('q',)
    """
    return counted(net, _checker(net._raw, threads, engines).count(False, budget))


def check(
    net: Net,
    question: Question,
    /,
    *,
    threads: int = 1,
    engines: Names | None = None,
    **budget: Unpack[Budget],
) -> Answer:
    """Decide a CTL or LTL formula, or a `Property`, with whichever engine gets there first.

    A formula speaks of the initial marking, so `"EF deadlock"` asks whether one can be reached.

    >>> import placet
    >>> net = placet.parse("pay: owed -> paid; ship: paid -> done; <owed>")
    >>> net.check("AF done")
    <Answer 'AF done': True>
    >>> net.check(placet.DEADLOCK).witness
    <Trace: pay ship>
    """
    (raw,) = _checker(net._raw, threads, engines).check(_one_asked(question), budget)
    return answered(net, raw)


def check_all(
    net: Net,
    questions: Question | Iterable[Question],
    /,
    *,
    threads: int = 1,
    engines: Names | None = None,
    **budget: Unpack[Budget],
) -> list[Answer]:
    """Decide several properties together, which shares the work and the budget among them.

    >>> import placet
    >>> net = placet.parse("t: p -> q; u: q -> p; <p>")
    >>> net.check_all([placet.LIVE, "EF p + q = 2"])
    [<Answer 'live': True>, <Answer 'EF p + q = 2': False>]
    """
    return Checker(net, threads=threads, engines=engines).check_all(questions, **budget)


def certify(
    net: Net,
    questions: Question | Iterable[Question],
    /,
    *,
    threads: int = 1,
    engines: Names | None = None,
    **budget: Unpack[Budget],
) -> Certified:
    """Decide properties, and gather evidence that others can check without trusting the engines.

    >>> import placet
    >>> net = placet.parse("start: idle -> busy; end: busy -> idle; <idle>")
    >>> found = net.certify("AG busy <= 1")
    >>> found.answers[0].certified, found.answers[0].explanation
    (True, '`idle + busy = 1` always')
    >>> found.certificate.check().verdict
    True
    """
    return Checker(net, threads=threads, engines=engines).certify(questions, **budget)
