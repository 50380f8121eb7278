"""Pictures, and tables, matrices and graphs for other libraries."""

from xml.etree import ElementTree

import networkx
import numpy
import pytest

import placet

AWKWARD = '"<a&b>": p -> (0, 1, 1) "</svg>"; back: "</svg>" -> (0, 2, 1) p; <p>'


def test_things_draw_themselves(examples):
    timed = placet.parse(AWKWARD)
    net, recording = timed.without("time"), timed.record(until=9)
    things = [
        net,
        net.check('EF "</svg>"').witness,
        net.graph(),
        net.unfold(),
        net.merged_process(),
        net.draw(highlight=["<a&b>"], around="p", title="<&>"),
        timed.graph("timed").draw(start=1, depth=1, backward=True, labels=False),
        timed.performance().draw(),
        recording,
        recording.plot_timeline("back", window=(1, "5 ms")),
        recording.animate(events=4, direction="right"),
        placet.sweep(examples / "nets/queue.pn", {"k": [1, 2]}, "tokens:queue"),
        placet.read(examples / "nets/printers.pnml", folded=True),
        placet.GraphSystem.read(examples / "graphs/chain.gts").unfold(),
    ]
    for thing in things:
        assert ElementTree.fromstring(thing._repr_svg_()).tag.endswith("svg")
        assert "0x" not in repr(thing)


def test_what_is_too_large_to_draw_shows_its_repr(read):
    net = read("philosophers.pn", n=100)
    assert net._repr_svg_() is None and "digraph" in net.draw().dot
    with pytest.raises(placet.TooLargeError):
        _ = net.draw().svg


def test_pictures_are_saved_by_their_extension(tmp_path):
    picture = placet.parse("t: p -> q").draw()
    picture.save(tmp_path / "a.SVG")
    picture.save(str(tmp_path / "a.dot"))
    assert (tmp_path / "a.SVG").read_text("utf-8") == picture.svg
    assert (tmp_path / "a.dot").read_text("utf-8") == picture.dot
    with pytest.raises(ValueError, match=r"\.svg"):
        picture.save(tmp_path / "a.png")


def test_matrices_obey_the_state_equation(read):
    net = read("philosophers.pn", n=3)
    graph, incidence, columns = net.graph(), net.to_numpy(), list(net.transitions)
    markings = graph.to_numpy()
    assert (incidence == net.to_numpy("output") - net.to_numpy("input")).all()
    for edge in graph.edges():
        change = markings[edge.target] - markings[edge.source]
        assert (change == incidence[:, columns.index(edge.transition)]).all()
    assert numpy.isinf(placet.parse("t: -> p").graph().to_numpy()).any()
    with pytest.raises(placet.UnsupportedError):
        placet.parse("t: ~p -> q").to_numpy()


def test_networkx(read):
    net = read("philosophers.pn", n=3)
    assert networkx.is_bipartite(net.to_networkx())
    assert net.to_networkx().number_of_edges() == len(net.arcs)
    graph = net.graph()
    components = networkx.strongly_connected_components(graph.to_networkx())
    assert sorted(map(sorted, components)) == sorted(map(sorted, graph.components().all))
    with pytest.raises(ValueError, match="transition_prefix"):
        placet.parse("a: a -> b").to_networkx()
    assert len(placet.parse("a: a -> b").to_networkx(transition_prefix="t:")) == 3


def test_pandas():
    net = placet.parse("work: p -> (0, 3, 1) q; rest: q -> (0, 1, 1) p; <p>")
    assert net.to_pandas("places").loc["p", "tokens"] == 1 and len(net.to_pandas()) == 4
    assert net.to_pandas("transitions").loc["work", "firing_time"] == 3
    assert net.performance().to_pandas().loc["work", "utilisation"] == 0.75
    assert "throughput_margin" in net.simulate(firings=9).to_pandas()
    assert net.simulate(firings=9, replications=1).to_pandas("places").index.name == "place"
    assert net.graph().to_pandas().to_dict("list") == {"p": [1, 0], "q": [0, 1]}
    assert net.graph("timed").to_pandas("edges")["delay"].sum() == 4
    assert net.trace("work").to_pandas()["q"].tolist() == [0, 1]
    assert net.record(until=3.5).to_pandas()["kind"].tolist() == ["start", "end", "start"]


def test_numpy_s_numbers_are_taken():
    builder = placet.Builder()
    builder.place("p", numpy.int64(2))
    builder.transition("t", {"p": numpy.uint8(1)}, firing_time=numpy.float64(0.1))
    assert builder.build().performance(state_limit=numpy.int32(99)).exact


def test_no_other_package_is_needed(script):
    loaded = script("""
        import sys
        before = set(sys.modules)
        import placet
        net = placet.parse("t: i -> o; <i>")
        net.soundness(), net.replay_log([["t"]]), net.draw().svg, net.simulate()
        packages = {name.partition(".")[0] for name in set(sys.modules) - before}
        print(*packages - sys.stdlib_module_names)
    """)
    assert loaded == "placet"
