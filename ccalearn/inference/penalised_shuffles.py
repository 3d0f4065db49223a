"""Shuffles of a penalised fit, each of which repeats the whole procedure."""

from dataclasses import replace
from typing import Any

import numpy as np

from ccalearn.aliases import Array
from ccalearn.inference.assumptions import standardised
from ccalearn.inference.resampling import Resampler, shuffled
from ccalearn.inputs.limits import watched
from ccalearn.inputs.sample import Sample
from ccalearn.results.solution import Solution


def penalised_evidence(work: Resampler, count: int, rng: np.random.Generator) -> Array:
    """A penalised fit's statistic for each pair: a row for the data, then one for each shuffle."""
    (sample, procedure), memo = work.for_shuffles(), dict[Any, Any]()

    def evidence(sample: Sample) -> Array:
        if procedure.folds:
            return procedure.curve(sample, memo).max(keepdims=True)
        return procedure(sample, memo).objective

    observed = evidence(sample)
    null = [
        evidence(shuffled(sample, work.design.shuffles(1, rng)[0])).max()
        for _ in watched(range(count), "Shuffling", long=True)
    ]
    return np.vstack([observed, np.outer(null, np.ones(len(observed)))])


def equal_lengths(sample: Sample, solution: Solution) -> Sample:
    """Each set's rows as directions from a centre that extreme rows cannot drag.

    Seen from a dragged mean, the same short rows would point one way in both sets, and that looks
    like a link. Reweighting moves the mean, and the covariates' slopes, towards a spatial median.
    """

    def lengths(rows: Array) -> Array:
        return np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)

    fixed, sets = np.column_stack([np.ones(len(sample.Z)), solution.covariate_scores(sample)]), []
    for block, side in zip(standardised(sample, solution), (solution.x, solution.y), strict=True):
        for _ in range(3):
            weights = lengths(block) ** -0.5
            block = block - fixed @ (np.linalg.pinv(fixed * weights) @ (block * weights))
        sets.append(block / lengths(block) * side.sd)
    return replace(sample, X=sets[0], Y=sets[1])
