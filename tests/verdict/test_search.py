"""The search for probability that the chains missed."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import mcmc_teach as mt
from mcmc_teach import targets
from mcmc_teach.verdict.landscape import Landscape
from mcmc_teach.verdict.moves import Slide


def judged(target, points, **options):
    """Diagnose four chains of independent draws, with the exact answers hidden."""
    draws = points[:2000].reshape(4, 500, -1)
    return mt.diagnose(mt.Chains(draws, target=replace(target, exact=None)), **options)


def missed_share(report, kind):
    assert (report.verdict, report.kinds[0]) == ("fail", kind), report
    return int(re.search(r"about (\d+)%", report.findings[0].seen)[1]) / 100


def with_second_mode(dim, weight, centre, sd):
    def log_prob(x):
        second = -0.5 * (((x - centre) / sd) ** 2).sum(axis=1) - dim * np.log(sd)
        return np.logaddexp(np.log1p(-weight) - 0.5 * (x**2).sum(axis=1), np.log(weight) + second)

    return mt.Target.from_function(log_prob, dim, vectorized=True)


@pytest.mark.parametrize(
    "make",
    [
        targets.banana,
        targets.beta,
        targets.calendar_regression,
        targets.coal_change_point,
        targets.eight_schools,
        targets.two_modes,
        lambda: targets.funnel(4),
        lambda: targets.normal(30),
    ],
)
def test_exact_draws_have_missed_nothing(rng, make):
    target = make()
    assert "searched" in judged(target, target.exact.draws(2000, rng)).kinds


@pytest.mark.parametrize(
    ("dim", "weight", "centre", "sd"),
    [(1, 0.5, 10, 1), (2, 0.1, -100, 2), (3, 0.9, 8, 0.3), (20, 0.3, 12 * np.eye(20)[7], 1)],
)
def test_a_missed_mode_is_found_and_weighed(rng, dim, weight, centre, sd):
    report = judged(with_second_mode(dim, weight, centre, sd), rng.normal(size=(2000, dim)))
    assert missed_share(report, "missed_mode") == pytest.approx(weight, abs=0.08)


def test_a_narrow_mode_in_any_direction_is_usually_found():
    found = 0
    for rng in map(np.random.default_rng, range(10)):
        direction = rng.normal(size=5)
        target = with_second_mode(5, 0.3, 14 * direction / np.linalg.norm(direction), 0.5)
        report = judged(target, rng.normal(size=(2000, 5)), budget=64_000, seed=rng)
        found += "missed_mode" in report.kinds
    assert found >= 8


def test_a_narrow_mode_that_differs_in_one_parameter(rng):
    target = with_second_mode(20, 0.3, rng.uniform(-60, -10) * np.eye(20)[rng.integers(20)], 0.25)
    assert missed_share(judged(target, rng.normal(size=(2000, 20))), "missed_mode") > 0.1


@settings(max_examples=25)
@given(dim=st.integers(1, 100), budget=st.integers(2000, 9000), seed=st.integers(0, 2**32))
def test_any_budget_is_kept_to_and_clears_exact_draws(dim, budget, seed):
    asked = []

    def log_prob(x):
        asked.append(len(x))
        return -(x**2).sum(axis=1) / 2

    points = np.random.default_rng(seed).normal(size=(2000, dim))
    target = mt.Target.from_function(log_prob, dim, vectorized=True)
    assert judged(target, points, budget=budget, seed=seed).kinds == ["searched"]
    assert budget / 2 < sum(asked) <= budget


@pytest.mark.parametrize("sd", [1e-4, 1])
def test_a_peak_without_mass_is_no_mode(rng, sd):
    target = with_second_mode(3, 1e-4, 8, sd)
    assert judged(target, rng.normal(size=(2000, 3))).verdict == "pass"


def test_modes_visited_with_the_wrong_weights(rng):
    report = judged(targets.two_modes(weight=0.8), targets.two_modes().exact.draws(2000, rng))
    assert report.kinds[0] == "wrong_distribution"


def test_draws_that_are_too_narrow(rng):
    report = judged(targets.normal(2), 0.7 * rng.normal(size=(2000, 2)))
    assert report.verdict == "fail" and report.kinds[0] == "wrong_distribution"


@pytest.fixture(scope="module")
def one_labelling():
    target = targets.spending_mixture()
    points = target.exact.draws(4500, seed=0)
    return target, points[points[:, 1] < points[:, 2]]


def test_the_other_labelling_of_a_bounded_mixture(rng, one_labelling):
    assert missed_share(judged(*one_labelling, seed=rng), "missed_mode") > 0.3


@pytest.mark.parametrize(("make", "scale"), [(targets.funnel, 0), (targets.eight_schools, 1)])
def test_a_neck_that_was_never_entered(rng, make, scale):
    target = make()
    points = target.exact.draws(3000, rng)
    report = judged(target, points[points[:, scale] > target.exact.quantile(0.15)[scale]])
    assert 0.04 <= missed_share(report, "missed_neck") < 0.21
    assert report.findings[0].parameters == (target.names[scale],)


def test_the_slide_is_reversible_and_has_the_right_jacobian(rng):
    slide = Slide.fitted(targets.funnel(4).exact.draws(2000, rng))

    class Fixed:
        def __init__(self, shift):
            self.standard_normal = lambda shape: np.full(shape, shift)

    z = np.vstack([np.zeros(4), np.eye(4)])
    there, log_hastings = slide(Fixed(0.7), z)
    assert slide(Fixed(-0.7), there)[0] == pytest.approx(z)
    step = (slide(Fixed(0.7), 1e-3 * z)[0][1:] - there[0]) / 1e-3
    assert np.linalg.slogdet(step)[1] == pytest.approx(log_hastings[0])


def test_a_discrete_parameter_is_only_ever_whole(rng):
    asked = []

    def log_prob(x):
        asked.append(x[:, 0])
        return np.logaddexp(*(-0.5 * ((x[:, 0] - k) / 2) ** 2 for k in (0, 40))) - x[:, 1] ** 2 / 2

    target = mt.Target.from_function(log_prob, 2, vectorized=True)
    points = np.column_stack([rng.normal(0, 2, 2000).round(), rng.normal(size=2000)])
    assert missed_share(judged(target, points), "missed_mode") > 0.3
    assert (np.concatenate(asked) % 1 == 0).all()


@pytest.mark.parametrize("trouble", [lambda: math.log(-1), lambda: np.nan, lambda: np.inf])
def test_a_log_density_that_fails_far_away(rng, trouble):
    calls = []

    def log_prob(x):
        calls.append(1)
        return trouble() if abs(x[0]) > 5 else -(x[0] ** 2) / 2

    target = mt.Target.from_function(log_prob, 1)
    assert judged(target, rng.normal(size=2000), budget=3000).kinds == ["searched"]
    assert 1000 < len(calls) <= 3000


def test_a_vectorized_log_density_that_refuses_a_whole_batch(rng):
    def log_prob(x):
        if (np.abs(x) > 5).any():
            raise ValueError("outside the table")
        return -(x**2).sum(axis=1) / 2

    target = mt.Target.from_function(log_prob, 12, vectorized=True)
    assert judged(target, rng.normal(size=(2000, 12)), budget=8000).kinds == ["searched"]


def test_support_that_was_not_declared(rng):
    target = mt.Target.from_function(
        lambda x: np.where((x > 0).all(axis=1), -x.sum(axis=1), -np.inf), 2, vectorized=True
    )
    assert judged(target, rng.exponential(size=(2000, 2))).verdict == "pass"
    assert judged(target, rng.normal(size=(2000, 2))).kinds[0] == "wrong_distribution"


@pytest.mark.parametrize(
    ("bounds", "kind"), [(None, "not_searched"), ({"x0": (0, None)}, "searched")]
)
def test_draws_that_crowd_against_zero_beside_a_whole_number(rng, bounds, kind):
    def log_prob(x):
        return -0.95 * np.log(x[:, 0]) - x[:, 0] + stats.poisson.logpmf(x[:, 1], 3)

    target = mt.Target.from_function(log_prob, 2, vectorized=True, bounds=bounds)
    points = np.column_stack([rng.gamma(0.05, size=2000), rng.poisson(3, 2000)])
    assert kind in judged(target, points).kinds


def test_a_short_run_is_not_taken_for_a_funnel():
    target, kernel = targets.normal(8), mt.Metropolis(0.6)
    for seed in range(10):
        run = mt.sample(target, kernel, draws=100, seed=seed, quiet=True)
        assert "missed_neck" not in mt.diagnose(run, budget=20_000).kinds


@pytest.mark.parametrize("log_prob", [lambda x: 0 * x[:, 0], lambda x: x[:, 0] - x[:, 1] ** 2])
def test_an_improper_target_fails_however_far_the_probes_fly(rng, log_prob):
    points = targets.funnel(4).exact.draws(2000, rng)
    points[:, 3] = 2 * points[:, 2]
    target = mt.Target.from_function(log_prob, 4, vectorized=True)
    assert judged(target, points, seed=rng).verdict == "fail"


def test_a_slow_log_density_gets_a_smaller_search_or_none(monkeypatch):
    points = np.random.default_rng(0).normal(size=(2000, 2))
    monkeypatch.setattr(Landscape, "seconds_each", lambda _: 0.002)
    seen = judged(targets.normal(2), points).findings[0].seen
    assert "cut short" in seen
    assert "cut short" not in str(judged(targets.normal(2), points, budget=4000))
    assert int(re.search(r"[\d,]+", seen)[0].replace(",", "")) <= 5000
    monkeypatch.setattr(Landscape, "seconds_each", lambda _: 1.0)
    assert judged(targets.normal(2), points).kinds == ["not_searched"]


def test_the_search_is_seeded_and_can_be_turned_off():
    target, points = targets.two_modes(), np.random.default_rng(0).normal(-5, 1, 2000)
    assert judged(target, points).findings == judged(target, points).findings
    assert judged(target, points, budget=0).kinds == ["not_searched"]
    with pytest.raises(ValueError, match="budget"):
        judged(target, points, budget=-1)
