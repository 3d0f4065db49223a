"""PLS, ridge and sparse CCA against R, their definitions and planted truth."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from references import reference, reference_names
from scipy.optimize import brentq

import ccalearn as cl
from ccalearn.inputs.groups import fold_labels
from ccalearn.methods.sparse import soft_threshold

MICE = reference("ridge_cca_nutrimouse")
GENES, LIPIDS = (cl.datasets.load(f"nutrimouse_{name}") for name in ("gene", "lipid"))
METHODS = {
    "pls": cl.pls,
    "ridge": partial(cl.ridge_cca, shrinkage=0.3),
    "sparse": partial(cl.sparse_cca, sparsity=0.4),
    "tuned ridge": partial(cl.ridge_cca, shrinkage=[0.1, 0.5, 1]),
    "tuned sparse": partial(cl.sparse_cca, sparsity=[0.2, 0.7]),
}
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


def planted(n, p, q, each=5, seed=0):
    """Noise, with one factor shared by the first `each` columns of both sets."""
    rng = np.random.default_rng(seed)
    X, Y, factor = (rng.standard_normal((n, width)) for width in (p, q, 1))
    X[:, :each] += 1.3 * factor
    Y[:, :each] += 1.3 * factor
    return X, Y


def unit(weights):
    return np.asarray(weights) / np.linalg.norm(weights, axis=0)


def assert_same_pairs(ours, theirs, atol):
    """Both sets' weights agree in direction, with one sign per pair."""
    ours, theirs = (np.vstack([unit(W) for W in pair]) for pair in (ours, theirs))
    assert_allclose(ours * np.sign(np.sum(ours * theirs, axis=0)), theirs, atol=atol)


@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
@pytest.mark.parametrize(
    "name", [n for n in reference_names("cca_*", "ridge_*") if "pls_svd" in reference(n)]
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_pls_matches_r(name, matrix):
    case, X, Y = reference(name), GENES, LIPIDS
    if name.startswith("cca"):
        data = cl.datasets.load(case["data"].removesuffix(".csv"))
        if "species" in data:
            data = data.assign(**{kind: data.species == kind for kind in ("Chinstrap", "Gentoo")})
        X, Y = data[case["x"]], data[case["y"]]
    expected = case["pls_svd"][matrix]
    k = np.shape(expected["x_weights"])[1]
    fit = cl.pls(X, Y, n_pairs=k, standardize=matrix == "correlation")
    assert_allclose(fit.objective, np.ravel(expected["singular_values"])[:k], rtol=1e-9)
    suffix = "_std" * (matrix == "correlation")
    ours = [getattr(fit, f"{side}_weights{suffix}") for side in "xy"]
    assert_same_pairs(ours, [expected["x_weights"], expected["y_weights"]], 1e-9)


@pytest.mark.parametrize("expected", MICE["ridge"], ids=lambda e: f"{e['form']}{e['penalty']}")
def test_ridge_matches_r(expected):
    penalty, factor = np.array(expected["penalty"], dtype=float), 1
    if expected["form"] == "additive":  # S + λI is (1 + λ) times a shrinkage of λ / (1 + λ)
        penalty, factor = penalty / (1 + penalty), np.sqrt(np.prod(1 + penalty))
    standardize = expected["standardize"]
    fit = cl.ridge_cca(GENES, LIPIDS, shrinkage=tuple(penalty), n_pairs=3, standardize=standardize)
    assert_allclose(fit.objective / factor, expected["objective"][:3], atol=1e-8)
    assert_allclose(fit.correlations, expected["score_cor"], atol=1e-8)
    assert_allclose(fit.x_loadings, expected["x_loadings"], atol=1e-8)
    assert_allclose(fit.y_loadings, expected["y_loadings"], atol=1e-8)
    ours = [getattr(fit, f"{side}_weights{'_std' * standardize}") for side in "xy"]
    assert_same_pairs(ours, [expected["x_weights"], expected["y_weights"]], 1e-8)


@pytest.mark.parametrize("standardize", [True, False])
def test_the_ends_of_the_penalties_are_cca_and_pls(standardize):
    X, Y = planted(60, 5, 4, each=2)
    X, Z = X * [1, 10, 1e-3, 1, 1e4], np.arange(60) % 3
    options = {"covariates": Z, "n_pairs": 4, "standardize": standardize}
    plain, pls = cl.cca(X, Y, covariates=Z), cl.pls(X, Y, **options)
    for fit, expected in [
        (cl.ridge_cca(X, Y, shrinkage=0, **options), plain),
        (cl.ridge_cca(X, Y, shrinkage=1, **options), pls),
        (cl.sparse_cca(X, Y, sparsity=0, **options), pls),
    ]:
        for table in ("correlations", "x_weights_std", "y_scores", "x_cross_loadings"):
            assert_allclose(getattr(fit, table), getattr(expected, table), atol=1e-6)


@every_method
@pytest.mark.parametrize("size", [(20, 45, 8), (50, 6, 9), (12, 30, 40)])
def test_tables_mean_what_they_say(method, size):
    X, Y = planted(*size)
    fit = method(X * 7 + 3, Y)
    U, V, k = fit.x_scores.to_numpy(), fit.y_scores.to_numpy(), len(fit.correlations)
    assert_allclose(np.std([U, V], axis=1, ddof=1), 1)
    assert_allclose(fit.correlations, np.corrcoef(U.T, V.T).diagonal(k))
    assert_allclose(fit.x_loadings, np.corrcoef(X.T, U.T)[:-k, -k:], atol=1e-10)
    assert_allclose(fit.y_cross_loadings, np.corrcoef(Y.T, U.T)[:-k, -k:], atol=1e-10)
    assert (fit.x_loadings.max() >= -fit.x_loadings.min()).all()
    assert_allclose(fit.transform(X[:3] * 7 + 3, Y[:3])[0], U[:3])
    assert_array_equal(fit.procedure(fit.sets.sample).x.weights, fit.solution.x.weights)
    assert_allclose(method(Y, X).objective, fit.objective, rtol=1e-6)


@every_method
def test_units_constants_and_missing_rows_change_nothing(method):
    X, Y = planted(30, 40, 6)
    expected = method(X, Y)
    odd = np.column_stack([X * np.geomspace(1e-150, 1e150, 40), np.full(30, 0.1)])
    with pytest.warns(cl.DataWarning, match="Left out"):
        fit = method(np.vstack([odd, odd[:1] * np.nan]), np.vstack([Y, Y[:1]]) + 1e6)
    assert fit.notes[2:] == expected.notes
    assert "Left out 1 row" in fit.notes[0] and "no variation" in fit.notes[1]
    assert_allclose(fit.x_loadings[:40], expected.x_loadings, atol=1e-6)
    assert fit.x_loadings.loc["x41"].isna().all()
    assert not fit.x_selected.loc["x41"].any()


@pytest.mark.parametrize("name", ["pls", "ridge", "sparse"])
def test_covariates_are_regressed_out_first(name):
    X, Y = planted(30, 40, 6)
    kinds = pd.Series(list("abc") * 10)
    residuals = [pd.DataFrame(b) - pd.DataFrame(b).groupby(kinds).transform("mean") for b in (X, Y)]
    fit = METHODS[name](X, Y, covariates=kinds)
    assert_allclose(fit.x_scores, METHODS[name](*residuals).x_scores, atol=1e-6)


def test_score_correlations_may_be_out_of_order_and_wilks_refuses():
    fit = cl.ridge_cca(GENES, LIPIDS, shrinkage=0.9)
    assert fit.objective.is_monotonic_decreasing
    assert not fit.correlations.is_monotonic_decreasing
    assert list(fit.summary()) == ["objective", "correlation"]
    with pytest.raises(cl.DataError, match="no penalty"):
        cl.wilks_test(fit)


@pytest.mark.parametrize("name", ["pls", "sparse"])
def test_sets_with_no_covariance_left_give_zero(name):
    a, b, c = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]], dtype=float)
    fit = METHODS[name](np.c_[a, b], np.c_[2 * a, c], standardize=False)
    assert_allclose(fit.objective, [8 / 3, 0], atol=1e-12)
    assert_allclose(METHODS[name](a, b).correlations, [0], atol=1e-12)


@pytest.mark.parametrize("shrinkage", [0, (0, 0.5)])
def test_a_forced_correlation_is_announced(shrinkage):
    with pytest.warns(cl.DataWarning) as caught:
        fit = cl.ridge_cca(GENES, LIPIDS, shrinkage=shrinkage)
    assert "force a correlation of 1" in str(caught[-1].message)
    assert_allclose(fit.correlations, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"shrinkage": bad}, "from 0 to 1") for bad in (-0.1, 2, np.nan, "auto", None)),
        *(({"shrinkage": bad}, "from 0 to 1") for bad in ((0.1, 0.2, 0.3), [0.1, 3], [[0, 1]])),
        ({"shrinkage": []}, "empty"),
        ({"shrinkage": 0.5, "n_pairs": 22}, "only 21 pairs"),
        ({"shrinkage": 0.5, "n_pairs": 0}, "n_pairs"),
        ({"shrinkage": [0.5, 1], "folds": 1}, "folds"),
        ({"shrinkage": [0.5, 1], "groups": [1, 2]}, "one label for each"),
        ({"shrinkage": [0.5, 1], "groups": [1] * 39 + [2]}, "too few rows"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(cl.DataError, match=message):
        cl.ridge_cca(GENES, LIPIDS, **options)


@pytest.mark.parametrize("units", [[1, 1e13], [1e200, 1e200], [1e-200, 1e-200]])
def test_units_too_extreme_to_keep_are_refused(units):
    X, Y = planted(20, 2, 2)
    with pytest.raises(cl.DataError, match="standardize=True"):
        cl.ridge_cca(X * units, Y, shrinkage=0.5, standardize=False)


def test_a_set_that_varies_in_one_row_can_be_tuned_and_in_none_is_refused():
    assert cl.ridge_cca(GENES, np.arange(40) == 3, shrinkage=[0.1, 1]).tuning.notna().all(axis=None)
    with pytest.raises(cl.DataError, match="Nothing in Y varies"):
        cl.pls(GENES, np.ones(40))


def test_soft_threshold_agrees_with_a_root_search():
    def shrunk(z, amount):
        return unit(np.sign(z) * np.maximum(np.abs(z) - amount, 0))

    def excess(amount, z, bound):
        return np.abs(shrunk(z, amount)).sum() - bound

    rng = np.random.default_rng(0)
    for p in (2, 3, 10, 200):
        rows, bounds = rng.standard_t(3, (30, p)), rng.uniform(1, np.sqrt(p), 30)
        for z, bound, ours in zip(rows, bounds, soft_threshold(rows, bounds), strict=True):
            binds, second = excess(0, z, bound) > 0, np.sort(np.abs(z))[-2]
            amount = brentq(excess, 0, second, (z, bound), xtol=1e-14) if binds else 0
            assert_allclose(ours, shrunk(z, amount), atol=1e-9)
    ends = soft_threshold(np.array([[3.0, -3, 1], [1, -3, 2]]), np.ones(2))
    assert_allclose(ends, [[0.5**0.5, -(0.5**0.5), 0], [0, -1, 0]])


def test_sparse_pairs_solve_the_penalised_decomposition():
    fit = cl.sparse_cca(GENES, LIPIDS, sparsity=(0.5, 0.4))
    K, bounds = np.corrcoef(GENES.T, LIPIDS.T)[:120, 120:], np.array([120**0.25, 21**0.3])
    A, B = unit(fit.x_weights_std), unit(fit.y_weights_std)
    for u, v, d in zip(A.T, B.T, fit.objective, strict=True):
        assert_allclose([np.abs(u).sum(), np.abs(v).sum(), u @ K @ v], [*bounds, d])
        assert_allclose(soft_threshold((K @ v)[None], bounds[:1])[0], u, atol=1e-6)
        assert_allclose(soft_threshold((u @ K)[None], bounds[1:])[0], v, atol=1e-6)
        K = K - d * np.outer(u, v)


def test_full_sparsity_finds_the_strongest_single_link():
    fit = cl.sparse_cca(GENES, LIPIDS, sparsity=1, n_pairs=1)
    assert (fit.x_selected[1].sum(), fit.y_selected[1].sum()) == (1, 1)
    assert_allclose(fit.correlations, np.abs(np.corrcoef(GENES.T, LIPIDS.T)[:120, 120:]).max())


@pytest.mark.parametrize("seed", range(3))
def test_tuned_sparse_cca_recovers_planted_variables(seed):
    fit = cl.sparse_cca(*planted(80, 300, 60, seed=seed), sparsity=[0, 0.3, 0.65, 1], n_pairs=1)
    assert fit.penalty == (0.65, 0.65)
    for weights in (fit.x_weights_std[1], fit.y_weights_std[1]):
        assert {name[1:] for name in weights.abs().nlargest(5).index} == set("12345")


def test_very_wide_data_need_little_memory():
    X, Y = planted(100, 20_000, 500, each=10)
    tracemalloc.start()
    cl.ridge_cca(X, Y, shrinkage=0.5)
    fit = cl.sparse_cca(X, Y, sparsity=(0.78, 0.65), n_pairs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.nbytes
    assert fit.x_selected[1][:10].sum() >= 9
    assert fit.x_selected[1][10:].sum() <= 5


@pytest.mark.parametrize(
    ("method", "name", "atol"),
    [(cl.ridge_cca, "shrinkage", 1e-9), (cl.sparse_cca, "sparsity", 5e-3)],
)
def test_the_tuning_curve_is_cross_validation_by_hand(method, name, atol):
    (X, Y), grid, person = planted(24, 30, 8), [0.2, (0.7, 0.1), 1], np.arange(24) % 4
    fit = method(X, Y, groups=person, **{name: grid})
    for penalty, ours in zip(grid, fit.tuning.held_out, strict=True):
        parts = [
            method(X[~out], Y[~out], **{name: penalty}).transform(X[out], Y[out])
            for out in person == np.arange(4)[:, None]
        ]
        u, v = (np.concatenate([part[j][1] for part in parts]) for j in (0, 1))
        assert_allclose(ours, unit(u) @ unit(v), atol=atol)
    assert fit.penalty == tuple(fit.tuning.loc[fit.tuning.held_out.idxmax()].iloc[:2])
    with pytest.raises(cl.DataError, match="not tuned"):
        _ = method(X, Y, **{name: 0.5}).tuning


def test_tuning_never_splits_the_copies_of_a_row():
    fit = cl.ridge_cca(*planted(40, 60, 50, each=0), shrinkage=[0.01, 1])
    doubled = fit.sets.sample.take(np.arange(80) // 2)
    assert fit.procedure(doubled).curve.max() < 0.5
    leaky = cl.ridge_cca(doubled.X, doubled.Y, shrinkage=[0.01, 1])
    assert leaky.tuning.held_out.max() > 0.7


def test_folds_are_even_and_keep_groups_whole():
    assert sorted(np.bincount(fold_labels(23, 5, None, 0))) == [4, 4, 5, 5, 5]
    groups = np.repeat([7, 3, 9, 20, 4, 5], [5, 5, 1, 1, 2, 2])
    labels = fold_labels(16, 2, groups, 1)
    assert pd.Series(labels).groupby(groups).nunique().eq(1).all()
    assert list(np.bincount(labels)) == [8, 8]


def test_no_shrinkage_names_a_formula_between_the_sets():
    X, Y = cl.datasets.simulate(30, 3, 2, rng=0)
    with pytest.warns(cl.DataWarning, match="'total' of Y are tied by a formula"):
        cl.ridge_cca(X, Y.assign(total=X.sum(axis=1)), shrinkage=0)


def test_a_sparse_pair_that_repeats_an_earlier_one_is_named():
    rng = np.random.default_rng(0)
    X, Y = 3 * rng.normal(size=(80, 1)) + rng.normal(size=(2, 80, 30))
    fit = cl.sparse_cca(X, Y, sparsity=0.7, n_pairs=2)
    assert fit.x_scores.corr().loc[1, 2] > 0.9
    assert fit.notes[0].startswith("Pair 2 largely repeats pair 1")
    assert cl.pls(X, Y, n_pairs=2).notes == ()


def test_tuning_ignores_the_offsets_of_sites_that_it_holds_out():
    (X, Y), site = planted(160, 12, 6), np.arange(160) % 8
    offsets = 30 * np.random.default_rng(1).normal(size=(8, 18))[site]
    options = {"shrinkage": [0.1, 0.9], "covariates": site.astype(str), "groups": site}
    shifted = cl.ridge_cca(X + offsets[:, :12], Y + offsets[:, 12:], **options)
    assert_allclose(shifted.tuning, cl.ridge_cca(X, Y, **options).tuning)
    assert shifted.tuning.held_out.min() > 0.7


def test_repeated_rows_of_a_wide_set_give_the_plain_svd():
    X, Y = (block[np.arange(90) % 40] for block in planted(40, 120, 6))
    expected = np.linalg.svd(np.corrcoef(X.T, Y.T)[:120, 120:], compute_uv=False)
    assert_allclose(cl.pls(X, Y).objective, expected[:5])
    large, tiny = (cl.pls(X * unit, Y, standardize=False) for unit in (1, 1e-30))
    assert_allclose(tiny.objective, 1e-30 * large.objective)


def test_a_sparse_search_that_runs_out_of_steps_says_so(monkeypatch):
    X, Y = np.random.default_rng(0).normal(size=(2, 40, 12))
    assert not cl.sparse_cca(X, Y[:, :8], sparsity=0.2, n_pairs=1).notes
    monkeypatch.setattr("ccalearn.methods.sparse.MOST_STEPS", 2)
    for sets in ((X, Y[:, :8]), (Y[:, :8], X)):
        with pytest.warns(cl.DataWarning, match="pair 1 ran out of steps"):
            cl.sparse_cca(*sets, sparsity=0.2, n_pairs=1)
