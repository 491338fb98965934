import numpy as np
import pytest
import yaml

from joulecast.tuners.kernels import move_whales
from joulecast.tuners.minimize import minimize
from joulecast.tuners.registry import make_tuner
from joulecast.tuners.whale import SWITCHES, convergence_factor


def tried_by(tuner, evaluations, box=((1, 100),) * 3):
    batches = []
    minimize(lambda x: batches.append(x.copy()) or x.sum(axis=1), box, tuner, evaluations, vectorized=True)
    return batches


def test_the_three_moves_worked_by_hand():
    whales = np.array([[[1.0], [4.0], [6.0]]])
    draws = np.array([[[0.1, 0.6, 0.75, 0], [0.1, 0.9, 0.25, 0.9], [0.7, 0.75, 0, 0]]])
    moved = move_whales(whales, np.array([[2.0]]), 2.0, draws, np.array([-9.0]), np.array([9.0]))
    encircle = 2 - 0.4 * abs(1.5 * 2 - 1)
    explore = 6 - 1.6 * abs(0.5 * 6 - 4)
    spiral = 2 - abs(2 - 6) * np.exp(0.5)
    assert moved.ravel() == pytest.approx([encircle, explore, spiral])


def test_the_printed_factor_is_capped_and_jumps_up_late():
    factors = [convergence_factor("printed", t / 500) for t in (0, 1, 250, 375, 375.001, 500)]
    assert factors == pytest.approx([2, 2, 0.149, 0.033, 0.086, 0.009], abs=1e-3)
    assert sum(convergence_factor("printed", t / 500) >= 1 for t in range(500)) == 32


def test_the_repaired_factor_falls_from_two_to_nothing():
    assert [convergence_factor("repaired", elapsed) for elapsed in (0, 0.5, 1)] == [2, 0.5, 0]


@pytest.mark.parametrize(("form", "share"), [("off", 0.2), ("printed", 0.41), ("repaired", 0.2)])
def test_only_the_printed_start_crowds_the_edges(form, share):
    (start,) = tried_by({"name": "woa", "chaotic_start": form}, 30, [(0, 1)] * 500)
    assert np.mean(np.abs(start - 0.5) > 0.4) == pytest.approx(share, abs=0.02)


def test_the_printed_step_multiplies_one_whale_by_a_whole_number():
    batches = tried_by("iwoa_printed", 30 + 31 * 20)
    assert [len(batch) for batch in batches] == [30] + [30, 1] * 20
    for whales, neighbour in zip(batches[1::2], batches[2::2], strict=True):
        multiples = (whales * np.arange(1, 10)[:, None, None]).clip(1, 100)
        assert (multiples == neighbour).all(axis=2).any()


def test_all_switches_off_is_woa_and_each_switch_acts():
    def trace(tuner):
        return np.vstack(tried_by(tuner, 200)).tobytes()

    all_off = yaml.safe_load(
        "{name: iwoa, chaotic_start: off, convergence_factor: off, neighbourhood_step: off}"
    )
    assert trace(make_tuner(all_off)) == trace("woa")
    singles = [all_off | {switch: form} for switch in SWITCHES for form in ("printed", "repaired")]
    assert len({trace(tuner) for tuner in [all_off, *singles]}) == 7
