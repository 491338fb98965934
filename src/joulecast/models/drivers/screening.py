"""Grey relational analysis (Deng 1989): how closely each candidate's curve follows the target's.

Grades depend on the whole set of candidates, and say nothing about cause.
"""

import numpy as np

DISTINGUISHING = 0.5  # Deng's ρ
PASS_MARK = 0.7  # a candidate is kept if its grade exceeds this


def grey_grades(target: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Returns a grade up to 1 for each column of `candidates`. Each series is first divided by its size."""
    series = np.column_stack([target, candidates])
    sizes = np.abs(series).mean(axis=0)
    scaled = series / np.where(sizes > 0, sizes, 1.0)
    gaps = np.abs(scaled[:, 1:] - scaled[:, :1]).round(12)
    if not gaps.any():
        return np.ones(gaps.shape[1])
    cushion = DISTINGUISHING * gaps.max()
    return ((gaps.min() + cushion) / (gaps + cushion)).mean(axis=0)
