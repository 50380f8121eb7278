"""Being a good guest: budgets, threads, signals, forks, and wrong arguments."""

import gc
import inspect
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

import placet

ENDLESS = placet.parse("var n = 0; tick: p -> p do { n := n + 1 }; <p>")
WIDE = placet.parse(
    "fork: i -> a0; for k = 1 to 40 { s[k]: a[k] -> b[k]; silent s[k]; r[k]: b[k] -> a[k]"
    "; silent r[k]; <a[k]> }"
)
MANY = 10**15
LONG_CALLS = {
    "check": lambda **budget: ENDLESS.check("AG n >= 0", **budget),
    "check on threads": lambda **budget: ENDLESS.check("AG n >= 0", threads=2, **budget),
    "certify": lambda **budget: ENDLESS.certify("AG n >= 0", **budget),
    "count": lambda **budget: ENDLESS.count(**budget),
    "graph": lambda **budget: WIDE.graph(**budget),
    "graph on threads": lambda **budget: WIDE.graph(threads=2, **budget),
    "states": lambda **budget: sum(1 for _ in WIDE.states(**budget)),
    "query": lambda **budget: WIDE.graph(state_limit=1).query("while true [true]", **budget),
    "replay": lambda **budget: WIDE.replay(["fork"], **budget),
    "performance": lambda **budget: ENDLESS.performance(state_limit=MANY, **budget),
    "simulate": lambda **budget: ENDLESS.simulate(firings=MANY, **budget),
    "siphons": lambda **budget: placet.parse(
        "for k = 0 to 39 { t[k]: a[k], b[k] -> a[(k + 1) % 40], b[(k + 1) % 40] }"
    ).siphons(**budget),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_a_long_call(name):
    """Only a call that has released the GIL lets the timer's thread send the signal."""
    timer = threading.Timer(0.15, os.kill, [os.getpid(), signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    began = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            LONG_CALLS[name](time_limit=60)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - began < 59


@pytest.mark.parametrize("name", LONG_CALLS)
def test_an_exception_in_the_callback_ends_the_call(name):
    def fail(progress):
        assert threading.current_thread() is threading.main_thread() and progress.elapsed > 0
        raise LookupError(repr(progress))

    with pytest.raises(LookupError, match="Progress"):
        LONG_CALLS[name](progress=fail)


def test_a_log_of_many_short_cases_reports_progress():
    net, token = placet.parse("a: p -> p; b: p -> p; <p>"), placet.CancelToken()
    log = [list(f"{number:0200b}".translate({48: "a", 49: "b"})) for number in range(8000)]
    result = net.replay_log(
        log, to_final_marking=False, cancel=token, progress=lambda _: token.cancel()
    )
    assert bool(result.unknown) is token.cancelled and not result.deviating


def test_another_thread_can_cancel():
    token, answers = placet.CancelToken(), []
    worker = threading.Thread(target=lambda: answers.append(LONG_CALLS["check"](cancel=token)))
    worker.start()
    token.cancel()
    worker.join()
    assert "cancel" in answers[0].reason


def test_each_limit_is_kept():
    for budget in {"time_limit": timedelta(milliseconds=20)}, {"memory_limit": 1 << 20}:
        with pytest.raises(placet.StoppedError) as raised:
            LONG_CALLS["performance"](**budget)
        assert [raised.value.limit] == list(budget)
    assert placet.parse("<p>").count(time_limit=float("inf"), state_limit=None).complete


def test_a_callback_may_call_placet_and_is_not_kept():
    checker, token = placet.Checker(ENDLESS), placet.CancelToken()

    def callback(_):
        assert checker.check("EF n = 3")
        token.cancel()

    assert checker.check("AG n >= 0", progress=callback, cancel=token).verdict is None
    kept = weakref.ref(callback)
    del callback
    gc.collect()
    assert kept() is None


def test_threads_share_a_net_a_checker_and_a_graph(read):
    net = read("philosophers.pn", n=4)
    checker, graph = placet.Checker(net), net.graph()

    def ask(number):
        reply = graph.query("count s in S [nsucc(s) >= 0]")
        return checker.check(f"EF fork_busy = {number}").verdict, reply.value

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(8))) == [(True, 80)] * 5 + [(False, 80)] * 3


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_nets_and_results_cross_processes(read, method):
    nets = [read("philosophers.pn", n=size) for size in (2, 3)]
    assert nets[1].count(threads=2).states == 26
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert [count.states for count in pool.map(placet.Net.count, nets)] == [8, 26]
        answer = pool.apply(placet.Net.check, (nets[1], placet.DEADLOCK))
        assert answer.witness.enabled == []
        with pytest.raises(placet.Error, match="typo"):
            pool.apply(placet.Net.check, (nets[1], "typo"))


def test_the_interpreter_can_end_during_a_call(script):
    assert (
        script("""
        import placet, threading
        net = placet.parse("var n = 0; tick: p -> p do { n := n + 1 }; <p>")
        started = threading.Event()
        call = lambda: net.simulate(firings=10**15, progress=lambda _: started.set())
        threading.Thread(target=call, daemon=True).start()
        print(started.wait())
    """)
        == "True"
    )


WRONG = [
    None,
    -1,
    0,
    2**63,
    2**64 - 1,
    10**5000,
    float("nan"),
    "",
    "?\0",
    "\ud800",
    b"x",
    [-1],
    object(),
]
WRONG += [
    {"p": -1},
    {"p": 2**64},
    range(10**18),
    ["p", "p"],
    placet.parse("z: y ->; <y>").trace("z"),
]


def subjects():
    net = placet.parse("t: p -> q; <p>")
    timed = placet.parse("t: p -> (0, 1, 1) q; <p>")
    rated = placet.parse("t: p -> q rate 1; <p>")
    system = placet.GraphSystem("A(x)", {"r": ("A(x)", "B(x)")})
    machine = placet.CounterMachine("vars a rules a >= 1 -> a' = a - 1; init a = 1 target a >= 2")
    builder = placet.Builder.from_net(net)
    return [
        *(net, net.graph(), net.unfold(), net.trace("t"), placet.Checker(net), builder, machine),
        *(
            system,
            system.unfold(),
            timed.record(),
            timed.performance(),
            rated.markov,
            net.monitor("t"),
            placet,
        ),
    ]


RIGHT = {
    **dict.fromkeys(["question", "questions", "formula", "target", "text", "place", "label"], "p"),
    **dict.fromkeys(["places", "marking", "path"], "p"),
    **dict.fromkeys(["transition", "steps", "high", "low"], "t"),
    "labels": ["t"],
    "log": [["t"]],
    "aspects": "time",
    "faults": "t",
    "source": 0,
    "pattern": "B(x)",
    "kind": "input",
    "name": "fresh",
}
# These would rightly take as long as they are told to.
EFFORTS = {"replications", "depth"}


@pytest.mark.parametrize("subject", subjects(), ids=lambda subject: type(subject).__name__)
def test_wrong_arguments_raise_ordinary_exceptions(subject, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = [getattr(subject, name, None) for name in dir(subject) if not name.startswith("_")]
    calls = [
        one for one in [subject, *public] if inspect.isroutine(one) and not inspect.isbuiltin(one)
    ]
    expected = (
        placet.Error,
        TypeError,
        ValueError,
        OverflowError,
        LookupError,
        OSError,
        MemoryError,
    )
    refusals = 0
    for call in calls:
        parameters = inspect.signature(call).parameters.values()
        for chosen in parameters:
            for wrong in WRONG:
                if chosen.name in EFFORTS and wrong in (2**63, 2**64 - 1):
                    continue
                arguments, keywords = [], {}
                for one in parameters:
                    value = wrong if one is chosen else RIGHT.get(one.name)
                    if one.kind is one.VAR_KEYWORD:
                        keywords["state_limit"] = wrong if one is chosen else 99
                        keywords["time_limit"] = 1
                    elif one.default is one.empty or one.kind is one.POSITIONAL_ONLY:
                        arguments.append(value)
                    elif one is chosen:
                        keywords[one.name] = wrong
                try:
                    with warnings.catch_warnings():
                        warnings.simplefilter("ignore")
                        result = call(*arguments, **keywords)
                        if isinstance(result, placet.Picture):
                            _ = result.svg
                except expected as error:
                    assert not isinstance(error, placet.InternalError), (call, chosen, error)
                    refusals += 1
    assert refusals > len(calls)


@pytest.mark.parametrize(
    "budget", [{"timeout": 1}, {"time_limit": "1"}, {"progress": 1}, {"cancel": True}]
)
def test_a_mistyped_budget_is_a_type_error(budget):
    for call in ENDLESS.count, ENDLESS.states:
        with pytest.raises(TypeError):
            call(**budget)


def test_deep_input_is_refused_on_a_small_stack(script):
    assert (
        script("""
        import placet, threading
        def work():
            try:
                placet.parse("<p>").check("(" * 100_000 + "p" + ")" * 100_000)
            except placet.Error:
                print("refused")
        threading.stack_size(256 * 1024)
        threading.Thread(target=work).start()
    """)
        == "refused"
    )


def test_the_command(examples):
    net = str(examples / "nets/philosophers.pn")
    installed = [str(Path(sys.executable).with_name("placet"))]
    for command in installed, [sys.executable, "-m", "placet"]:

        def run(*arguments, command=command):
            return subprocess.run(
                [*command, *arguments], capture_output=True, text=True, check=False
            )

        assert json.loads(run("states", net, "-D", "n=3", "--json").stdout)["states"] == "26"
    assert run("--version").stdout.split() == ["placet", placet.__version__]
    statuses = [run("info", "none.pn"), run("nothing"), run("states", net, "--state-limit", "1")]
    assert [done.returncode for done in statuses] == [1, 2, 3]


def test_the_command_has_the_editor_and_ends_on_ctrl_c(examples, tmp_path):
    command = [sys.executable, "-m", "placet", "edit", str(examples / "nets/bus.pn"), "--no-open"]
    environment = os.environ | {"PLACET_STATE_DIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as editor:
        try:
            address = editor.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                assert b"<html" in page.read()
            editor.send_signal(signal.SIGINT)
            assert editor.wait(60) == 0
        finally:
            editor.kill()
