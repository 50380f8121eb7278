"""Soundness, replay, and pm4py's nets and logs."""

import pickle
import random

import pandas
import pm4py
import pytest
from pm4py.objects.petri_net.inhibitor_reset import semantics
from pm4py.objects.petri_net.obj import InhibitorNet, Marking, PetriNet
from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to

import placet

# These are pm4py's own.
pytestmark = pytest.mark.filterwarnings(
    "ignore:::pm4py", "ignore:::numpy", "ignore:check_soundness"
)


def frame(*cases):
    rows = [(f"c{n}", activity) for n, case in enumerate(cases) for activity in case]
    log = pandas.DataFrame(rows, columns=["case:concept:name", "concept:name"])
    return log.assign(**{"time:timestamp": pandas.date_range("2020", periods=len(log), tz="UTC")})


@pytest.mark.parametrize(
    ("text", "failing"),
    [
        ("a: i -> p, q; b: p, q -> o", []),
        ("a: i -> o; b: x -> o", ["workflow shape"]),
        ("a: i -> p, q; b: p -> o; c: q -> o", ["option to complete", "proper completion"]),
        ("a: i -> p; b: p -> o; c: p(2) -> o", ["no dead transitions"]),
    ],
)
def test_soundness_says_what_fails(text, failing):
    net = placet.parse(text)
    result = net.soundness()
    assert [name for name, one in result.conditions.items() if one.verdict is False] == failing
    assert bool(result) is (not failing) is (result.reason is None)
    assert pickle.loads(pickle.dumps(result)).conditions == result.conditions
    if result.witness is not None:
        assert result.witness.net.initial_marking == {"i": 1} and result.witness.marking
        assert "<svg" in net.draw(highlight=result.witness).svg


def test_unknown_soundness_raises():
    result = placet.parse("a: i -> p priority 1; b: p -> o").soundness()
    with pytest.raises(placet.UnknownVerdictError, match="priorities"):
        bool(result)


def test_a_round_trip_keeps_everything():
    net = placet.parse("""
        net "order"
        place a as "Inbox", b, c
        pay as "Pay bill": a(2), !c -> b(3)
        skip: b, ~a -> c
        silent skip
        <a(4)>
        final <c(2)>
    """)
    triple = net.to_pm4py()
    assert {t.name: t.label for t in triple[0].transitions} == {"pay": "Pay bill", "skip": None}
    assert placet.from_pm4py(*triple) == net


def test_pm4py_writes_the_special_arcs_that_it_was_given(tmp_path):
    net = placet.parse("t: a, !b, ~c -> b; <a(2), c>; final <b>")
    pm4py.write_pnml(*net.to_pm4py(), str(tmp_path / "a.pnml"))
    for twin in (
        placet.read(tmp_path / "a.pnml"),
        placet.from_pm4py(*pm4py.read_pnml(str(tmp_path / "a.pnml"))),
    ):
        assert set(twin.arcs) == set(net.arcs) and twin.final_markings == [{"b": 1}]


@pytest.mark.parametrize("seed", range(30))
def test_pm4py_fires_a_converted_net_alike(seed):
    rng, builder, places = random.Random(seed), placet.Builder(), list("pqrs")
    for place in places:
        builder.place(place, rng.randint(0, 3))
    for name in "abcde":
        source, target, other = rng.sample(places, 3)
        builder.transition(name, {source: rng.randint(1, 2)}, target)
        kind, place, weight = rng.choice(
            [
                ("read", source, 3),
                ("read", target, 1),
                ("inhibitor", other, 1),
                ("reset", target, 1),
            ]
        )
        builder.arc(kind, place, name, weight)
    net = builder.build()
    theirs, initial, _ = net.to_pm4py()
    found = [initial]
    for marking in found:
        for transition in semantics.enabled_transitions(theirs, marking):
            if (after := semantics.execute(transition, theirs, marking)) not in found:
                found.append(after)
    expected = sorted(sorted((p.name, n) for p, n in marking.items()) for marking in found)
    for twin in net, placet.from_pm4py(theirs, initial):
        assert sorted(sorted(state.marking.items()) for state in twin.states()) == expected


@pytest.mark.parametrize(
    "text",
    [
        "t: p -> q; capacity q(1)",
        "t: !p(2) -> p",
        "t: p -> q priority 1; u: p -> r",
        "t: p -> q rate 1",
        "t: p -> q; final <p>; final <q>",
    ],
)
def test_what_pm4py_would_get_wrong_is_refused(text):
    with pytest.raises(placet.UnsupportedError):
        placet.parse(text).to_pm4py()


def test_odd_pm4py_nets():
    net = InhibitorNet()
    first, second, third = (PetriNet.Place(name) for name in ("p", "p", "p_2"))
    step = PetriNet.Transition(7, "go")
    net.places.update([first, second, third])
    net.transitions.add(step)
    add_arc_from_to(first, step, net, 2.0)
    add_arc_from_to(step, second, net)
    add_arc_from_to(third, step, net, 5, "inhibitor")
    with pytest.warns(placet.ModelWarning, match="tests for zero"):
        ours = placet.from_pm4py(net, Marking({first: 2, third: 1}), Marking())
    assert set(ours.places) == {"p", "p_2", "p_3"} and list(ours.transitions) == ["7"]
    assert ours.enabled() == [] and ours.final_markings == []
    with pytest.raises(ValueError, match="not a place of this net"):
        placet.from_pm4py(net, Marking({PetriNet.Place("p"): 1}))
    step.properties["guard"] = "amount > 5"
    with pytest.raises(placet.UnsupportedError, match="guard"):
        placet.from_pm4py(net)


@pytest.mark.parametrize("discover", ["inductive", "alpha", "heuristics"])
def test_discovered_nets_get_woflan_s_verdict(discover):
    log = frame("abcd", "acbd", "aed", "abcfbcd", "ad")
    triple = getattr(pm4py, f"discover_petri_net_{discover}")(log)
    assert placet.from_pm4py(*triple).soundness().verdict is pm4py.check_soundness(*triple)[0]


def test_every_form_of_log_is_replayed_alike():
    triple = pm4py.discover_petri_net_inductive(frame("abcd", "acbd", "ad"))
    cases = ["abcd", "abd", "ad", "abc", "axd", "abcd"]
    net, log = placet.from_pm4py(*triple), frame(*cases)
    aligned = pm4py.conformance_diagnostics_alignments(log, *triple)
    expected = {f"c{n}": one["fitness"] == 1 for n, one in enumerate(aligned)}
    assert list(expected.values()) == [True, False, True, False, False, True]
    interleaved = log.iloc[log.groupby("case:concept:name").cumcount().argsort(kind="stable")]
    forms = [log, interleaved, pm4py.convert_to_event_log(log), pm4py.convert_to_event_stream(log)]
    for form in *forms, {f"c{n}": list(case) for n, case in enumerate(cases)}:
        result = net.replay_log(form)
        assert {case: one.verdict for case, one in result.items()} == expected
    assert not result and result.fitness == 0.5 and result["c1"].witness.labels == ["a", "b"]
    assert result.to_pandas()["matched"].tolist() == [4, 2, 2, 3, 1, 4]
    assert net.replay_log(log, to_final_marking=False)["c3"]


def test_a_log_that_is_not_decided_has_no_fitness():
    result = placet.parse("a: i -> o; <i>").replay_log([["a"]], time_limit=0)
    assert result.unknown == [0] and result.to_pandas()["fits"].isna().all()
    for use in bool, lambda one: one.fitness:
        with pytest.raises(placet.UnknownVerdictError):
            use(result)


def test_faulty_logs():
    net = placet.parse("a: i -> o; <i>")
    with pytest.raises(ValueError, match="no column 'case:concept:name'"):
        net.replay_log(pandas.DataFrame({"activity": ["a"]}))
    with pytest.raises(ValueError, match="row 1 "):
        net.replay_log(frame(["a", None]))
    for log in ["a", "a"], [[1]], "log.xes":
        with pytest.raises(TypeError):
            net.replay_log(log)
