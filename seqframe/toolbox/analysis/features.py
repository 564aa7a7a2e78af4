"""A scikit-learn transformer: mine the training sequences, and mark the patterns in any."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from seqframe.api.data import as_database
from seqframe.api.mining import compose, mine
from seqframe.arrays import Array
from seqframe.database import Database, as_read
from seqframe.errors import InputError, OptionError
from seqframe.registry.options import MineKeywords, QuestionKeywords
from seqframe.toolbox.analysis.finding.lookup import read_for, unweighted
from seqframe.toolbox.analysis.finding.matches import matrix
from seqframe.toolbox.analysis.groups.labels import index_of
from seqframe.toolbox.extras import extra

if not TYPE_CHECKING:
    extra("sklearn", "sklearn")

from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

# scikit-learn finds an estimator's parameters in the signature of `__init__`.
_Parameters: Any = attrs.make_class(
    "_Parameters",
    {
        "min_support": attrs.field(default=None),
        **{
            keyword: attrs.field(default=None, kw_only=True)
            for keyword in MineKeywords.__annotations__
        },
    },
    eq=False,
    repr=False,
)


class PatternFeatures(_Parameters, TransformerMixin, BaseEstimator):
    """A 0 or 1 for each sequence and each pattern that `fit` found. They are in `patterns_`.

    It takes the keywords of `seqframe.mine`, and a grid search can vary each. `X` is a `Database`,
    a list of sequences or a list of timelines.

    Examples
    --------
    >>> features = seqframe.PatternFeatures(2).fit([["a", "b"], ["a", "c"]])
    >>> features.transform([["a"], ["b"]]).toarray().tolist()
    [[1], [0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Mine `X`. If `y` has an index, it must list the ids of `X` in their order."""
        given = {key: value for key, value in self.get_params(False).items() if value is not None}
        question = {key: given[key] for key in given.keys() & QuestionKeywords.__annotations__}
        database = as_database(self._data(X, reset=True), columns=compose(**question).columns)
        _check_alignment(_ids(X, database), index_of(y))
        patterns = mine(database, **given)
        if not len(patterns):
            raise OptionError("No pattern was found, so there is no feature. Lower min_support.")
        self.patterns_ = patterns
        return self

    def transform(self, X: Any) -> Any:
        """A sparse array of sequences by patterns, or the frame that `set_output` asks for."""
        check_is_fitted(self, "patterns_")
        database = read_for(
            self.patterns_, self._data(X, reset=False), unweighted(self.patterns_, {})
        )
        held = matrix(self.patterns_, database, threads=self.threads)
        chosen = getattr(self, "_sklearn_output_config", {})
        output = chosen.get("transform", get_config()["transform_output"])
        if output == "default":
            return held.tocsr()
        if output == "pandas":
            return extra("pandas", "sklearn").DataFrame(held.toarray(), index=_ids(X, database))
        return held.toarray()

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each pattern as text, such as `<a (b c)>`."""
        check_is_fitted(self, "patterns_")
        return np.array([*map(str, self.patterns_)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _data(self, X: Any, reset: bool) -> Any:
        """Only a matrix, whose rows are sequences of one length, has `n_features_in_`."""
        if reset:
            self.__dict__.pop("n_features_in_", None)
        if isinstance(X, Database):
            return X
        if _is_matrix(X):
            X = validate_data(self, X, reset=reset, dtype=None).tolist()
        elif len(getattr(X, "shape", ())) == 1:
            X = list(X)  # an array or a column of lists
        if isinstance(X, list | tuple) and _holds_timelines(X):
            return Database.from_timelines(X)
        return X


def _is_matrix(X: Any) -> bool:
    """Whether this is an array of items, and not a table of events or a column of sequences."""
    if hasattr(X, "columns"):
        return False
    if len(getattr(X, "shape", ())) == 1:
        return isinstance(X, np.ndarray) and X.dtype != object
    return hasattr(X, "shape") or hasattr(X, "__array__")


def _holds_timelines(sequences: Sequence[Any]) -> bool:
    events = (each[0] for each in sequences if isinstance(each, list | tuple) and each)
    first = next(events, None)
    return isinstance(first, list | tuple) and bool(first) and isinstance(first[-1], list | tuple)


def _ids(X: Any, database: Database) -> Any:
    """What `X` calls its sequences, if it names them."""
    is_series = index_of(X) is not None and len(X.shape) == 1
    return X.index if is_series else database.ids


def _check_alignment(ids: Any, index: Any) -> None:
    """scikit-learn pairs sequences and labels by position, whatever their ids."""
    if ids is None or index is None:
        return
    if len(ids) != len(index):
        raise InputError(f"There are {len(index):,} labels for {len(ids):,} sequences.")
    for name, labelled in zip(ids, index, strict=True):
        if as_read(name) != as_read(labelled):
            raise InputError(
                f"The sequence {name!r} would get the label of {labelled!r}, since scikit-learn "
                "pairs them by position. Pass y.loc[database.ids], or y.to_numpy() if its order "
                "is right."
            )
