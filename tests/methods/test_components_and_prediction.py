"""PCA before CCA, the results table, one-set scores and predictions, each against NumPy by hand."""

import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ccalearn as cl
from ccalearn.methods.cca import canonical_pairs
from ccalearn.methods.linalg import principal_axes


def study(n=60, p=90, q=4):
    rng = np.random.default_rng(0)
    factor, Z = rng.normal(size=(n, 1)), rng.normal(size=(n, 2))
    X, Y = (
        factor * rng.normal(size=k) + Z @ rng.normal(size=(2, k)) + rng.normal(5, 1, (n, k))
        for k in (p, q)
    )
    return X * rng.uniform(1, 100, p), Y, Z


def fitted(block, *predictors):
    design = np.column_stack([np.ones(len(block)), *predictors])
    return design @ np.linalg.lstsq(design, block, rcond=None)[0]


def test_the_opening_algorithm_works_alone():
    X, Y = (block - block.mean(axis=0) for block in study(p=4)[:2])
    r, A, B = canonical_pairs(X, Y)
    assert_allclose((X @ A).T @ (Y @ B), np.diag(r), atol=1e-12)
    assert_allclose(r, cl.cca(X, Y).correlations)


@pytest.mark.parametrize("shape", [(30, 6), (6, 30)])
@pytest.mark.parametrize("last", [1, 1e-2, 1e-4, 1e-9, 0])
def test_the_shortcut_never_costs_accuracy(shape, last):
    G, _, Ht = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    d = np.array([3, 2.5, 2, 1.5, 1.2, last])
    Q, found, V = principal_axes(G * d @ Ht)
    assert_allclose(found, d[d > 0], atol=1e-13)
    assert_allclose(Q.T @ Q, np.eye(len(found)), atol=1e-10)
    assert_allclose(Q * found @ V.T, G * d @ Ht, atol=1e-13)


@pytest.mark.parametrize("p", [12, 90])
def test_pca_is_cca_of_the_adjusted_standardised_components(p):
    X, Y, Z = study(p=p)
    fit, left = cl.cca(X, Y, covariates=Z, pca=(6, None)), X - fitted(X, Z)
    components = np.linalg.svd(left / left.std(axis=0), full_matrices=False)[0][:, :6]
    by_hand = cl.cca(components, Y, covariates=Z)
    assert fit.pca == (6, None) and by_hand.pca is None
    assert_allclose(fit.correlations, by_hand.correlations)
    assert_allclose(fit.x_scores.abs(), by_hand.x_scores.abs(), atol=1e-9)
    assert_allclose(fit.x_loadings, np.corrcoef(left.T, fit.x_scores.T)[:p, p:], atol=1e-10)
    assert_allclose(cl.wilks_test(fit).pvalue, cl.wilks_test(by_hand).pvalue)


def test_every_fold_finds_its_own_components():
    (X, Y, _), grid, site = study(), [(1, None), (4, 2), (12, None)], np.arange(60) % 3
    fit = cl.cca(X, Y, pca=grid, groups=site)
    for keep, ours in zip(grid, fit.tuning.held_out, strict=True):
        parts = [
            cl.cca(X[site != k], Y[site != k], pca=keep).transform(X[site == k], Y[site == k])
            for k in range(3)
        ]
        u, v = (np.concatenate([part[j][1] for part in parts]) for j in (0, 1))
        assert_allclose(ours, u @ v / np.sqrt(u @ u * (v @ v)))
    assert_allclose(fit.y_redundancy, cl.cca(X, Y, pca=fit.pca).y_redundancy)
    with pytest.raises(cl.DataError):
        cl.wilks_test(fit)


@pytest.mark.parametrize(
    ("pca", "message"),
    [
        (20, "20 components of Y, which has only 4"),
        ((60, None), "only 59"),
        ((58, None), "only 57"),
        ([(5, None), (70, None)], "only 59"),
        *((bad, "whole number") for bad in (0, 0.9, True, "all", (1, 2, 3), [])),
    ],
)
def test_impossible_components_are_refused(pca, message):
    X, Y, Z = study()
    with pytest.raises(cl.DataError, match=message):
        cl.cca(X, Y, covariates=Z, pca=pca)


def test_a_candidate_that_rounding_would_decide_scores_nothing():
    X, Y, _ = study()
    assert cl.ridge_cca(X, Y, shrinkage=[0, 0.5]).tuning.held_out[0] == 0
    assert cl.cca(X, Y, pca=[(50, None), (3, None)]).tuning.held_out[0] == 0


@pytest.mark.parametrize("p", [12, 90])
def test_a_memo_changes_no_result(p):
    X, Y, Z = study(p=p)
    fit, memo = cl.ridge_cca(X, Y, covariates=Z, shrinkage=[0.1, 0.9]), {}
    for shift in (0, 7):
        sample = replace(fit.sets.sample, Y=np.roll(Y, shift, axis=0))
        quick, plain = fit.procedure(sample, memo), fit.procedure(sample)
        assert_allclose(quick.curve, plain.curve)
        assert_allclose(quick.x.weights, plain.x.weights, atol=1e-10)


@pytest.mark.parametrize(("p", "q"), [(5, 3), (2, 4)])
def test_all_the_pairs_predict_as_least_squares_does(p, q):
    X, Y, Z = study(p=p, q=q)
    assert_allclose(cl.cca(X, Y).predict(X), fitted(Y, X))
    assert_allclose(cl.cca(X, Y, covariates=Z).predict(X[:5], Z[:5]), fitted(Y, X, Z)[:5])


@pytest.mark.parametrize(
    "method",
    [
        cl.cca,
        cl.pls,
        partial(cl.cca, pca=3),
        partial(cl.sparse_cca, sparsity=[0.3, 0.6]),
        lambda X, Y: cl.rotate(cl.cca(X, Y), 3),
    ],
)
def test_every_fit_has_a_table_scores_and_predictions(method):
    X, Y, _ = study(p=6)
    fit = pickle.loads(pickle.dumps(method(X, Y)))
    U, table = fit.x_scores[[1, 2]], fit.table(2)
    assert_allclose(fit.transform(X), fit.x_scores)
    assert_allclose(fit.transform(Y=Y), fit.y_scores)
    assert_allclose(fit.predict(X, n_pairs=2), fitted(Y, U))
    assert_allclose(table.loc["X", "communality"], fitted(X, U).var(axis=0) / X.var(axis=0))
    assert_allclose(table.loc["Y", "weight 2"], fit.y_weights_std[2])
    assert_allclose(fit.table([2]).loc["Y", "communality"], fit.y_loadings[2] ** 2)
    for bad in (0, 9, [], 1.5):
        with pytest.raises(cl.DataError, match="pairs"):
            fit.table(bad)
    with pytest.raises(cl.DataError, match="nothing to score"):
        fit.transform()
