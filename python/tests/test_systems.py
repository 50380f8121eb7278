"""Counter machines, thread programs and graph transformation."""

import pickle

import pytest

import placet


def test_thread_programs(examples):
    safe = placet.CounterMachine.read(examples / "threads/counter.cbp")
    assert safe.check() and safe.verify(safe.check().certificate)
    assert placet.CounterMachine(safe.to_global_machines(), "gm").check()
    source = (examples / "threads/counter-broken.cbp").read_text()
    broken = placet.CounterMachine(source, "cbp").check()
    assert not broken and broken.certificate is None and broken.witness.rules
    assert broken.schedule.text.rstrip(";") in source.splitlines()[broken.schedule.line - 1]
    assert {step.thread for step in broken.schedule.steps} <= set(broken.schedule.threads)


def test_counter_machines():
    machine = placet.CounterMachine.example("peterson")
    assert placet.CounterMachine(str(machine)).rules == machine.rules
    searched = machine.search(sets="tree", algorithm=3, prune=True)
    assert searched and searched.profile["sets"] == "tree"
    assert not machine.verify("placet certificate 1\n")
    assert machine.check(time_limit=0).verdict is None


def test_a_net_for_any_number_of_processes():
    net = placet.parse("enter: idle -> busy; <idle>")
    assert net.cover("busy >= 3")
    assert net.cover("busy >= 3", replicate=["idle"]).witness == ({"idle": 3, "busy": 0}, [0] * 3)


def test_findings(examples):
    system = placet.GraphSystem.read(examples / "graphs/ring-faulty.gts")
    findings = pickle.loads(pickle.dumps(system)).check_all()
    assert not findings["token_at_resource"] and not system.check("token_at_resource")
    found = findings["two_requests"]
    assert found and [label for label, _ in found.found.edges] == ["request", "request"]
    edges = list(system.initial_graphs[0].edges)
    for step in found.witness:
        for edge in step.deletes.edges:
            edges.remove(edge)
        edges += step.adds.edges
    assert sorted(edges) == sorted(found.graph.edges)


def test_patterns_from_a_file(examples):
    patterns = placet.GraphSystem.read_patterns(examples / "graphs/ring-errors.xml")
    findings = placet.GraphSystem.read(examples / "graphs/ring.xml").check_all(patterns, depth=1)
    assert patterns and findings.keys() == patterns.keys()


def test_petri_graphs():
    rules = {"grow": ([("Tail", "x")], [("Link", ["x", "y"]), ("Tail", "y")])}
    system = placet.GraphSystem("Head(a) Tail(a)", rules)
    graph = system.unfold(1)
    assert graph.bounds() == {"Head": 1, "Tail": 1, "Link": None}
    assert graph.bound("Head", "Tail") == 2 and "Tail" in graph.meetings("Head")
    assert len(graph.hypergraph.edges) == len(graph.net.places) and "<gxl" in graph.to_gxl()
    assert system.rules[0].right.to_networkx().number_of_edges() == 3
    with pytest.warns(placet.ModelWarning, match="Tial"):
        assert not system.check("Tial(x)")


def test_several_initial_graphs_need_a_choice():
    system = placet.GraphSystem.parse("initial a: A(x)\ninitial b: B(x)\nr B(x) -> A(x) A(x)")
    with pytest.raises(ValueError, match="initial="):
        system.check("A(x) A(y)")
    assert [system.check("A(x) A(y)", initial=one).verdict for one in (0, 1)] == [False, True]


def test_threads_that_deadlock(examples):
    machine = placet.CounterMachine.read(examples / "threads/transfer-deadlock.cbp")
    stuck = machine.with_deadlock().check(minimal=True)
    assert not stuck and stuck.fewest_threads and stuck.fewest_steps
    assert stuck.schedule.violation == "deadlock" and len(stuck.schedule.blocked) >= 2


def test_a_witness_counts_rules_as_they_are_written():
    machine = placet.CounterMachine("""
        vars a b c
        rules a + b >= 9 -> c' = c; a >= 1 -> c' = c + 1;
        init a = 1, b = 0, c = 0 target c >= 1""")
    assert machine.check().witness.rules == [1] and len(machine.rules) == 2


@pytest.mark.parametrize(
    ("name", "method", "proof"),
    [("tree", "backward", "backward"), ("sessions", "refine", "petri-graph")],
)
def test_absent_patterns_have_certificates(examples, name, method, proof):
    system = placet.GraphSystem.read(examples / f"graphs/{name}.gts")
    proved = system.certify(method=method)
    assert {(one.verdict, one.proof) for one in proved.findings.values()} == {(False, proof)}
    claims = system.verify(proved.certificate).claims
    assert {claim.name for claim in claims} == system.patterns.keys()


def test_a_certificate_fails_for_a_system_that_has_the_pattern():
    grow = {"grow": ("Tail(x)", "Link(x,y) Tail(y)")}
    proved = placet.GraphSystem("Tail(a)", grow).certify({"loop": "Link(x,x)"}, method="backward")
    faulty = placet.GraphSystem("Tail(a) Link(a,a)", grow)
    assert not faulty.verify(proved.certificate) and not faulty.verify(proved.certificate).claims
    assert faulty.certify({"loop": "Link(x,x)"}).certificate is None
