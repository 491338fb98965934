"""Linear support vector regression, solved exactly by Mehrotra's interior-point method.

The objective is scikit-learn's `LinearSVR`: ½|w|² + C Σ max(0, |y - w·x| - ε). The intercept is the weight
of a column of ones, so it is penalised too. About eight Newton steps reach the optimum at any C, where
coordinate descent needs thousands of sweeps.

The dual has a variable in [0, 1] for each row and each side of the tube. `slack` holds those 2n variables
and then their distances from 1; `price` holds the multipliers that keep all 4n above 0.

A search's candidates take their steps together. They are the last axis of every array, and `c` is the
innermost loop, which the compiler turns into vector instructions.
"""

import numpy as np

from joulecast.core.compiled import kernel

GAP = 1e-7  # relative duality gap at which a fit stops
MOST_STEPS = 50
LANES = 16  # candidates that the compiled loops take at once; any left over would go one by one


def solve(inputs: np.ndarray, outputs: np.ndarray, penalties: np.ndarray, epsilons: np.ndarray) -> np.ndarray:
    """Returns the weights, the intercept last, for each pair of C and ε. Values should be of order 1."""
    design, count = np.ones((len(inputs), inputs.shape[1] + 1)), len(penalties)
    design[:, :-1] = inputs
    padded = np.arange(count if count <= LANES // 4 else count + -count % LANES) % count
    return _descend(design, outputs, 1.0 / penalties[padded], epsilons[padded]).T[:count]


@kernel
def _descend(design: np.ndarray, outputs: np.ndarray, ridges: np.ndarray, epsilons: np.ndarray) -> np.ndarray:
    (n, p), m = design.shape, len(ridges)
    # The spare row keeps the seven arrays from competing for the same lines of the processor's cache.
    work, factor = np.empty((7, 4 * n + 1, m)), np.empty((p, p, m))
    weights, move, active = np.zeros((p, m)), np.empty((p, m)), np.ones(m, np.bool_)
    gap, objective, centre, length = np.empty(m), np.empty(m), np.empty(m), np.empty(m)
    slack, price, slack_move, price_move, aim = work[0], work[1], work[2], work[3], work[4]
    inverse, scaling = work[5], work[6]
    for i in range(2 * n):  # a feasible start, at zero weights
        for c in range(m):
            excess = (outputs[i] if i < n else -outputs[i - n]) - epsilons[c]
            slack[i, c] = slack[2 * n + i, c] = 0.5
            price[i, c], price[2 * n + i, c] = max(-excess, 0.0) + 0.05, max(excess, 0.0) + 0.05
    for _ in range(MOST_STEPS):
        gap[:], objective[:], centre[:] = 0.0, 1e-6, 0.0
        for i in range(4 * n):
            for c in range(m):
                gap[c] += slack[i, c] * price[i, c]
                inverse[i, c], aim[i, c] = 1.0 / slack[i, c], -price[i, c]
        for i in range(2 * n):
            j = 2 * n + i
            for c in range(m):
                objective[c] += price[j, c]
                scaling[i, c] = 1.0 / (price[i, c] * inverse[i, c] + price[j, c] * inverse[j, c])
        for j in range(p):
            for c in range(m):
                objective[c] += 0.5 * weights[j, c] ** 2 * ridges[c]
        for c in range(m):
            active[c] &= gap[c] >= GAP * objective[c]
        if not active.any():
            break
        _factorise(design, scaling, ridges, factor)
        _newton(design, factor, work, move, length)
        for i in range(4 * n):
            for c in range(m):
                centre[c] += (slack[i, c] + length[c] * slack_move[i, c]) * (
                    price[i, c] + length[c] * price_move[i, c]
                )
        for c in range(m):
            centre[c] = (centre[c] / gap[c]) ** 3 * gap[c] / (4 * n)
        for i in range(4 * n):
            for c in range(m):
                aim[i, c] += (centre[c] - length[c] * slack_move[i, c] * price_move[i, c]) * inverse[i, c]
        _newton(design, factor, work, move, length)
        for c in range(m):
            active[c] &= np.isfinite(move[0, c])  # or rounding has overtaken the gap
            length[c] = 0.995 * length[c] if active[c] else 0.0
        for i in range(4 * n):
            for c in range(m):
                slack[i, c] += length[c] * slack_move[i, c]
                price[i, c] += length[c] * price_move[i, c]
        for j in range(p):
            for c in range(m):
                weights[j, c] += length[c] * move[j, c] if active[c] else 0.0
    return weights


@kernel
def _factorise(design: np.ndarray, scaling: np.ndarray, ridges: np.ndarray, factor: np.ndarray) -> None:
    """Fills in the Cholesky factor of I/C + X'DX, with its diagonal inverted, or NaN if there is none."""
    (n, p), m = design.shape, len(ridges)
    both, total = scaling[:n] + scaling[n : 2 * n], np.empty(m)
    for j in range(p):
        for k in range(j + 1):
            total[:] = 0.0
            for i in range(n):
                product = design[i, j] * design[i, k]
                for c in range(m):
                    total[c] += both[i, c] * product
            for i in range(k):
                for c in range(m):
                    total[c] -= factor[j, i, c] * factor[k, i, c]
            if k < j:
                for c in range(m):
                    factor[j, k, c] = total[c] * factor[k, k, c]
        for c in range(m):
            factor[j, j, c] = 1.0 / np.sqrt(total[c] + ridges[c])


@kernel
def _newton(
    design: np.ndarray, factor: np.ndarray, work: np.ndarray, move: np.ndarray, length: np.ndarray
) -> None:
    """Fills in the moves towards `aim`, and the largest share of them that stays in bounds."""
    (n, p), m = design.shape, len(length)
    price, slack_move, price_move = work[1], work[2], work[3]
    aim, inverse, scaling = work[4], work[5], work[6]
    net, total = np.empty((n, m)), np.empty(m)
    for i in range(2 * n):
        for c in range(m):
            slack_move[i, c] = (aim[i, c] - aim[2 * n + i, c]) * scaling[i, c]
    for i in range(n):
        for c in range(m):
            net[i, c] = slack_move[i, c] - slack_move[n + i, c]
    for j in range(p):
        total[:] = 0.0
        for i in range(n):
            value = design[i, j]
            for c in range(m):
                total[c] += value * net[i, c]
        for k in range(j):
            for c in range(m):
                total[c] -= factor[j, k, c] * move[k, c]
        for c in range(m):
            move[j, c] = total[c] * factor[j, j, c]
    for j in range(p - 1, -1, -1):
        for k in range(j + 1, p):
            for c in range(m):
                move[j, c] -= factor[k, j, c] * move[k, c]
        for c in range(m):
            move[j, c] *= factor[j, j, c]
    for i in range(n):
        total[:] = 0.0
        for j in range(p):
            value = design[i, j]
            for c in range(m):
                total[c] += value * move[j, c]
        for c in range(m):
            slack_move[i, c] -= total[c] * scaling[i, c]
            slack_move[2 * n + i, c] = -slack_move[i, c]
        for c in range(m):
            slack_move[n + i, c] += total[c] * scaling[n + i, c]
            slack_move[3 * n + i, c] = -slack_move[n + i, c]
    total[:] = 1.0
    for i in range(4 * n):
        for c in range(m):
            share = slack_move[i, c] * inverse[i, c]
            price_move[i, c] = aim[i, c] - price[i, c] * share
            fall, most = -price_move[i, c] / price[i, c], total[c]
            most = -share if -share > most else most  # faster than `max`
            total[c] = fall if fall > most else most
    for c in range(m):
        length[c] = 1.0 / total[c]
