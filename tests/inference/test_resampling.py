"""Refits equal their definitions, on the fast path and off it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from references import reference, reference_names

import ccalearn as cl
from ccalearn.inference.resampling import Resampler, tables_of

pytestmark = pytest.mark.filterwarnings("ignore::ccalearn.DataWarning")
BASE_X = np.array([[1, 2, 3, 4, 5, 6, 7, 8], [2, 1, 4, 3, 7, 5, 8, 6]]).T
BASE_Y = np.array([[1, 3, 2, 5, 4, 7, 9, 6], [5, 3, 6, 2, 7, 1, 4, 8]]).T
METHODS = {
    "cca": cl.cca,
    "pca": partial(cl.cca, pca=(2, 3)),
    "pls": cl.pls,
    "tuned": partial(cl.ridge_cca, shrinkage=[0.1, 0.9]),
    "sparse": partial(cl.sparse_cca, sparsity=0.5),
    "rotated": lambda *sets, **options: cl.rotate(cl.cca(*sets, **options), 2),
}


class Spy:
    """A procedure that first shows each sample to a function."""

    def __init__(self, procedure, look):
        self.procedure, self.look = procedure, look

    def __call__(self, sample):
        self.look(sample)
        return self.procedure(sample)

    def __getattr__(self, name):
        return getattr(self.procedure, name)


def watched(fit):
    """The fit, and a list that collects every sample its procedure is given."""
    seen = []
    return replace(fit, procedure=Spy(fit.procedure, seen.append)), seen


def linnerud():
    data = cl.datasets.load("linnerud")
    return cl.cca(data[["Chins", "Situps", "Jumps"]], data[["Weight", "Waist", "Pulse"]])


@pytest.mark.parametrize("leave_out", [False, True])
@pytest.mark.parametrize(
    "kind",
    ["tame", "units", "collinear", "dependent", "constant", "mixed", "outlier", "rare", "tied"],
)
def test_refits_equal_the_procedure(kind, leave_out):
    rng = np.random.default_rng(0)
    X, Y, Z = rng.normal(size=(40, 4)), rng.normal(size=(40, 3)), rng.normal(size=(40, 2))
    Y[:, 0] += X[:, 0] + Z[:, 0]
    match kind:
        case "units":
            X = X * [1e-150, 1e6, 1, 1] + [0, 0, 1e4, 0]
        case "outlier":
            X[0, 1] = 1e8
        case "rare":
            X[:, 1], Z[:, 1] = np.arange(40) == 0, np.arange(40) == 1
        case "collinear":
            X[:, 1] = X[:, 0] + 1e-6 * X[:, 1]
        case "dependent":
            X[:, 1] = X[:, 0] + X[:, 2]
        case "constant":
            X[:, 1] = 0.1
        case "mixed":
            X[:, 0], X[:, 1], Y[:, 2] = 7, 1e6 * (X[:, 2] - X[:, 3]), 2 * Z[:, 1]
        case "tied":
            Y[:, 1] = X[:, 2] + 1e-6 * Y[:, 1]
    fit = cl.cca(X, Y, covariates=Z)
    spy, seen = watched(fit)
    subsets = [np.arange(i, 40, 8) if leave_out else rng.integers(40, size=40) for i in range(8)]
    stack = Resampler.of(spy).refit(subsets, leave_out=leave_out)
    assert bool(seen) == (kind in ("outlier", "rare", "tied"))
    sample = fit.sets.sample
    for i, rows in enumerate(subsets):
        slow = fit.procedure(sample.take(np.delete(np.arange(40), rows) if leave_out else rows))
        signs = np.sign(
            np.sum(np.multiply(slow.scores(sample), [fit.x_scores, fit.y_scores]), (0, 1))
        )
        assert_allclose(stack.correlations[i], slow.correlations, atol=1e-10)
        if leave_out:
            expected = np.array(slow.scores(sample.take(rows))) * signs
            assert_allclose(stack.scores[i], expected, rtol=1e-8, atol=1e-8)
        else:
            assert_allclose(stack.tables[i], tables_of(slow) * signs, rtol=1e-7, atol=1e-9)


def test_leave_one_out_aligns_each_fold():
    fit = cl.cca(BASE_X, BASE_Y)
    for folds in ("loo", 8, 10):
        assert_allclose(cl.cross_validate(fit, folds=folds).held_out[1], 0.666, atol=5e-4)


@pytest.mark.parametrize("method", METHODS)
def test_held_out_scores_come_from_a_fit_without_the_group(method):
    X, Y = cl.datasets.simulate(61, 3, 4, [0.9, 0.6], rng=1)
    Z, groups = np.random.default_rng(0).normal(size=61), np.arange(61) % 4
    fit = METHODS[method](X, Y, covariates=Z)
    cv, own = cl.cross_validate(fit, groups=groups), (fit.x_scores, fit.y_scores)
    scores = np.empty((2, *cv.x_scores.shape))
    for kept in groups != np.arange(4)[:, None]:
        options = {"groups": groups[kept]} if method == "tuned" else {}
        refit = METHODS[method](X[kept], Y[kept], covariates=Z[kept], **options)
        signs = np.sign(
            sum((a * b).sum() for a, b in zip(refit.transform(X, Y, Z), own, strict=True))
        )
        scores[:, ~kept] = (
            np.array(refit.transform(X[~kept], Y[~kept], Z[~kept])) * signs.to_numpy()
        )
    design = np.column_stack([np.ones(61), Z])
    expected = scores - design @ np.linalg.pinv(design) @ scores
    assert_allclose([cv.x_scores, cv.y_scores], expected, atol=1e-8)
    assert_allclose(cv.held_out, cv.x_scores.corrwith(cv.y_scores))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gets_chance_levels_and_one_summary(method):
    fit = METHODS[method](*cl.datasets.simulate(60, 3, 3, [0.9], rng=0))
    cv = cl.cross_validate(fit, folds=3, n_shuffles=19, rng=0)
    first = cv.summary()
    assert 0 < cv.held_out_chance[1] < 0.6 < cv.held_out[1]
    assert 0.2 < cv.in_sample_chance[1] < 0.7
    assert first.equals(cv.summary())
    assert list(first) == ["in_sample", "in_sample_chance", "held_out", "held_out_chance"]
    again = cl.cross_validate(fit, folds=3, n_shuffles=19, rng=0)
    assert again.held_out_chance.equals(cv.held_out_chance)


@pytest.mark.parametrize("name", reference_names("cca_*"))
def test_split_half_matches_r(name):
    expected = reference(name)
    data = cl.datasets.load(expected["data"].removesuffix(".csv"))
    if "species" in data:
        data = data.assign(**{kind: data.species == kind for kind in ("Chinstrap", "Gentoo")})
    fit = cl.cca(data[expected["x"]], data[expected["y"]])
    result = cl.split_half(fit, n_splits=1, groups=np.arange(fit.n) % 2)
    *halves, pooled = expected["split_half"].values()
    assert_allclose(result.held_out, pooled, atol=1e-10)
    own = np.tanh(np.mean([np.arctanh(half["train_cor"]) for half in halves], axis=0))
    assert_allclose(result.within_halves, own, atol=1e-10)


def test_split_half_stops_when_it_first_settles():
    result = cl.split_half(linnerud(), rng=0)
    calm = (np.arctanh(result.history).diff().abs() < 0.001).all(axis=1).rolling(10).sum() == 10
    assert calm.loc[50:].idxmax() == len(result.history) > 50
    assert_allclose(result.history.iloc[-1], result.held_out)
    assert_allclose([result.held_out[1], result.within_halves[1]], [0.46, 0.91], atol=0.04)
    assert len(cl.split_half(linnerud(), n_splits=130, rng=0).history) == 130


def test_influence_finds_alaska():
    data = cl.datasets.load("state_x77")
    X, Y = data[["Population", "Area"]], data[["Life Exp", "HS Grad"]]
    fit = cl.cca(X, Y)
    change = cl.influence(fit)
    assert_allclose(fit.correlations[1] + change.loc["Alaska", 1], 0.297, atol=5e-4)
    assert "'Alaska'" in repr(change).splitlines()[0]
    for state in data.index[::10]:
        without = cl.cca(X.drop(state), Y.drop(state)).correlations
        assert_allclose(change.loc[state], without - fit.correlations, atol=1e-12)


def test_bootstrap_aligns_signs():
    result = cl.bootstrap(linnerud(), rng=0)
    limits = [result.high.y_loadings.loc["Waist", 1], result.low.y_loadings.loc["Waist", 1]]
    assert_allclose(limits, [-0.63, -1], atol=0.04)
    assert result.swap_rate[1] < 0.05 < result.swap_rate[2]
    assert "pairs 2 and 3" in result.notes[0]


@pytest.mark.parametrize("method", ["cca", "sparse"])
def test_bootstrap_equals_a_plain_loop(method):
    X, Y = (t.to_numpy() for t in cl.datasets.simulate(41, 6, 2, [0.95], rng=0))
    fit = METHODS[method](X, Y)
    result, draws = cl.bootstrap(fit, n_resamples=79, level=0.9, rng=1), []
    for rows in np.random.default_rng(1).integers(41, size=(79, 41)):
        refit = METHODS[method](X[rows], Y[rows])
        U, V = refit.transform(X, Y)
        signs = np.sign((U * fit.x_scores + V * fit.y_scores).sum())
        draws.append([refit.x_loadings * signs, refit.x_weights_std * signs])
    (low, low_weights), (high, high_weights) = np.sort(draws, 0)[[3, -4], :, :, 0]
    assert result.swap_rate[1] <= 0.05
    assert_allclose(result.low.x_weights_std[1], low_weights, atol=1e-9)
    assert_allclose(result.high.x_weights_std[1], high_weights, atol=1e-9)
    arm = np.maximum(fit.x_loadings[1] - low, high - fit.x_loadings[1])
    assert_allclose(result.low.x_loadings[1], (fit.x_loadings[1] - arm).clip(-1), atol=1e-9)
    assert_allclose(result.high.x_loadings[1], (fit.x_loadings[1] + arm).clip(upper=1), atol=1e-9)
    assert_allclose(result.x_selected, np.mean(np.array(draws)[:, 1] != 0, axis=0))
    assert ("selected" in result.summary()) == (method == "sparse")


def test_rotated_pairs_are_matched_whatever_their_order():
    # Equal correlations leave the pairs undetermined, but not their simple structure.
    fit = cl.cca(*cl.datasets.simulate(300, 2, 2, [0.8, 0.8], rng=0))
    plain = cl.bootstrap(fit, n_resamples=99, rng=0)
    rotated = cl.bootstrap(cl.rotate(fit, 2), n_resamples=99, rng=0)
    assert (plain.high.x_loadings - plain.low.x_loadings).to_numpy().max() > 0.8
    assert (rotated.high.x_loadings - rotated.low.x_loadings).to_numpy().max() < 0.25


def test_bootstrap_of_groups_ignores_copies():
    X, Y = cl.datasets.simulate(30, 2, 2, [0.8], rng=0)
    person = np.arange(30).repeat(3)
    single = cl.bootstrap(cl.cca(X, Y), n_resamples=99, rng=0)
    copies = cl.cca(X.to_numpy()[person], Y.to_numpy()[person])
    grouped = cl.bootstrap(copies, n_resamples=99, groups=person, rng=0)
    assert_allclose(grouped.low.x_loadings, single.low.x_loadings, atol=1e-10)


def test_tuning_is_told_about_copies_and_groups():
    X, Y = cl.datasets.simulate(30, 3, 3, rng=0)
    fit, seen = watched(METHODS["tuned"](X, Y))
    cl.bootstrap(fit, n_resamples=2, rng=0)
    assert [len(set(s.groups)) for s in seen] == [len(set(s.X[:, 0])) for s in seen] != [30, 30]
    cl.cross_validate(fit, folds=2, groups=np.arange(30) // 5, rng=0)
    assert [len(set(sample.groups)) for sample in seen[2:]] == [3, 3]


def test_a_pair_that_needs_one_row_is_missing_without_it():
    X, Y = cl.datasets.simulate(30, 2, 2, [0.8], rng=0)
    fit = cl.cca(X.assign(x2=np.arange(30) == 4), Y)
    assert cl.influence(fit).isna().sum().tolist() == [0, 1]
    assert "1 pair" in cl.cross_validate(fit, rng=0).notes[0]
    assert "too little varied" in cl.split_half(fit, rng=0).notes[0]
    result = cl.bootstrap(fit, n_resamples=99, rng=0)
    assert "too little varied" in result.notes[0]
    assert result.low.x_loadings.notna().all(axis=None)
    with pytest.raises(cl.DataError, match="too little varies"):
        cl.cross_validate(cl.cca(np.arange(30) == 4, Y))
    with pytest.raises(cl.DataError, match="only 1 row"):
        cl.cross_validate(cl.cca([1, 2], [5, 3]))


def test_forced_correlations():
    fit = cl.cca(*cl.datasets.simulate(12, 6, 6, rng=0))
    for judge in (cl.bootstrap, cl.influence, cl.split_half, cl.correlation_interval):
        with pytest.raises(cl.DataError, match="force"):
            judge(fit)
    with pytest.warns(cl.DataWarning, match="forced"):
        assert cl.cross_validate(fit, n_shuffles=19, rng=0).in_sample_chance[1] == 1
    with pytest.warns(cl.DataWarning, match="forced"):
        cl.bootstrap(cl.cca(BASE_X, BASE_Y), rng=0)


def test_a_matrix_supports_only_what_needs_no_rows():
    X, Y = cl.datasets.simulate(200, 3, 2, [0.6], rng=0)
    fit, raw = cl.cca_from_correlation(X.join(Y).corr(), list(X), list(Y), n=200), cl.cca(X, Y)
    for judge in (cl.wilks_test, cl.multivariate_tests):
        assert_allclose(judge(fit).pvalue, judge(raw).pvalue)
    limits = [cl.correlation_interval(each, rng=0).summary() for each in (fit, raw)]
    assert_allclose(*limits, atol=0.03)
    for judge in (
        cl.cross_validate,
        cl.split_half,
        cl.bootstrap,
        cl.influence,
        cl.permutation_test,
    ):
        with pytest.raises(cl.DataError, match="correlation matrix"):
            judge(fit)


def test_groups_follow_incomplete_rows():
    X, Y = cl.datasets.simulate(30, 2, 2, [0.8], rng=0)
    groups, X.loc[3, "x1"] = pd.Series(list("abcde") * 6), np.nan
    whole = cl.cross_validate(cl.cca(X, Y), groups=groups)
    dropped = cl.cross_validate(cl.cca(X.drop(3), Y.drop(3)), groups=groups.drop(3))
    assert_allclose(whole.held_out, dropped.held_out)
    assert "one group at a time" in whole.title()


def test_shuffles_move_groups_whole():
    groups = np.random.default_rng(0).permutation(
        np.arange(12).repeat([1] * 4 + [3] * 4 + [5, 5, 5, 6])
    )
    work = Resampler.of(cl.cca(*cl.datasets.simulate(37, 2, 2, rng=0)), groups)
    orders = work.design.shuffles(50, np.random.default_rng(0))
    small = groups < 8
    assert (np.sort(orders[:, small]) == np.flatnonzero(small)).all()
    assert np.mean(groups[orders] == groups) < 0.4
    assert {len(set(zip(groups, groups[order], strict=True))) for order in orders} == {12}


def test_an_interrupt_leaves_the_result_usable():
    fit, stop = METHODS["rotated"](*cl.datasets.simulate(30, 2, 2, rng=0)), []

    def look(sample):
        if stop and stop.pop():
            raise KeyboardInterrupt

    options = {"folds": 2, "n_shuffles": 19, "rng": 0}
    cv = cl.cross_validate(replace(fit, procedure=Spy(fit.procedure, look)), **options)
    stop += [True, False, False]
    with pytest.raises(KeyboardInterrupt):
        _ = cv.held_out_chance
    assert cv.held_out_chance.equals(cl.cross_validate(fit, **options).held_out_chance)


@pytest.mark.parametrize(
    ("judge", "option"),
    [
        (cl.cross_validate, {"folds": 1}),
        (cl.cross_validate, {"folds": "all"}),
        (cl.cross_validate, {"n_shuffles": 5}),
        (cl.cross_validate, {"groups": [1, 2]}),
        (cl.cross_validate, {"groups": [1] * 20}),
        (cl.split_half, {"n_splits": 0}),
        (cl.bootstrap, {"level": 95}),
        (cl.bootstrap, {"n_resamples": 1.5}),
        (cl.correlation_interval, {"level": "95%"}),
        (cl.permutation_test, {"statistic": "objective"}),
    ],
)
def test_bad_options_are_named(judge, option):
    with pytest.raises(cl.DataError, match=next(iter(option))):
        judge(linnerud(), **option)


def test_the_interval_is_the_same_when_its_draws_are_too_many_to_keep(monkeypatch):
    kept = cl.correlation_interval(linnerud(), rng=0)
    monkeypatch.setattr("ccalearn.inference.interval.MOST_NUMBERS_KEPT", 0)
    redrawn = cl.correlation_interval(linnerud(), rng=0)
    assert (redrawn.low, redrawn.high) == (kept.low, kept.high)
