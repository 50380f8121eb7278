"""Explicit search across machines."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native
from ._checking import Checks, Count, counted
from ._values import Budget, Path, natural, raw_net

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._net import Net


class Cluster(Checks):
    """One of several processes that list the states of a net together.

    `hosts` is a list with a `host:port` for each process, or a file with one on each line, and
    `process` is the position of this one. Each process makes the same calls and gets the same
    results: counts, bounds, deadlock, reachability and invariants. A call waits `wait` seconds for
    the others. With `checkpoint`, a folder, it saves its work there and resumes from it.
    If a process is lost, `count` raises `OSError`, and what `check` has not decided is unknown.

    The traffic is neither encrypted nor authenticated, so it is for a trusted network.
    """

    def __init__(
        self,
        net: Net,
        hosts: Iterable[str] | Path,
        process: int,
        *,
        threads: int = 1,
        wait: float = 8,
        checkpoint: Path | None = None,
        checkpoint_every: float = 60,
        assume_bounded: bool = False,
    ) -> None:
        listed = hosts if isinstance(hosts, str | os.PathLike) else list(hosts)
        checkpoints = None if checkpoint is None else (checkpoint, checkpoint_every)
        self.net, self._process = net, natural(process, "process")
        threads = natural(threads, "threads", least=1)
        self._raw = _native.Cluster(
            raw_net(net), listed, process, threads, wait, checkpoints, assume_bounded
        )

    def __repr__(self) -> str:
        return f"<Cluster process {self._process} of {self.net!r}>"

    def _decide(self, asked: list[_native._Question], budget: Budget) -> list[_native._Answered]:
        return self._raw.check(asked, budget)

    def count(self, **budget: Unpack[Budget]) -> Count:
        """As `Net.count`, by listing the states."""
        return counted(self.net, self._raw.count(budget))
