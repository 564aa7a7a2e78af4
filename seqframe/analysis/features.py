"""A scikit-learn transformer: mine the training sequences, and mark the patterns in any."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from seqframe.analysis.matches import extra, matrix
from seqframe.arrays import Array
from seqframe.composition import as_database
from seqframe.database import Database
from seqframe.errors import OptionError
from seqframe.mining import mine
from seqframe.threshold import MinSupport

if not TYPE_CHECKING:
    extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted


class PatternFeatures(TransformerMixin, BaseEstimator):
    """A 0 or 1 for each sequence and each pattern that `fit` found. They are in `patterns_`.

    It takes the keywords of `seqframe.mine`, and a grid search can vary each. `X` is a `Database`,
    a list of sequences or a list of timelines.
    """

    def __init__(self, min_support: MinSupport = None, **keywords: Any) -> None:
        self.min_support = min_support
        self._keywords = keywords

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"min_support": self.min_support, **self._keywords}

    def set_params(self, **params: Any) -> Self:
        self.min_support = params.pop("min_support", self.min_support)
        self._keywords = {**self._keywords, **params}
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        self.patterns_ = mine(_database(X), self.min_support, **self._keywords)
        if not len(self.patterns_):
            raise OptionError("No pattern was found, so there is no feature. Lower min_support.")
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return matrix(self.patterns_, _database(X), threads=self._keywords.get("threads")).tocsr()

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([*map(str, self.patterns_)], object)

    def __repr__(self) -> str:
        given = (f"{key}={value!r}" for key, value in self.get_params().items())
        return f"PatternFeatures({', '.join(given)})"


def _database(sequences: Any) -> Database:
    if len(getattr(sequences, "shape", ())) == 1 and not isinstance(sequences, Database):
        sequences = list(sequences)  # an array or a column of lists
    if isinstance(sequences, list | tuple):
        events = (each[0] for each in sequences if isinstance(each, list | tuple) and each)
        first = next(events, None)
        if isinstance(first, list | tuple) and first and isinstance(first[-1], list | tuple):
            return Database.from_timelines(sequences)
    return as_database(sequences)
