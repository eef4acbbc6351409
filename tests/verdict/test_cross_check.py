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
    match = re.search(r"within ([\d.]+) sd", report.findings[0].seen)
    return match and float(match[1])


@pytest.mark.parametrize(
    ("r", "chains", "length", "kind"), [(0.75, 4, 350, "low_ess"), (0.95, 64, 200, "slow_mixing")]
)
def test_a_short_run_passes_if_it_is_measured_to_be_accurate(ar, r, chains, length, kind):
    draws = reshaped(ar(r, chains, length, 2))
    alone, report = mt.diagnose(draws), judged(draws)
    assert (alone.verdict, alone.kinds[0]) == ("unsure", kind)
    assert (report.verdict, report.kinds) == ("pass", ["searched", kind])
    assert "more draws" in report.findings[1].advice
    assert judged(draws, budget=2000).verdict == "unsure"  # too few probes to tell


def test_a_short_run_that_is_inaccurate_is_told_by_how_much(ar):
    draws = reshaped(ar(0.8, 4, 350, 2))
    draws[:, :, 1] += 0.33
    report = judged(draws)
    assert report.verdict != "pass" and "searched" not in report.kinds
    assert "of the draws have x1 below" in report.findings[0].seen


def test_an_error_that_the_ess_does_not_warn_of(ar):
    draws = reshaped(ar(0, 4, 130, 1))
    draws += 0.42 * np.clip((draws - 1.2) / 0.4, 0, 1)  # the 95% quantile is 0.42 too high
    assert mt.diagnose(draws).verdict == "pass"
    report = judged(draws)
    assert (report.verdict, report.kinds) == ("unsure", ["inaccurate"])
    assert "about 0.4 sd" in report.findings[0].seen


def test_a_hopeless_run_fails_even_if_its_quantiles_are_right(ar):
    assert judged(reshaped(ar(0.99, 4, 500, 2))).verdict == "fail"
    assert judged(reshaped(ar(0.9999, 500, 100, 2))).verdict == "fail"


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


def test_the_message_is_true_of_a_parameter_with_only_an_upper_bound(rng):
    target = mt.Target.from_function(lambda x: x[0], names=["u"], bounds={"u": (None, 0)})
    draws = -rng.gamma(1.5, size=(4, 1000, 1))
    seen = judged(draws, target, budget=20_000).findings[0].seen
    share, cut = re.search(r"([\d.]+)% of the draws have u above (-[\d.]+\d)", seen).groups()
    assert (draws > float(cut)).mean() == pytest.approx(float(share) / 100, abs=0.02)
