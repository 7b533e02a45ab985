"""What sets groups of rows apart, in the user's units."""

import numpy as np
import pandas as pd

from nbtrain.analyses.common.measured import measured_inputs
from nbtrain.analyses.common.wording import joined
from nbtrain.analyses.maps.overlay import commonest, means
from nbtrain.arrays import Integers
from nbtrain.charts import Axis, Bars, Cells, Chart, number, percent
from nbtrain.charts.tables import cell_text
from nbtrain.training.snapshot import Snapshot

MOST_SIDE_BY_SIDE = 12
_MOST_INPUTS = 15
_TELLING = 0.5  # standard deviations


class Portraits:
    """Each group's mean of each input, or its commonest category.

    Attributes
    ----------
    table : DataFrame
        Groups by inputs.
    departures : ndarray
        Groups by inputs: how far that lies from all the rows', in standard deviations. A category counts as 1 in
        the rows that have it.
    """

    def __init__(self, snapshot: Snapshot, rows: Integers, groups: Integers, index: "pd.Index[int]") -> None:
        self.index, self.sizes = index, np.bincount(groups, minlength=len(index))
        columns, departures, overall, self._shares = {}, [], [], {}
        for column, cells in measured_inputs(snapshot).items():
            values = cells[rows]
            known = values[~np.isnan(values)]
            if column.categories:
                leaders, most, counted = commonest(values, groups, len(index))
                usual = (np.bincount(known.astype(int), minlength=len(column.categories)) / len(known))[leaders]
                own, spread = most / counted, np.sqrt(usual * (1 - usual))
                columns[column.name], self._shares[column.name] = np.array([*column.categories, None])[leaders], own
            else:
                columns[column.name] = own = means(values, groups, len(index)).astype(float)
                usual = np.full(len(index), known.sum() / len(known))
                spread = np.sqrt(np.square(known - usual[0]).sum() / len(known))
            departures.append(np.where(spread > 1e-13 * np.abs(usual), (own - usual) / spread, 0 * own))
            overall.append(usual)
        self.table, self.departures, self._overall = (
            pd.DataFrame(columns, index),
            np.array(departures).T,
            np.array(overall).T,
        )
        self.names = list(columns)

    def most_distinct(self) -> int:
        """Return the group that departs most from all rows, counting its size."""
        return int((np.nansum(np.square(self.departures), axis=1) * self.sizes).argmax())

    def described(self, group: int) -> str:
        """Say in a clause what sets a group apart."""
        sizes = np.nan_to_num(np.abs(self.departures[group]))
        telling = [place for place in np.argsort(-sizes, kind="stable")[:3].tolist() if sizes[place] >= _TELLING]
        traits = []
        for place in telling:
            name, usual = self.names[place], self._overall[group, place]
            if name in self._shares:
                share = percent(self._shares[name][group])
                traits.append(f'"{name}" is {self._cell(group, place)} in {share} of them ({percent(usual)} overall)')
            else:
                side = "high" if self.departures[group, place] > 0 else "low"
                traits.append(f'"{name}" is {side} ({self._cell(group, place)} against {number(usual)})')
        return joined(traits) or "no input is half a standard deviation from the mean"

    def bars(self, group: int) -> Chart:
        """Draw one group's departures, largest first."""
        shown = np.argsort(-np.nan_to_num(np.abs(self.departures[group])), kind="stable")[:_MOST_INPUTS].tolist()
        texts = [self._cell(group, place) for place in shown]
        bars = Bars(np.arange(len(shown)), self.departures[group, shown], horizontal=True, texts=texts)
        x, y = Axis("standard deviations from all rows"), Axis(categories=[self.names[place] for place in shown])
        return Chart(f"Profile of {self.index.name} {group}", [bars], x, y, note=self._note())

    def side_by_side(self) -> Chart:
        """Draw every group's values, coloured by their departures."""
        ranked = np.argsort(-np.nan_to_num(np.abs(self.departures)).max(axis=0), kind="stable")
        shown = np.sort(ranked[:_MOST_INPUTS])
        y, x = np.divmod(np.arange(len(shown) * len(self.index)), len(self.index))
        texts = [self._cell(group, place) for group, place in zip(x.tolist(), shown[y].tolist(), strict=True)]
        shading = np.clip(self.departures[x, shown[y]], -2, 2)
        cells = Cells(x, y, shading, "deviations from all rows", shades="diverging", limits=(-2, 2), texts=texts)
        across = Axis(
            str(self.index.name), categories=[f"{group} ({size:,} rows)" for group, size in enumerate(self.sizes)]
        )
        down = Axis(categories=[self.names[place] for place in shown])
        return Chart(f"Profile of each {self.index.name}", [cells], across, down, width=2, note=self._note())

    def _cell(self, group: int, place: int) -> str:
        return cell_text(self.table.iat[group, place], 3)

    def _note(self) -> str:
        return f"The {_MOST_INPUTS} of {len(self.names):,} inputs that depart most." * (len(self.names) > _MOST_INPUTS)
