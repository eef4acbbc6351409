"""How often do ``diagnose`` and the usual rule misjudge runs whose truth is known?

Run with ``python -m benchmarks.calibration``; ``--list`` also names each run that was misjudged.
Every recipe is run on every target once for each of ``--seeds``.

A run is labelled by its real error, which uses no diagnostic. That is the worst, over all
parameters, of two things:

- the error of the mean, in exact sds, if the sd is finite;
- the error in the share of draws below the exact 5%, 50% and 95% quantiles, on the normal scale
  Φ⁻¹. For a normal target, this is the error of those quantiles in sds.

A run is right if its error is at most 0.15, and wrong if it is at least 0.3. The runs in between
are counted, but no verdict on them is a mistake. A last row splits them at 0.2, to show how much
that choice matters. This rule was fixed before any threshold was tuned.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

import mcmc_teach as mt
from mcmc_teach.verdict.search import BUDGET

from .calibration_runs import ORDINARY, runs
from .calibration_targets import held_out_targets, tuning_targets
from .timing import print_table

RIGHT, SPLIT, WRONG = 0.15, 0.2, 0.3


class Outcome(NamedTuple):
    target: str
    recipe: str
    error: float
    passes: tuple[bool, bool, bool]  # the usual rule; diagnose; diagnose with draws alone
    kinds: list[str]


def real_error(run: mt.Chains) -> float:
    exact, draws = run.target.exact, run.flat
    cuts = exact.quantile([0.05, 0.5, 0.95])
    # A discrete parameter has more than the nominal share at or below its quantile.
    true = np.transpose([m.cdf(cut) for m, cut in zip(exact.marginals, cuts.T, strict=True)])
    seen = np.array([(draws <= cut).mean(axis=0) for cut in cuts])
    quantiles = special.ndtri(seen.clip(1e-4, 1 - 1e-4)) - special.ndtri(true.clip(1e-4, 1 - 1e-4))
    means = ((draws.mean(axis=0) - exact.mean) / exact.sd)[np.isfinite(exact.sd)]
    return float(np.abs([*quantiles.flat, *means]).max())


def judge(target: str, recipe: str, run: mt.Chains) -> Outcome:
    blind = replace(run.target, exact=None)
    report, alone = (
        mt.diagnose(mt.Chains(**vars(run) | {"target": given}), budget=BUDGET)
        for given in (blind, None)
    )
    passes = report.passes_usual_rule, report.verdict == "pass", alone.verdict == "pass"
    return Outcome(target, recipe, real_error(run), passes, report.kinds)


def judge_all(targets: Callable[[], dict[str, mt.Target]], seed: int) -> list[Outcome]:
    return [judge(*case) for case in runs(targets(), seed)]


def rows(label: str, outcomes: Iterable[Outcome], right: float, wrong: float) -> Iterator[list]:
    errors, passes = map(np.array, zip(*((o.error, o.passes) for o in outcomes), strict=True))
    between = ((errors > right) & (errors < wrong)).sum()
    for mistake, made in (
        ("missed failures", passes[errors >= wrong]),
        ("false alarms", ~passes[errors <= right]),
    ):
        usual, *ours = made.sum(axis=0)
        ratios = [f"{count} ({count / usual:.2f})" if usual else count for count in ours]
        yield [label, len(errors), between, mistake, len(made), usual, *ratios]


def show(title: str, by_seed: dict[int, list[Outcome]], each: bool) -> None:
    outcomes = [outcome for some in by_seed.values() for outcome in some]
    ordinary = [outcome for outcome in outcomes if outcome.recipe in ORDINARY]
    judges = ["Usual rule", "`diagnose` (ratio)", "With draws alone (ratio)"]
    print_table(
        [title, "Runs", "In between", "Mistake", "Out of", *judges],
        [
            *rows("all", outcomes, RIGHT, WRONG),
            *rows("no planted fault", ordinary, RIGHT, WRONG),
            *rows(f"all, split at {SPLIT}", outcomes, SPLIT, SPLIT),
            *(
                row
                for seed, some in by_seed.items()
                for row in rows(f"seed {seed}", some, RIGHT, WRONG)
            ),
        ],
    )
    if each:
        print_table(
            ["Target", "Recipe", "Real error", "Findings"],
            (
                [o.target, o.recipe, f"{o.error:.2f}", ", ".join(o.kinds)]
                for o in outcomes
                if (o.error >= WRONG if o.passes[1] else o.error <= RIGHT)
            ),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--list", action="store_true", help="name each run that was misjudged")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104])
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for title, targets in {"Held out": held_out_targets, "Tuned on": tuning_targets}.items():
            outcomes = pool.map(judge_all, [targets] * len(options.seeds), options.seeds)
            show(title, dict(zip(options.seeds, outcomes, strict=True)), options.list)


if __name__ == "__main__":
    main()
