"""Building, reading, writing and firing."""

import copy
import gzip
import math
import pickle
from datetime import timedelta
from fractions import Fraction
from pathlib import Path

import pytest

import placet

EVERYTHING = """
net "all of it"
var n = 1
place p as "Pool"
t as "Go": p(2), ?r, !s(3), ~z -> (1/3, 2 s, 5) q when n < 3 do { n := n + 1 }
u: q -> p
silent u
weakly fair u
capacity q(4)
final <q>
<p(2), r>
"""


def test_a_built_net_is_the_one_that_the_text_describes():
    builder = placet.Builder("all of it")
    builder.variable("n", 1)
    builder.place("p", 2, label="Pool")
    builder.place("r", 1)
    builder.places("s", "z")
    builder.place("q", capacity=4)
    builder.transition(
        "t",
        ["p", "p"],
        "q",
        reads="r",
        inhibitors={"s": 3},
        resets="z",
        label="Go",
        guard="n < 3",
        action="n := n + 1",
        enabling_time=Fraction(1, 3),
        firing_time=timedelta(seconds=2),
        frequency=5.0,
    )
    builder.transition("u", "q", "p", silent=True, fairness="weak")
    builder.final_marking("q")
    built, parsed = builder.build(), placet.parse(EVERYTHING)
    assert built == parsed and hash(built) == hash(parsed)
    assert built.transitions["t"].firing_time == 2000
    assert placet.Arc("inhibitor", "s", "t", 3) in built.arcs
    assert (built.final_markings, built.variables) == ([{"q": 1}], {"n": 1})
    assert built != built.with_initial_marking("p")


def test_rates_and_priorities_are_built():
    builder = placet.Builder()
    builder.place("up", 2)
    builder.places("seen", "down")
    builder.transition("fail", "up", "seen", rate=0.1, servers=math.inf)
    builder.transition("note", "seen", "down", weight=Fraction(1, 3), priority=2)
    builder.transition("mend", "down", "up", rate="#down * 9 / 10")
    net = builder.build()
    assert net.transitions["note"].priority == 2
    assert net.markov().mean_tokens["down"] == Fraction(2, 10)


def test_a_refused_transition_adds_nothing():
    builder = placet.Builder.from_net(placet.parse("t: p -> q; <p>"))
    for wrong in [{"outputs": "typo"}, {"firing_time": "soon"}, {"inputs": {"p": -1}}]:
        with pytest.raises(ValueError):
            builder.transition("u", **wrong)
    builder.transition("u", "q")
    builder.arc("output", "p", "u")
    assert builder.build().check(placet.LIVE)
    with pytest.raises(ValueError, match="already has a place `p`"):
        builder.place("p")


def test_firing():
    net = placet.parse("t: go, ~p -> p(2); u: p, !go ->; <go, p(5)>")
    assert net.enabled() == ["t"] and net.enabled({"p": 1}) == ["u"]
    assert net.fire("t") == {"p": 2} and net.fire("u", ["p", "p"]) == {"p": 1}
    with pytest.raises(placet.NotEnabledError) as raised:
        net.trace(["t", "u", "t"])
    assert raised.value.trace == ("t", "u")
    with pytest.raises(OverflowError) as raised:
        placet.parse("t: -> p").fire("t", {"p": placet.MAX_TOKENS})
    assert raised.value.place == "p"


def test_a_marking_alone_cannot_bypass_a_guard():
    net = placet.parse("var n = 0; t: p -> q when n > 0; <p>")
    assert net.enabled() == []
    with pytest.raises(placet.NotEnabledError):
        net.fire("t")
    with pytest.raises(placet.UnsupportedError):
        net.fire("t", {"p": 1})


def test_traces():
    net = placet.parse('"pay bill": p -> q; spin: q -> q; silent spin; <p>')
    run = net.trace('"pay bill" (spin)*')
    assert run == ["pay bill", "spin"] and run.loop_start == 1 and run.labels == ["pay bill"]
    assert net.trace(str(run)) == run != net.trace(list(run))
    assert run.markings() == [{"p": 1}, {"q": 1}, {"q": 1}]


@pytest.mark.parametrize("name", ["a.pnml", "a.pn", "a.net", "a.lola", "a.pnml.gz"])
def test_files_read_back(read, tmp_path, name):
    read("philosophers.pn", n=4).write(tmp_path / name)
    assert placet.read(tmp_path / name).count().states == 3**4 - 1
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_refused_net_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.lola"
    path.write_text("old")
    with pytest.raises(placet.UnsupportedError):
        placet.parse("t: !p -> p").write(path)
    assert path.read_text() == "old"


def test_what_is_renamed_or_left_out_is_told(examples):
    with pytest.warns(placet.ModelWarning, match="a b") as told:
        placet.parse('t: "a b" -> q').to_text("lola")
    assert told[0].filename == __file__
    text = (examples / "nets/claims.pnml").read_text().replace("</place>", "<odd/></place>", 1)
    with pytest.warns(placet.ModelWarning, match="odd") as told:
        assert placet.parse(text).ignored == ("extensions",)
    assert told[0].filename == __file__


def test_text_is_not_decoded_again():
    text = placet.parse('t: "é" -> q').to_text("pnml").replace("UTF-8", "ISO-8859-1")
    assert "ISO-8859-1" in text
    assert placet.parse(text).places == placet.parse(text.encode("latin-1")).places


def test_constants(tmp_path):
    path = tmp_path / "a.pn.gz"
    path.write_bytes(gzip.compress(b"for net=1, d=1, k=0 { t: p -> (0, d, 1) p; <p(net + k)> }"))
    net = placet.read(str(path), define={"net": 7}, d=0.1, k=-2)
    assert (net.initial_marking, net.transitions["t"].firing_time) == ({"p": 5}, Fraction(1, 10))
    with pytest.raises(placet.Error, match="typo"):
        placet.read(path, typo=1)


def test_errors_carry_file_and_line(tmp_path):
    path = tmp_path / "bad.pn"
    path.write_text("t: p -> q\nu: q => p\n")
    with pytest.raises(placet.ParseError) as raised:
        placet.read(path)
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert (error.file, error.line, error.excerpt) == (str(path), 2, "u: q => p")
        assert str(error).startswith(f"{path}:2:{error.column}: ")
    with pytest.raises(FileNotFoundError) as raised:
        placet.read(tmp_path / "none.pn")
    assert raised.value.filename == str(tmp_path / "none.pn")


def test_every_example_pickles(examples):
    for path in sorted((examples / "nets").iterdir()):
        net = placet.read(path)
        for twin in pickle.loads(pickle.dumps(net)), copy.deepcopy(net):
            assert twin == net and twin.to_text() == net.to_text(), path


def test_a_net_whose_first_firing_fails_pickles():
    net = placet.parse(f"t: -> p; <p({placet.MAX_TOKENS})>")
    assert pickle.loads(pickle.dumps(net)).initial_marking == {"p": placet.MAX_TOKENS}


@pytest.mark.parametrize("folded", [False, True])
def test_a_coloured_net_keeps_its_colours_in_a_pickle(read, folded):
    net = read("printers.pnml", folded=folded).with_fairness(weak="start")
    for twin in net, net.unfold_colours():
        restored = pickle.loads(pickle.dumps(twin))
        witness = restored.check("EF (printing[eve,ink] && printing >= 2)").witness
        assert pickle.loads(pickle.dumps(witness)).marking["printing[eve,ink]"] == 1


def test_stored_pickles_open_and_later_ones_are_refused():
    plain, coloured = pickle.loads((Path(__file__).parent / "nets-v1.pickle").read_bytes())
    assert plain == placet.parse(EVERYTHING)
    assert coloured.check("EF printing >= 2") and not coloured.check("EF printing >= 3")
    restore, (version, source, *rest) = plain.__reduce__()
    with pytest.raises(placet.UnsupportedError, match="version 2"):
        restore(version + 1, source, *rest)
    with pytest.raises(placet.Error):
        restore(version, source[:-9], *rest)


def test_stored_pickles_of_graphs_traces_and_systems_open():
    graph, trace, system = pickle.loads((Path(__file__).parent / "others-v1.pickle").read_bytes())
    assert (len(graph), graph.edge_count, list(trace)) == (2, 1, ["go"])
    assert list(system.patterns) == ["two"]


def test_a_drawing_is_kept_on_request(read):
    assert "<position" in read("repair.PNPRO", placed=True).to_text("pnml")
    assert read("repair.PNPRO", placed=True).draw().svg != read("repair.PNPRO").draw().svg
