"""What exact and simulated measures have in common."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from ._results import Printed
from ._values import chosen

if TYPE_CHECKING:
    import pandas

_Figure = TypeVar("_Figure")


@dataclass(frozen=True, repr=False, kw_only=True)
class Measures(Printed, Generic[_Figure]):
    """Measures by transition and by place. Those that were not asked for are empty or `None`.

    Times are in milliseconds and rates are per millisecond, or in the unit of another tool's file.
    """

    throughput: dict[str, _Figure]
    """Each transition's firings in a unit of time."""
    utilisation: dict[str, _Figure]
    """Its mean number of firings in progress, or of busy servers."""
    mean_tokens: dict[str, _Figure]
    waiting_time: dict[str, _Figure]
    """How long a token stays in each place at which any arrive."""
    probabilities: dict[str, _Figure]
    """By each predicate that was given as `probability`."""
    distributions: dict[str, dict[int, _Figure]]
    """By each place that was given as `distribution`, and then by the number of tokens."""
    reach_probability: _Figure | None
    """The chance of reaching the goal, if there was one."""
    mean_time: _Figure | None
    """The mean time until the goal, over the runs that reach it."""

    def to_pandas(
        self, table: Literal["transitions", "places"] = "transitions"
    ) -> pandas.DataFrame:
        """The measures of the `transitions` or of the `places`, as floats."""
        import pandas

        tables = {
            "transitions": {"throughput": self.throughput, "utilisation": self.utilisation},
            "places": {"mean_tokens": self.mean_tokens, "waiting_time": self.waiting_time},
        }
        rows: dict[str, dict[str, float | None]] = {}
        for column, figures in chosen(table, tables).items():
            for name, figure in figures.items():
                rows.setdefault(name, {}).update(self._cells(column, figure))
        return pandas.DataFrame.from_dict(rows, orient="index", dtype=float).rename_axis(table[:-1])

    def _cells(self, column: str, figure: Any) -> dict[str, float | None]:
        return {column: float(figure)}


def measured(
    data: dict[str, Any], figure: Callable[[Any], object], predicates: list[str], has_goal: bool
) -> dict[str, Any]:
    """The fields of `Measures`, from a report."""
    fields: dict[str, Any] = {
        key: {name: figure(one) for name, one in data.get(key, {}).items() if one is not None}
        for key in ("throughput", "utilisation", "mean_tokens", "waiting_time")
    }
    chances = data.get("probabilities", [data["probability"]] if "probability" in data else [])
    fields["probabilities"] = dict(zip(predicates, map(figure, chances), strict=False))
    fields["distributions"] = {
        place: {int(tokens): figure(share) for tokens, share in shares.items()}
        for place, shares in data.get("distribution", {}).items()
    }
    reach = data.get("reach_probability", data.get("probability")) if has_goal else None
    for key, one in (("reach_probability", reach), ("mean_time", data.get("mean_time"))):
        fields[key] = None if one is None else figure(one)
    return fields
