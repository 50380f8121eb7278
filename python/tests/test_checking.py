"""Counts, verdicts, graphs and structure, against a naive search where there is one."""

import math
import pickle
import random
from collections import Counter

import pytest

import placet


def random_net(rng):
    builder, places = placet.Builder(), ["p", "q", "r", "s"]
    for place in places:
        builder.place(place, rng.randint(0, 2), capacity=3)
    for number in range(rng.randint(1, 6)):
        name = builder.transition(f"t{number}", rng.choice(places), rng.choice(places))
        kind = rng.choice(["input", "output", "read", "inhibitor", "reset"])
        builder.arc(kind, rng.choice(places), name, rng.randint(1, 2))
    return builder.build()


def naive_successors(net, marking):
    for name in net.transitions:
        arcs = [arc for arc in net.arcs if arc.transition == name]
        of = {kind: Counter() for kind in ("input", "output", "read", "inhibitor", "reset")}
        for arc in arcs:
            of[arc.kind][arc.place] = arc.weight
        is_blocked = any(marking[place] >= limit for place, limit in of["inhibitor"].items())
        if of["input"] <= marking and of["read"] <= marking and not is_blocked:
            left = {p: n for p, n in (marking - of["input"]).items() if p not in of["reset"]}
            after = Counter(left) + of["output"]
            if max(after.values(), default=0) <= 3:
                yield name, after


@pytest.mark.parametrize("seed", range(40))
def test_states_are_those_of_a_naive_search(seed):
    net = random_net(random.Random(seed))
    found = [Counter(net.initial_marking)]
    for marking in found:
        for _, after in naive_successors(net, marking):
            if after not in found:
                found.append(after)
    enabled = [[name for name, _ in naive_successors(net, marking)] for marking in found]
    states, count = list(net.states()), net.count()
    assert sorted((sorted(s.marking.items()), sorted(s.enabled)) for s in states) == sorted(
        (sorted(marking.items()), names) for marking, names in zip(found, enabled, strict=True)
    )
    assert all(state.trace().marking == state.marking for state in states)
    assert (count.states, count.edges) == (len(found), sum(map(len, enabled)))
    assert net.check(placet.DEADLOCK).verdict is ([] in enabled)
    assert net.check(placet.bound("p", "q")).value == max(m["p"] + m["q"] for m in found)


@pytest.mark.parametrize(
    "text",
    [
        "a: p -> q(2); b: q -> r; c: r(3) -> s; <p(14)>",
        "for i = 1 to 11 { on[i]: a[i] -> b[i]; <a[i]> }",
        "var x = 0; var y = 0; s: -> when x < 40 do { x := x + 1 }; t: -> when y < x do { y := x }",
    ],
)
def test_iteration_meets_each_state_once_across_its_rounds(text):
    net = placet.parse(text)
    states = [repr((state.marking, state.values)) for state in net.states()]
    assert len(set(states)) == len(states) == net.count().states > 256


def test_iteration_that_is_cut_short_raises(endless):
    seen = []
    with pytest.raises(placet.StoppedError) as raised:
        seen.extend(state.values["n"] for state in endless.states(state_limit=300))
    assert raised.value.limit == "state_limit" and seen == list(range(len(seen))) and seen[290]


def test_counts_of_any_size():
    net = placet.parse("for i = 1 to 1200 { t[i]: a[i] -> b[i]; <a[i](9999)> }")
    count = net.count(engines="symbolic")
    assert count.complete and count.states == 10**4800 and "1.000000e+4800" in repr(count)


def test_a_count_says_when_it_is_not_the_whole_truth(read, endless):
    assert "at least" in repr(endless.count(state_limit=50))
    assert read("protocol.pn").count(state_limit=50).ignored == ("time",)
    unbounded = placet.parse("t: p -> p, q; <p>").count()
    assert not unbounded.complete and unbounded.witness.loop_start is not None


def test_an_unknown_verdict_is_no_truth_value(endless):
    answer = endless.check("AG n >= 0", time_limit=0.05)
    assert answer.verdict is None and "time" in answer.reason
    for use in bool, lambda one: not one, lambda one: all([one]):
        with pytest.raises(placet.UnknownVerdictError, match="time"):
            use(answer)


def test_every_engine_can_be_named(read):
    net = read("philosophers.pn", n=3)
    verdicts = {
        net.check(placet.DEADLOCK, engines=one, time_limit=5).verdict for one in placet.ENGINES
    }
    assert verdicts <= {True, None} and True in verdicts
    with pytest.raises(ValueError, match="explicit"):
        net.check(placet.DEADLOCK, engines="best")


def test_the_named_properties():
    net = placet.parse("t: a -> b; u: b, ?c -> b; <a, c>")
    names = ["DEADLOCK", "LIVE", "QUASI_LIVE", "ONE_SAFE", "STABLE_PLACE", "REVERSIBLE"]
    answers = net.check_all(getattr(placet, name) for name in names)
    assert [answer.verdict for answer in answers] == [False, False, True, True, True, False]
    assert pickle.loads(pickle.dumps(answers)) == answers


def test_property_files(tmp_path):
    path = tmp_path / "properties.xml"
    bound = "<place-bound><place>{}</place></place-bound>"
    one = "<property><id>{}</id><formula>" + bound + "</formula></property>"
    path.write_text(f"<property-set>{one.format('A', 'q')}{one.format('B', 'x')}</property-set>")
    net = placet.parse("t: p -> q(2); <p>")
    known, faulty = net.check_all(placet.properties_in(path))
    assert (known.name, known.value, faulty.verdict) == ("A", 2, None)
    with pytest.raises(ValueError, match="check_all"):
        net.check(placet.properties_in(path))


def test_certificates(read, tmp_path):
    net = read("philosophers.pn", n=3)
    found = net.certify(["AG fork_busy0 <= 1", placet.bound("fork_free0"), "AG EF true"])
    assert all(answer.verdict for answer in found.answers)
    found.certificate.save(tmp_path / "proof")
    certificate = placet.Certificate.read(tmp_path / "proof", net)
    assert [claim.value for claim in certificate.check().claims][:2] == [None, 1]
    assert "(check-sat)" in certificate.to_smt()
    other = net.with_initial_marking(net.initial_marking | {"fork_free0": 2})
    assert not placet.Certificate(other, certificate.text).check()
    assert certificate.check(time_limit=0).verdict is None


def test_graphs(read, tmp_path):
    graph = read("philosophers.pn", n=3).graph()
    (dead,) = graph.deadlocks()
    assert len(graph) == 26 and graph.edge_count == len(list(graph.edges()))
    assert graph.satisfying("deadlock") == [dead] == [graph[dead]] and graph[-1].number == 25
    assert [edge.transition for edge in graph.path(0, dead)] == dead.trace()
    assert graph.path(dead, 0) is None and len(dead.predecessors) == 6
    components = graph.components()
    assert components.terminal == [[dead.number]] and not any(components.live.values())
    assert graph.check("AG EF deadlock") and graph.dead_transitions() == []
    assert "!" in graph.tree()
    graph.save(tmp_path / "a.graph")
    graph.save(tmp_path / "a.aut")
    assert (tmp_path / "a.aut").read_text().startswith("des (0,")
    for twin in placet.Graph.read(tmp_path / "a.graph"), pickle.loads(pickle.dumps(graph)):
        assert list(twin.edges()) == list(graph.edges()) and twin.net == graph.net
        with pytest.raises(ValueError, match="another graph"):
            twin.path(0, dead)


def test_the_kind_of_graph_fits_the_net(read):
    unbounded = placet.parse("t: p -> p, q; <p>").graph()
    assert unbounded.kind == "coverability" and unbounded[-1].marking["q"] == placet.OMEGA
    guarded = read("peterson.pn").graph()
    assert guarded.kind == "interpreted" and len(guarded) == read("peterson.pn").count().states
    timed = placet.parse("t: p -> (2, 3, 1) q; <p>").graph("timed")
    assert timed[0].clocks == {"t": 2} and sum(edge.delay for edge in timed.edges()) == 5
    assert [("t", 3, 1)] in [state.firings for state in timed]


def test_a_partial_graph_does_not_pass_its_frontier_for_dead(endless):
    graph = endless.graph(state_limit=5)
    assert not graph.complete and graph.reason and graph.deadlocks() == []
    with pytest.raises(placet.UnsupportedError):
        _ = graph[-1].enabled


def test_queries_give_python_values():
    graph = placet.parse("t: p -> q; <p(2)>").graph()
    assert graph.query("half := 5 / 2") is None
    assert graph.query("{half, omega}").value == {2.5, math.inf}
    assert graph.query("deadlocks").value == {graph[2]} and graph.query("P").value == {"p", "q"}
    assert graph.query("outgoing(#0)").value == {placet.Edge(0, "t", 1)}
    assert not graph.query("forall s in S [p(s) > 0]")
    with pytest.raises(placet.TooLargeError):
        graph.query("1..1000000000000")


def test_prefixes(read):
    net = read("handshake.ll_net")
    prefix = net.unfold()
    assert prefix.check(placet.DEADLOCK).verdict is net.check(placet.DEADLOCK).verdict
    assert len(prefix.to_net().transitions) == len(prefix.events) <= prefix.history_count
    for number, event in enumerate(prefix.events):
        assert all(prefix.conditions[made].producer == number for made in event.produces)
    assert "p cnf" in prefix.to_dimacs() and not net.unfold(state_limit=1).complete
    with pytest.raises(placet.Error) as raised:
        placet.parse("t: p -> q; u: r -> q; <p, r>").unfold()
    assert raised.value.place == "q" and len(raised.value.trace) == 2


def test_structure():
    net = placet.parse("t: -> p, q; u: p, q -> ; v: a -> b; w: b -> a")
    assert any(flow.get("p") == -flow.get("q", 0) for flow in net.place_invariants(positive=False))
    assert net.place_invariants() == [{"a": 1, "b": 1}]
    assert net.largest_siphon(net.places) == net.largest_trap(net.places) == {"a", "b"}
    with pytest.raises(placet.UnsupportedError, match="guards"):
        placet.parse("var n = 0; t: -> p when n > 0").coverability_set()


def test_a_folded_net_is_not_mistaken_for_its_skeleton(read):
    folded, plain = read("printers.pnml", folded=True), read("printers.pnml")
    assert folded.count().states == plain.count().states == len(folded.unfold_colours().graph())
    assert folded.certify("AG printing <= 2").certificate.check()
    assert folded.places["printing"].sort and "unfolded_places" in folded.info()
    for call in folded.graph, folded.soundness, folded.siphons, folded.simulate, folded.enabled:
        with pytest.raises(placet.UnsupportedError, match="unfold_colours"):
            call()


@pytest.mark.parametrize("direct", [False, True])
def test_merged_processes(read, direct):
    net = read("choices.pn", n=6)
    merged = net.merged_process(direct=direct)
    assert merged.complete and len(merged.events) == 12 < len(net.unfold().events)
    assert {condition.depth for condition in merged.conditions} == {1}
    assert len(merged.check("EF (went_left0 && went_right5)").witness) == 6
    assert not merged.check("EF (went_left0 && went_right0)")


def test_diagnosis(read):
    net, faults = read("valve.pn"), ["stick", "leak"]
    found = net.diagnose(faults, ["open", "dry"])
    assert found.explained and found.faults == {"stick": "certain", "leak": "possible"}
    assert "leak" in found.with_fault["leak"] and list(found.without_fault) == ["leak"]
    assert found.witness.labels == ["open", "dry"]
    assert net.diagnose(faults, sensors=[["dry"], ["open"]]).faults == found.faults
    assert net.diagnose("stick", ["open"], silent="dry").faults == {"stick": "possible"}
    assert net.diagnose(faults, ["flow"]).explained is False
    with pytest.raises(TypeError):
        bool(found)
    monitor, statuses = net.monitor("stick"), []
    for label in ["open", "flow", "close", "open", "dry"]:
        monitor.observe(label)
        statuses.append(monitor.diagnosis().faults["stick"])
    assert statuses == ["possible", "impossible", "impossible", "possible", "certain"]
    assert "stick" in monitor.diagnosis(explain=True).witness
    stick, leak = net.diagnosability(faults).values()
    assert stick and not leak and leak.with_fault.labels == leak.without_fault.labels
