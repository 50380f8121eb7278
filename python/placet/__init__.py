"""Petri-net analysis. Every verdict is true, false, or unknown with a reason.

A `Net` comes from `read`, `parse`, `from_pm4py` or a `Builder`, and its methods are the analyses.
Each long call takes the keywords of a `Budget`, releases the GIL, and stops on Ctrl-C.

>>> import placet
>>> net = placet.parse("start: idle -> busy; end: busy -> idle; <idle(2)>")
>>> net.count().states
3
>>> answer = net.check("AG busy <= 1", time_limit=10)
>>> answer.verdict, answer.witness
(False, <Trace: start start>)

`CounterMachine` is for any number of processes or threads, and `GraphSystem` for graph
transformation.
"""

from . import _native
from ._builder import Builder
from ._certificates import Certificate, Claim, Validity
from ._checking import (
    DEADLOCK,
    ENGINES,
    LIVE,
    ONE_SAFE,
    QUASI_LIVE,
    REVERSIBLE,
    STABLE_PLACE,
    Answer,
    Certified,
    Checker,
    Count,
    Property,
    automaton,
    bound,
    ltl,
    properties_in,
)
from ._cluster import Cluster
from ._diagnosis import Diagnosability, Diagnosis, Monitor
from ._errors import (
    Error,
    InternalError,
    InvalidError,
    ModelWarning,
    NotEnabledError,
    ParseError,
    StoppedError,
    TokenOverflowError,
    TooLargeError,
    UnknownVerdictError,
    UnsupportedError,
)
from ._files import parse, read
from ._from_pm4py import from_pm4py
from ._graph import Components, Graph
from ._hypergraph import Hypergraph
from ._machines import CounterMachine, MachineRun, Safety, Schedule, ThreadStep
from ._measures import Measures
from ._native import CancelToken, Progress
from ._net import Arc, Net, Place, Transition
from ._pictures import Picture, Plot
from ._prefix import MergedCondition, MergedProcess, Prefix, PrefixCondition, PrefixEvent
from ._query import Reply
from ._results import Decision
from ._rewrite import CertifiedFindings, Finding, GraphSystem, PetriGraph, Rewriting, Rule
from ._simulation import Estimate, Event, Recording, Simulation, Statistics
from ._state import Edge, State
from ._timed import DeadState, DecisionEdge, MarkovMeasures, Performance, Point, Sweep, sweep
from ._trace import Change, Trace
from ._values import MAX_TOKENS, OMEGA, Budget
from ._workflow import Condition, LogReplay, Replay, Soundness

__version__ = _native.VERSION

__all__ = [
    "DEADLOCK",
    "ENGINES",
    "LIVE",
    "MAX_TOKENS",
    "OMEGA",
    "ONE_SAFE",
    "QUASI_LIVE",
    "REVERSIBLE",
    "STABLE_PLACE",
    "Answer",
    "Arc",
    "Budget",
    "Builder",
    "CancelToken",
    "Certificate",
    "Certified",
    "CertifiedFindings",
    "Change",
    "Checker",
    "Claim",
    "Cluster",
    "Components",
    "Condition",
    "Count",
    "CounterMachine",
    "DeadState",
    "Decision",
    "DecisionEdge",
    "Diagnosability",
    "Diagnosis",
    "Edge",
    "Error",
    "Estimate",
    "Event",
    "Finding",
    "Graph",
    "GraphSystem",
    "Hypergraph",
    "InternalError",
    "InvalidError",
    "LogReplay",
    "MachineRun",
    "MarkovMeasures",
    "Measures",
    "MergedCondition",
    "MergedProcess",
    "ModelWarning",
    "Monitor",
    "Net",
    "NotEnabledError",
    "ParseError",
    "Performance",
    "PetriGraph",
    "Picture",
    "Place",
    "Plot",
    "Point",
    "Prefix",
    "PrefixCondition",
    "PrefixEvent",
    "Progress",
    "Property",
    "Recording",
    "Replay",
    "Reply",
    "Rewriting",
    "Rule",
    "Safety",
    "Schedule",
    "Simulation",
    "Soundness",
    "State",
    "Statistics",
    "StoppedError",
    "Sweep",
    "ThreadStep",
    "TokenOverflowError",
    "TooLargeError",
    "Trace",
    "Transition",
    "UnknownVerdictError",
    "UnsupportedError",
    "Validity",
    "automaton",
    "bound",
    "from_pm4py",
    "ltl",
    "parse",
    "properties_in",
    "read",
    "sweep",
]
