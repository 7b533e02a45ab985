"""Where the training rows lie: each input's range, and how near to them a point must be to count as inside."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from nbtrain.analyses.probing.scaled_inputs import ScaledInputs
from nbtrain.arrays import Floats, Integers, Mask
from nbtrain.heartbeat import beat
from nbtrain.problems.problem import Problem
from nbtrain.training.snapshot import Snapshot

_SEED = 7919  # not one that simulated data are likely to share
_SAMPLE_ROWS = 4000
_SPACING_ROWS = 1000
_PAIRS = 2**18  # distances at a time
_SPARSEST = 0.99  # the share of training rows whose nearest neighbour sets the scale of "near"
_SLACK = 1.25
_LEAST_REACH = 0.25  # standard deviations: a gap narrower than this is no gap, however dense the data
_regions: "WeakKeyDictionary[Problem, Region]" = WeakKeyDictionary()


class Region:
    """The rows that a model learnt from.

    Attributes
    ----------
    rows : ndarray
        Their positions in the table, shuffled, so that the first few are a fair sample.
    low, high : ndarray
        Each input's range, in the user's units.
    """

    def __init__(self, problem: Problem, rows: Integers) -> None:
        self.columns, self.values, self.scaled = problem.data.inputs, problem.data.values, ScaledInputs.of(problem)
        self.rows = np.random.default_rng(_SEED).permutation(rows)
        ranges = [(np.fmin.reduce(known), np.fmax.reduce(known)) for known in (each[rows] for each in self.values.T)]
        self.low, self.high = np.nan_to_num(ranges).T
        self.sample = self.values[self.rows[:_SAMPLE_ROWS]]

    @property
    def names(self) -> list[str]:
        """The inputs' names."""
        return [column.name for column in self.columns]

    @cached_property
    def numeric(self) -> Mask:
        """Which inputs are numbers, and not categories."""
        return np.array([column.categories is None for column in self.columns])

    @cached_property
    def typical(self) -> Floats:
        """Each input's median, or its commonest category."""
        typical: Floats = self.low.copy()
        for number, column in enumerate(self.values[self.rows[: 25 * _SAMPLE_ROWS]].T):
            if len(known := column[~np.isnan(column)]):
                typical[number] = np.median(known) if self.numeric[number] else np.bincount(known.astype(int)).argmax()
        return typical

    def span(self, number: int, points: int) -> Floats:
        """Return even steps over an input's range, or all its categories."""
        if categories := self.columns[number].categories:
            return np.arange(len(categories), dtype=float)
        return np.linspace(self.low[number], self.high[number], points if self.high[number] > self.low[number] else 1)

    @cached_property
    def _standard(self) -> tuple[Floats, Floats]:
        scaled = self.scaled(self.sample)
        measured = self.numeric[self.scaled.owners] & ~self.scaled.flags & (np.ptp(scaled, axis=0) > 0)
        return scaled.mean(axis=0), np.where(measured, scaled.std(axis=0), 1)

    def places(self, values: Floats) -> Floats:
        """Return rows as points between which distances count: numbers in standard deviations, categories coded."""
        centre, spread = self._standard
        return np.clip((self.scaled(values) - centre) / spread, -1e6, 1e6).astype(np.float32)

    @cached_property
    def landmarks(self) -> Floats:
        """The places of the sample."""
        return self.places(self.sample)

    @cached_property
    def reach(self) -> float:
        """How far from the nearest training row a point may be, and still be among them."""
        return reach_of(self.landmarks)

    def beyond(self, values: Floats) -> Floats:
        """Return how far each cell lies above (or, negative, below) its input's range, as a share of that range."""
        excess = np.nan_to_num(values - np.clip(values, self.low, self.high))
        shares: Floats = excess * self.numeric / np.where(self.high > self.low, self.high - self.low, 1)
        return shares

    def distances(self, values: Floats, pairs: float = 3e8) -> Floats:
        """Return each row's distance from the training rows.

        Rows that are far from the sample are measured again, against as many others as `pairs` of distances allow.
        """
        chunks = range(0, len(values), 25 * _SAMPLE_ROWS)
        places = np.concatenate([self.places(values[start : start + chunks.step]) for start in chunks])
        distances = nearest_distances(places, self.landmarks)
        far = np.flatnonzero(distances > self.reach)
        others = self.rows[_SAMPLE_ROWS : _SAMPLE_ROWS + min(int(pairs / max(len(far), 1)), 50 * _SAMPLE_ROWS)]
        if len(far) and len(others):
            again = nearest_distances(places[far], self.places(self.values[others]))
            distances[far] = np.minimum(distances[far], again)
        return distances


def region_of(snapshot: Snapshot) -> Region:
    """Return a run's training region. It is the same for every snapshot of the run, and is worked out once."""
    problem = snapshot.problem
    if problem not in _regions:
        _regions[problem] = Region(problem, np.flatnonzero(problem.usable & problem.data.fitted(snapshot.recipe)))
    return _regions[problem]


def nearest_distances(points: Floats, others: Floats, skip_own: bool = False) -> Floats:
    """Return each point's Euclidean distance to the nearest of `others`, which with `skip_own` begin with them."""
    padded = np.vstack([-2 * others.T, np.einsum("ij,ij->i", others, others)])
    nearest, step = np.empty(len(points), int), max(_PAIRS // len(others), 16)
    for start in range(0, len(points), step):
        beat()
        chunk = points[start : start + step]
        ranks = np.hstack([chunk, np.ones((len(chunk), 1), chunk.dtype)]) @ padded
        if skip_own:
            np.fill_diagonal(ranks[:, start:], np.inf)
        nearest[start : start + step] = ranks.argmin(axis=1)
    distances: Floats = np.linalg.norm(points - others[nearest], axis=1).astype(float)
    return distances


def reach_of(places: Floats) -> float:
    """Return a distance within which nearly all of these shuffled points have a different one."""
    keys = places.astype(float) @ np.random.default_rng(_SEED).normal(size=places.shape[1])
    distinct = places[np.sort(np.unique(keys.round(9), return_index=True)[1])]
    spacings = nearest_distances(distinct[:_SPACING_ROWS], distinct, skip_own=True)
    return max(_SLACK * float(np.quantile(spacings, _SPARSEST)), _LEAST_REACH)
