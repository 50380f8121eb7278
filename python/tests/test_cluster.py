"""Two threads stand for two processes, on the loopback address."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import placet

NET = placet.parse("for i = 1 to 10 { flip[i]: off[i] -> on[i]; <off[i]> }")


@pytest.fixture
def hosts():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return [f"127.0.0.1:{server.getsockname()[1]}" for server in (one, two)]


def test_each_process_gets_the_result(hosts, tmp_path):
    (tmp_path / "hosts").write_text("\n".join(hosts))

    def search(process):
        listed = [hosts, tmp_path / "hosts"][process]
        cluster = placet.Cluster(NET, listed, process, checkpoint=tmp_path / "saved")
        stopped = cluster.count(state_limit=100)
        return stopped.complete, cluster.count().states, len(cluster.check(placet.DEADLOCK).witness)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(search, [0, 1])) == [(False, 1024, 10)] * 2


def test_a_missing_process_is_named(hosts):
    with pytest.raises(OSError, match=r"process 1 .* did not arrive"):
        placet.Cluster(NET, hosts, 0, wait=0.05).count()
