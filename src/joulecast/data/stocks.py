"""Adds a study's stocks to its data, in turn with the formulas that they use and that use them."""

from __future__ import annotations

import graphlib
from collections.abc import Mapping

from joulecast.core.errors import InputError, about
from joulecast.core.panel import Panel
from joulecast.core.stocks import StockSpec, with_stock
from joulecast.data.derived import with_derived
from joulecast.data.formulas import Formula
from joulecast.data.gaps import GapRules
from joulecast.data.names import matches, resolve


def under_known_names(stocks: Mapping[str, StockSpec], names: list[str]) -> dict[str, StockSpec]:
    """Renames each stock and its inflow as the data name them. A stock that they lack keeps its name."""
    in_data = {name: resolve("series", name, names) if matches(name, names) else name for name in stocks}
    known, named = list(dict.fromkeys([*names, *in_data.values()])), {}
    for name, stock in stocks.items():
        with about(f"stocks.{name}.inflow"):
            named[in_data[name]] = stock.model_copy(update={"inflow": resolve("series", stock.inflow, known)})
    return named


def with_stocks_and_derived(
    panel: Panel, stocks: Mapping[str, StockSpec], formulas: Mapping[str, Formula], rules: GapRules
) -> tuple[Panel, list[str]]:
    for name in stocks.keys() & formulas.keys():
        raise InputError("it is a derived series too. Keep one of the two.", key=f"stocks.{name}")
    uses = {name: each.names for name, each in formulas.items()} | {n: (s.inflow,) for n, s in stocks.items()}
    try:
        order = list(graphlib.TopologicalSorter(uses).static_order() if stocks else formulas)
    except graphlib.CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise InputError(f"{circle}. Give an inflow that does not rest on its stock.", key="stocks") from None
    notes: list[str] = []
    for name in order:
        if name in stocks:
            panel = with_stock(panel, name, stocks[name])
        elif name in formulas:
            panel, its_notes = with_derived(panel, {name: formulas[name]}, rules)
            notes += its_notes
    return panel, notes
