"""The runs that ``calibration.py`` judges: every recipe on every target."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import mcmc_teach as mt


def sampled(kernel, chains, draws, warmup=1000, start=None):
    """A recipe for ``mt.sample``, from its default starts or from ``start``."""

    def recipe(rng, target):
        count = max(chains, 2 * target.dim + 2) if isinstance(kernel, mt.Stretch) else chains
        if target.discrete and not isinstance(kernel, mt.Gibbs):
            return mt.sample(target, mt.Gibbs(), count, draws // 4, 100, seed=rng, quiet=True)
        if count * draws * target.dim > 5e6:
            return None
        init = start and start(rng, target, count)
        return mt.sample(target, kernel, count, draws, warmup, init, rng, quiet=True)

    return recipe


def ball(rng, target, chains):
    """Close to one point of the target, as emcee's walkers are usually started."""
    points = target.exact.draws(chains + 1, rng)
    near = points[0] + 0.01 * (points[1:] - points[0])
    return np.where(np.isin(target.names, target.discrete), points[0], near)


def ideal(chains, draws, refresh):
    """A perfect sampler, which takes an exact draw with probability ``refresh``, or stays."""

    def recipe(rng, target):
        fresh = rng.random((chains, draws)) < refresh
        fresh[:, 0] = True
        points = target.exact.draws(int(fresh.sum()), rng)
        return mt.Chains(points[fresh.cumsum().reshape(fresh.shape) - 1], target=target)

    return recipe


def left_in_warmup(rng, target):
    """Ideal chains, but arriving from 30 sds away over their first few per cent."""
    run = ideal(4, 1000, 0.7)(rng, target)
    offset = 30 * run.flat.std(axis=0) * np.exp(-np.arange(1000) / rng.uniform(3, 20))[:, None]
    return mt.Chains(run.draws + offset, target=target)


def frozen_chains(rng, target):
    """Ideal chains, of which one or two never leave a start in the tail."""
    run = ideal(32, 300, 0.7)(rng, target)
    run.draws[: rng.integers(1, 3)] = run.flat[run.flat[:, 0].argsort()[100]]
    return run


def shared_jumps(rng, target):
    """Every chain is offered the same jump."""
    size = np.diff(target.exact.quantile([0.3, 0.7]), axis=0)[0] / np.sqrt(target.dim)

    def proposal(rng, x):
        jump = size * rng.standard_normal(target.dim)
        return x + np.where(np.isin(target.names, target.discrete), jump.round(), jump), 0

    init = ball(rng, target, 32)
    return mt.sample(target, mt.Metropolis(proposal=proposal), 32, 500, 200, init, rng, quiet=True)


def wrong_density(rng, target):
    """A sampler with a bug: it counts the log-density twice."""
    if target.discrete:
        return None
    wrong = replace(target, batch_log_prob=lambda x: 2 * target.batch_log_prob(x))
    run = sampled(mt.Metropolis(), 8, 2500)(rng, wrong)
    return mt.Chains(run.draws, target=target)


def misread(rng, target):
    """A short ensemble, flattened into one chain or with its axes swapped."""
    if (run := sampled(mt.Stretch(), 32, 200, 20, ball)(rng, target)) is None:
        return None
    steps = run.draws.swapaxes(0, 1)
    flat = steps.reshape(1, -1, target.dim)
    return mt.Chains(flat if rng.random() < 0.5 else steps, target=target)


ORDINARY = {
    "Metropolis 4 x 300": sampled(mt.Metropolis(), 4, 300),
    "Metropolis 4 x 5000": sampled(mt.Metropolis(), 4, 5000),
    "Metropolis 4 x 4000, one start": sampled(mt.Metropolis(), 4, 4000, start=ball),
    "Metropolis 32 x 500": sampled(mt.Metropolis(), 32, 500),
    "Metropolis 128 x 300": sampled(mt.Metropolis(), 128, 300),
    "Stretch 32 x 200": sampled(mt.Stretch(), 32, 200, 50, ball),
    "Stretch 32 x 1000": sampled(mt.Stretch(), 32, 1000, 500, ball),
    "Stretch 64 x 2000": sampled(mt.Stretch(), 64, 2000, 500, ball),
    "MALA 4 x 2000": sampled(mt.MALA(), 4, 2000),
    "MALA 16 x 500, one start": sampled(mt.MALA(), 16, 500, start=ball),
    "HMC 16 x 300": sampled(mt.HMC(), 16, 300, 300),
    "NUTS 4 x 600": sampled(mt.NUTS(max_depth=6), 4, 600, 300),
    "ideal 4 x 1000": ideal(4, 1000, 0.7),
    "ideal 32 x 500": ideal(32, 500, 0.15),
}
PLANTED = {
    "warm-up left in": left_in_warmup,
    "frozen chains": frozen_chains,
    "tiny steps, 256 chains": sampled(mt.Metropolis(stepsize=0.003), 256, 60, 0, ball),
    "shared jumps": shared_jumps,
    "wrong density": wrong_density,
    "misread array": misread,
}


def runs(chosen: dict[str, mt.Target], seed: int) -> Iterator[tuple[str, str, mt.Chains]]:
    """Each target's name, the recipe's name and the run. Runs of over 5e6 numbers are left out."""
    for i, (name, target) in enumerate(chosen.items()):
        for j, (how, recipe) in enumerate((ORDINARY | PLANTED).items()):
            with np.errstate(all="ignore"):
                run = recipe(np.random.default_rng([seed, i, j]), target)
            if run is not None:
                yield name, how, run
