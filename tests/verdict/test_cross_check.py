"""With the log-density, a run's error is measured, and not only predicted from its ESS."""

import re

import numpy as np
import pytest
from scipy import special, stats

import mcmc_teach as mt
from mcmc_teach import targets
from mcmc_teach.widgets.clinic_cases import no_hastings


def reshaped(draws):
    """The same chains, with each parameter's values replaced by a normal's exact quantiles."""
    flat = draws.reshape(-1, draws.shape[2])
    return special.ndtri((stats.rankdata(flat, axis=0) - 0.5) / len(flat)).reshape(draws.shape)


def judged(draws, target=None, **options):
    target = target or targets.normal(draws.shape[2])
    return mt.diagnose(mt.Chains(draws, target=target), **options)


def promised(report):
    """The bound on the normal scale, from the most that may lie below the 5% quantile."""
    match = re.search(r"to ([\d.]+)% below", str([f.seen for f in report.findings]))
    return match and special.ndtri(float(match[1]) / 100) - special.ndtri(0.05)


@pytest.mark.parametrize(
    ("r", "chains", "length", "kind"), [(0.75, 4, 350, "low_ess"), (0.95, 64, 200, "slow_mixing")]
)
def test_a_short_run_passes_if_it_is_measured_to_be_accurate(ar, r, chains, length, kind):
    draws = reshaped(ar(r, chains, length, 2))
    alone, report = mt.diagnose(draws), judged(draws)
    assert (alone.verdict, alone.kinds[0]) == ("unsure", kind)
    assert (report.verdict, report.kinds) == ("pass", ["searched", kind])
    assert "more draws" in report.findings[1].advice
    hurried = judged(draws, budget=2000)  # too few probes to tell
    assert hurried.verdict == "unsure" and "could not show" in hurried.findings[0].seen


def test_a_short_run_that_is_inaccurate_is_told_where(ar):
    draws = reshaped(ar(0.8, 4, 350, 2))
    draws[:, :, 1] += 0.33
    report = judged(draws)
    assert report.verdict != "pass" and "searched" not in report.kinds
    assert "of the draws have x1" in report.findings[0].seen


def test_an_error_that_the_ess_does_not_warn_of(ar):
    draws = reshaped(ar(0, 4, 130, 1))
    draws += 0.42 * np.clip((draws - 1.2) / 0.4, 0, 1)  # the 95% quantile is 0.42 too high
    assert mt.diagnose(draws).verdict == "pass"
    report = judged(draws)
    assert (report.verdict, report.kinds) == ("unsure", ["inaccurate"])


def test_a_hopeless_run_fails_even_if_its_quantiles_are_right(ar):
    stuck = reshaped(ar(0, 4, 500, 2))
    stuck[:, :, 1] = 3
    for draws in (reshaped(ar(0.96, 4, 500, 2)), reshaped(ar(0.9999, 500, 100, 2)), stuck):
        report = judged(draws)
        assert report.verdict == "fail" and promised(report) is None


def test_other_doubts_remain(ar, rng):
    assert judged(reshaped(ar(0, 1, 4000, 2))).verdict == "unsure"
    assert judged(rng.standard_cauchy((4, 2000, 1)), targets.cauchy()).verdict == "unsure"


def test_probes_that_hardly_move_vouch_for_nothing(rng):
    ridges = mt.Target.from_function(
        lambda x: 30 * np.cos(20 * x).sum(axis=1) - (x**2).sum(axis=1) / 2, 6, vectorized=True
    )
    crests = (rng.normal(size=(4, 1000, 6)) / (np.pi / 10)).round() * (np.pi / 10)
    report = judged(crests + rng.normal(0, 1 / (20 * 30**0.5), crests.shape), ridges)
    assert report.kinds == ["searched"] and promised(report) is None


def test_the_promised_accuracy_holds():
    target, levels, kept = targets.banana(), np.array([0.05, 0.25, 0.5, 0.75, 0.95]), []
    for seed in range(20):
        draws = target.exact.draws(600, seed).reshape(4, 150, 2)
        if bound := promised(judged(draws, target, seed=seed)):
            cuts = np.quantile(draws, levels, axis=(0, 1)).T
            true = [m.cdf(cut) for m, cut in zip(target.exact.marginals, cuts, strict=True)]
            kept.append(np.abs(special.ndtri(true) - special.ndtri(levels)).max() <= bound)
    assert len(kept) >= 10 and np.mean(kept) >= 0.85


def test_a_missing_hastings_term(rng):
    assert mt.diagnose(no_hastings(rng)).kinds[0] == "wrong_distribution"


@pytest.mark.parametrize(
    ("log_prob", "bounds", "draw"),
    [
        (lambda x: x[:, 0], {"u": (None, 0)}, lambda rng, shape: -rng.gamma(1.5, size=shape)),
        (
            lambda x: stats.poisson.logpmf(x[:, 0], 3),
            None,
            lambda rng, shape: rng.poisson(4, shape),
        ),
        (lambda x: 0 * x[:, 0], {"u": (-0.5, 1.5)}, lambda rng, shape: rng.random(shape) < 0.1),
    ],
)
def test_the_share_in_the_message_is_that_of_the_draws(rng, log_prob, bounds, draw):
    target = mt.Target.from_function(log_prob, names=["u"], bounds=bounds, vectorized=True)
    draws = draw(rng, (4, 1000, 1)).astype(float)
    seen = judged(draws, target).findings[0].seen
    pattern = r"([\d.]+)% of the draws have u (\w+) (-?[\d.]*\d).*, ([\d.]+)% do"
    share, side, cut, later = re.search(pattern, seen).groups()
    counted = draws > float(cut) if side == "above" else draws < float(cut)
    assert 100 * counted.mean() == pytest.approx(float(share), abs=2)
    assert abs(float(later) - float(share)) > 4


def test_draws_that_were_stored_with_few_digits(rng):
    draws = (1325.5 + 0.02 * rng.normal(size=(4, 1000, 1))).round(2)
    assert judged(draws, targets.normal(1, 1325.5, 0.02)).verdict == "pass"
