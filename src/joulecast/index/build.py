"""Build an index from a panel."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from joulecast.core.errors import InputError, unknown
from joulecast.core.panel import Panel
from joulecast.core.settings import Choice, Years, checked
from joulecast.index import cautions, explain, robustness
from joulecast.index.fitted import FittedIndex
from joulecast.index.matrix import IndicatorMatrix
from joulecast.index.registry import make_index
from joulecast.index.rules.base import Indicators
from joulecast.index.scored import Scored, outside
from joulecast.index.settings import IndexSpec
from joulecast.index.spec import Indicator, as_written

Period = Years | Mapping[str, int] | tuple[int, int] | None


def build_index(
    panel: Panel,
    directions: Mapping[str, Any],
    method: Choice = "entropy",
    reference_years: Period = None,
    **settings: Any,
) -> Index:
    """Builds an index. `directions` gives each indicator "higher", "lower", or a mapping as in a study.

    `settings` are those of the `index` group. The reference years are all years by default. An indicator
    that is constant or missing gets a warning, since a caller may never read `cautions`.
    """
    choice = (method if isinstance(method, dict) else {"name": method}) | settings
    index = index_of(panel, directions, choice, reference_years)
    for caution in cautions.left_out(index.scored):
        warnings.warn(caution, stacklevel=3)
    return index


def index_of(
    panel: Panel,
    directions: Mapping[str, Any],
    method: Choice,
    reference_years: Period,
    apart: Collection[str] = (),
) -> Index:
    """Builds an index, in which the entities `apart` are scored but do not affect scales or weights."""
    chosen = make_index(method)
    if chosen is None:
        raise InputError("The method 'none' builds no index. Choose a weighting rule, such as 'entropy'.")
    indicators = _indicators(panel, directions, chosen)
    if isinstance(reference_years, tuple | list | range) and reference_years:
        reference_years = {"from": reference_years[0], "to": reference_years[-1]}
    period = checked(Years, reference_years or {}, "reference_years")
    matrix = IndicatorMatrix.of(panel, tuple(indicators))
    reference = matrix.reference(period, apart)
    scored = Scored(matrix, FittedIndex(chosen, indicators, matrix.values[reference]), reference)
    return Index(scored, _scores(scored), _weights(scored, panel))


@dataclass(frozen=True, eq=False)
class Index:
    scored: Scored
    scores: pd.DataFrame  # entity, year, index, grade, and for several entities their rank in the year
    weights: pd.DataFrame  # indicator, weight, and each one's direction and reference range

    def __repr__(self) -> str:
        return "\n\n".join([repr(self.scores), repr(self.weights), *self.cautions])

    @property
    def method(self) -> IndexSpec:
        return self.scored.method

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        return tuple(cautions.cautions(self.scored))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(cautions.notes(self.scored))

    @cached_property
    def subindices(self) -> pd.DataFrame:
        """The index of each dimension: `entity, year, dimension, weight, subindex`."""
        return explain.subindices(self.scored)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """A frame of `entity, year, indicator, value, score, contribution, shortfall, obstacle`."""
        return explain.contributions(self.scored, self.scored.cells)

    def change(self, first: int | None = None, last: int | None = None) -> pd.DataFrame:
        """Splits the index's change: `entity, from, to, indicator, score_from, score_to, change`."""
        return explain.change(self.scored, first or self.method.change_from, last or self.method.change_to)

    def robustness(self, seed: int = 0) -> pd.DataFrame:
        """Returns the 5% to 95% range of each score and rank over other methods, and each grade's share."""
        return robustness.robustness(self.scored, seed)

    @cached_property
    def one_at_a_time(self) -> pd.DataFrame:
        """How far the index moves under each other weighting rule, normalisation and aggregation."""
        return robustness.one_at_a_time(self.scored)

    @cached_property
    def leave_one_out(self) -> pd.DataFrame:
        return robustness.leave_one_out(self.scored)

    @cached_property
    def overlaps(self) -> pd.DataFrame:
        """Indicators that duplicate each other or pull against the index."""
        return cautions.overlaps(self.scored)


def _indicators(panel: Panel, directions: Mapping[str, Any], method: IndexSpec) -> Indicators:
    if not isinstance(directions, Mapping) or not directions:
        example = as_written(dict.fromkeys(panel.series_names[:3], "..."))
        raise InputError(
            "An index needs indicators, each with the direction that is better (higher or lower):\n"
            f"  indicators: {example}"
        )
    indicators = {}
    for name, written in directions.items():
        panel.require(name, "indicator")
        indicator = checked(Indicator, written, f"indicators.{name}")
        indicators[name] = indicator.model_copy(
            update={"label": indicator.label or panel.measure(name).label}
        )
    for name in dict.fromkeys(method.reverse):
        if name not in indicators:
            raise unknown("indicator in index.reverse:", name, indicators)
        if indicators[name].better == "closest":
            raise InputError(f"{name} is best closest to a value, which has no reverse. Change its 'better'.")
        opposite = "lower" if indicators[name].better == "higher" else "higher"
        indicators[name] = indicators[name].model_copy(update={"better": opposite})
    return indicators


def _scores(scored: Scored) -> pd.DataFrame:
    grading, cells = scored.method.grading, scored.cells
    index = scored.index[cells]
    places = grading.place(index)
    frame = scored.matrix.frame(cells).assign(index=index, grade=pd.Index(grading.names).take(places))
    if any(grading.meanings):
        frame["meaning"] = pd.Index(grading.meanings).take(places)
    if scored.has_several_entities:
        frame["rank"] = scored.ranks[cells]
    flags = {
        "outside_scale": outside(index),
        "estimated": (scored.matrix.filled.any(axis=-1) | ~scored.matrix.complete)[cells],
    }
    return frame.assign(**{name: marks for name, marks in flags.items() if marks.any()})


def _weights(scored: Scored, panel: Panel) -> pd.DataFrame:
    fitted_index = scored.fitted_index
    names, indicators = list(fitted_index.indicators), fitted_index.indicators.values()
    optional = {
        "unit": [panel.unit(name) for name in names],
        "goalposts": [
            "{:g} to {:g}".format(*scale.indicator.goalposts or ()) if scale.fixed else ""
            for scale in fitted_index.scales
        ],
        "label": [each.label for each in indicators],
        "dimension": [each.dimension for each in indicators],
    }
    return pd.DataFrame(
        {
            "indicator": names,
            "weight": fitted_index.weights,
            "better": [each.direction for each in indicators],
            "lowest": fitted_index.reference.min(axis=0),
            "highest": fitted_index.reference.max(axis=0),
            **{name: cells for name, cells in optional.items() if any(cells)},
        }
    )
