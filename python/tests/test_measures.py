"""Timed and stochastic nets, and simulation."""

import math
import pickle
from fractions import Fraction

import pytest

import placet


def test_the_protocol_has_its_published_throughput(read):
    net = read("protocol-timeout.pn")
    exact, floats = net.performance(edges=True), net.performance(exact=False)
    assert exact.throughput["t7"] == Fraction(1805, 632922)
    assert sum(edge.time_share for edge in exact.edges) == 1
    assert floats.throughput["t7"] == pytest.approx(1805 / 632922) and not floats.exact
    assert pickle.loads(pickle.dumps(exact)) == exact and "throughput" in str(exact)


def test_dead_states():
    net = placet.parse("win: p -> (0, 2, 1) w; lose: p -> (0, 4, 3) l; <p>")
    assert sorted(net.performance().dead_states, key=lambda dead: dead.mean_time) == [
        ({"w": 1}, Fraction(1, 4), 2),
        ({"l": 1}, Fraction(3, 4), 4),
    ]


def test_a_chain_has_its_closed_forms():
    net = placet.parse("fail: up -> down rate 1; mend: down -> up rate 3; <up>")
    steady = net.markov(probability=["up", "down"], distribution="up")
    assert steady.probabilities == {"up": Fraction(3, 4), "down": Fraction(1, 4)}
    assert steady.distributions == {"up": {0: Fraction(1, 4), 1: Fraction(3, 4)}}
    assert steady.waiting_time["down"] == Fraction(1, 3) and steady.reach_probability is None
    soon = net.markov(at=0.5, probability="down", digits=12)
    assert soon.probabilities["down"] == pytest.approx((1 - math.exp(-2)) / 4, rel=1e-10)
    assert net.markov(until="down", at="1 ms").reach_probability == pytest.approx(1 - 1 / math.e)
    with pytest.raises(placet.UnsupportedError, match="markov"):
        net.performance()


def test_sweeps(examples):
    constants = {"k": range(1, 4), "load": 0.5}
    result = placet.sweep(examples / "nets/queue.pn", constants, ["probability:room = 0"])
    assert [point.values["k"] for point in result.points] == [1, 2, 3] and result.complete
    for point in result.points:
        net = placet.read(examples / "nets/queue.pn", load=0.5, **point.values)
        expected = net.markov(probability="room = 0").probabilities["room = 0"]
        assert point.measures == {"probability:room = 0": expected}
    assert result.to_pandas().shape == (3, 2)


def test_simulation_agrees_with_the_exact_measures(read):
    net = read("protocol-timeout.pn")
    statistics = net.simulate(until="1 min", warm_up=1000, seed=1)
    mean, margin = statistics.throughput["t7"]
    assert abs(mean - net.performance().throughput["t7"]) < 2 * margin < mean / 5
    assert statistics == net.simulate(until=60_000, warm_up="1 s", seed=1)
    assert statistics != net.simulate(until=60_000, warm_up="1 s", seed=2)
    assert net.simulate(state_limit=5).reason


def test_simulation_of_a_goal():
    net = placet.parse("win: p -> w rate 1; lose: p -> l rate 3; <p>")
    statistics = net.simulate(stop_when="w", replications=2000)
    assert statistics.reach_probability.mean == pytest.approx(0.25, abs=0.04)
    assert statistics.mean_time.mean == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize("name", ["run.csv", "run.jsonl"])
def test_recordings_read_back(read, tmp_path, name):
    net = read("protocol.pn")
    recording = net.record(until_fired={"t7": 3}, seed=4)
    recording.save(tmp_path / name)
    events = list(recording)
    assert list(placet.Recording.read(tmp_path / name, net)) == events
    assert [event for event, _ in zip(net.simulation(seed=4), events, strict=False)] == events
    assert recording.statistics().throughput["t7"].mean == pytest.approx(3 / recording.end)
    with pytest.raises(placet.StoppedError):
        net.record(state_limit=3)


@pytest.mark.filterwarnings("ignore:some figures")
def test_a_time_far_past_any_event():
    measures = placet.parse("t: p -> q rate 1; <p>").markov(at=2**64, digits=1)
    assert measures.mean_tokens == {"p": 0, "q": 1}
