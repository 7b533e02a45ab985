"""The networks as scikit-learn estimators."""

import inspect
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from nbtrain.api import train
from nbtrain.data import review
from nbtrain.data.columns import is_numeric
from nbtrain.data.table import as_table, attach
from nbtrain.errors import NbtrainError
from nbtrain.options import Capability, settings_of
from nbtrain.problems.dataset import roles
from nbtrain.recipe import ProblemName, Recipe
from nbtrain.trainers import TRAINERS

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError('nt.Regressor and nt.Classifier need scikit-learn: "pip install scikit-learn".') from error

_SET_BY_FIT = "target", "problem", "leave_out"
_OF_TRAINERS = {name: None for kind in TRAINERS.values() if kind.needs == "layers" for name in settings_of(kind)}


def _defaults(targets: Capability) -> dict[str, Any]:
    """Return the parameters of an estimator: every setting that applies, and scikit-learn's usual two."""
    settings = settings_of(Recipe).values()
    applying = [each for each in settings if each.option.needs in (None, "layers", targets)]
    own = {each.name: each.default for each in applying if each.name not in _SET_BY_FIT}
    return own | {"split": (1, 0, 0)} | _OF_TRAINERS | {"random_state": None, "n_jobs": None}


class _Network(BaseEstimator):  # type: ignore[misc]
    """What both estimators do. A subclass that names its problem gets an ``__init__`` with that problem's settings."""

    _problem: ClassVar[ProblemName]
    _parameters: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, **options: Any) -> None:
        if "_parameters" in vars(cls):
            kind = inspect.Parameter
            keywords = [kind(name, kind.KEYWORD_ONLY, default=value) for name, value in cls._parameters.items()]
            signature = inspect.Signature([kind("self", kind.POSITIONAL_OR_KEYWORD), *keywords])

            def __init__(self: Any, **settings: Any) -> None:
                vars(self).update(cls._parameters | signature.bind(self, **settings).kwargs)

            __init__.__signature__ = signature  # type: ignore[attr-defined]
            cls.__init__ = __init__  # type: ignore[method-assign]
        super().__init_subclass__(**options)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        """Check X as scikit-learn does, but leave a DataFrame its categories."""
        if isinstance(X, pd.DataFrame):
            table = as_table(validate_data(self, X, reset=reset, skip_check_array=True))
        else:
            least = 2 if reset else 1
            array = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan", ensure_min_samples=least)
            table = as_table(pd.DataFrame(array, columns=[f"x{at}" for at in range(array.shape[1])], copy=False))
        if reset:
            self._columns = list(table.columns)
        return table if reset else table.set_axis(self._columns, axis=1)

    def _fit(self, table: pd.DataFrame, y: Any, names: Any) -> Self:
        check_consistent_length(table, y)
        settings = {name: getattr(self, name) for name in self._parameters}
        random_state, n_jobs = settings.pop("random_state"), settings.pop("n_jobs")
        settings = {name: value for name, value in settings.items() if value is not None or name not in _OF_TRAINERS}
        if self.seed is None and random_state is not None:
            drawn = check_random_state(random_state).randint(1_000_000)
            settings["seed"] = random_state if isinstance(random_state, int) else drawn
        if self.inputs is None:
            settings["inputs"] = _inputs(table, roles(Recipe().changed(**settings)))
        names = [str(name) for name in names]
        apart = len(set(names) - set(table.columns)) == np.reshape(y, (len(y), -1)).shape[1]
        targets = pd.DataFrame(y, columns=names) if apart else pd.DataFrame(y).add_prefix("target_")
        while targets.columns.isin(table.columns).any():  # a feature stays one, even if it equals the target
            targets = targets.add_suffix("_")
        table, target = attach(table, targets, "target")
        run = train(table, list(target), problem=self._problem, progress=False, n_jobs=n_jobs, **settings)
        if any(member.stop == "user" for member in run.snapshot.members):
            raise KeyboardInterrupt  # or a grid search would go on to its next fit
        self.run_ = run
        self.n_iter_ = run.epoch
        return self

    def _outputs(self, X: Any) -> np.ndarray[Any, Any]:
        check_is_fitted(self, "run_")
        return self.run_.snapshot.predictor.outputs(self._table(X, reset=False))


def _inputs(table: pd.DataFrame, taken: list[str]) -> list[str]:
    """Keep every numeric feature, as any estimator does, and those of the others that are categories."""
    free = [name for name in table.columns if name not in taken]
    inputs = [
        name for name in free if is_numeric(table[name]) or not review.flaw(review.Cells.of(table[name]), len(table))
    ]
    if not inputs:
        raise NbtrainError("X has no column of numbers or categories to learn from. Add one.")
    return inputs


def _names(y: Any) -> list[Any]:
    if y is None:
        raise NbtrainError("This estimator requires y to be passed, but the target y is None.")
    return list(y.columns) if isinstance(y, pd.DataFrame) else [getattr(y, "name", None) or "target"]


class Regressor(RegressorMixin, _Network):  # type: ignore[misc]
    """A network that predicts one or several numbers.

    Parameters
    ----------
    **settings
        Those of `nbtrain.train`, the trainers' own included. `split` is (1, 0, 0), so no row is kept for a test.
    random_state : int or RandomState, optional
        Gives the seed, where `seed` does not.
    n_jobs : int, optional
        Processes for restarts and committees.

    Attributes
    ----------
    run_ : Run
        The trained run, with its analyses and exports.
    """

    _problem = "fitting"
    _parameters = _defaults("numbers")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Train on an array, or on a DataFrame that may have categories. NaN in X is a missing value."""
        names, table = _names(y), self._table(X, reset=True)
        y = check_array(y, ensure_2d=False, dtype=float, input_name="y")
        self._flat = y.ndim == 1
        return self._fit(table, y, names)

    def predict(self, X: Any) -> np.ndarray[Any, Any]:
        """Return the predictions, shaped as y was."""
        outputs = self._outputs(X)
        return outputs[:, 0] if self._flat else outputs


class Classifier(ClassifierMixin, _Network):  # type: ignore[misc]
    """A network that predicts a class. Its parameters and ``run_`` are as for `Regressor`.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted, in the order of `predict_proba`'s columns.
    """

    _problem = "classification"
    _parameters = _defaults("classes")

    def fit(self, X: Any, y: Any) -> Self:
        """Train on an array, or on a DataFrame that may have categories. NaN in X is a missing value."""
        names, table = _names(y), self._table(X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        return self._fit(table, y, names)

    def predict_proba(self, X: Any) -> np.ndarray[Any, Any]:
        """Return each row's probability of each of ``classes_``."""
        outputs = self._outputs(X)
        chances = np.zeros((len(outputs), len(self.classes_)))  # a class that only test rows had stays at 0
        chances[:, pd.Index(self.classes_).get_indexer(self.run_.snapshot.predictor.decoding.index)] = outputs  # type: ignore[union-attr]
        return chances

    def predict(self, X: Any) -> np.ndarray[Any, Any]:
        """Return each row's likeliest class."""
        chosen = self.predict_proba(X).argmax(axis=1)
        labels: np.ndarray[Any, Any] = self.classes_[chosen]
        return labels
