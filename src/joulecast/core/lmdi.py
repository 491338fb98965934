"""The logarithmic mean Divisia index (LMDI-I): the change in a product, split among its factors."""

import numpy as np


def log_mean_split(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Returns each factor's part in the change of the product. Factors lie along the last axis.

    Where the product starts or ends at 0, the factors that are 0 share the whole change: the limit as they
    shrink. Beside a 0, a factor may be NaN, as 0/0 is. A factor that changes sign makes every part NaN.
    """
    vanishing = (before == 0) | (after == 0)
    was, now = (
        np.where((each == 0).any(axis=-1), 0, each.prod(axis=-1))[..., None] for each in (before, after)
    )
    with np.errstate(all="ignore"):
        logs = np.log(after / before)
        growth = logs.sum(axis=-1, keepdims=True)
        parts = was * np.where(growth == 0, 1, np.expm1(growth) / growth) * logs
        shared = (now - was) * vanishing / vanishing.sum(axis=-1, keepdims=True)
    return np.where(vanishing.any(axis=-1, keepdims=True), shared, parts)
