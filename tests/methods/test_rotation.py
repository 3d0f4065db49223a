"""Varimax and rotated fits, against R and the identities that rotation must keep."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from references import reference, reference_names

import ccalearn as cl

pytestmark = pytest.mark.filterwarnings("ignore:Left out")
L = np.array([[0.8, 0.4], [0.7, 0.5], [0.2, -0.1], [0.5, -0.6]])
TARGETS = {"stacked_loadings": "loadings", "stacked_weights": "weights", "x_loadings": "x_loadings"}
ROTATED = [name for name in reference_names("cca_*", "partial_*") if reference(name).get("varimax")]


def fitted(name):
    case = reference(name)
    data = cl.datasets.load(case["data"].removesuffix(".csv"))
    if "species" in data:
        data = data.assign(**{kind: data.species == kind for kind in ("Chinstrap", "Gentoo")})
    covariates = data[case["covariates"]] if "covariates" in case else None
    return cl.cca(data[case["x"]], data[case["y"]], covariates=covariates), case


@pytest.mark.parametrize("scaling", ["kaiser", "raw"])
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", ROTATED)
def test_rotate_matches_r(name, target, scaling):
    fit, case = fitted(name)
    expected, k = case["varimax"][target][scaling], case["varimax"]["k"]
    rotated = cl.rotate(fit, k, target=TARGETS[target], normalize=scaling == "kaiser")
    assert_allclose(rotated.criterion, expected["gparotation"]["criterion"], atol=1e-9)
    if not expected["at_optimum"]:  # R stopped where it started
        assert rotated.criterion > expected["criterion"] + 0.01
        return
    assert_allclose(rotated.rotation, expected["T"], atol=1e-6)
    assert_allclose(rotated.correlation_matrix, expected["rotated_cor"], atol=1e-6)
    for table in ("x_loadings", "y_loadings", "x_weights_std", "y_weights_std"):
        assert_allclose(getattr(rotated, table), expected[table], atol=1e-6)


@pytest.mark.parametrize(
    ("normalize", "row"), [(True, [0.8699, 0.2080]), (False, [0.8860, 0.1222])]
)
@pytest.mark.parametrize("scale", [1, 1e-30, 1e30])
def test_a_small_matrix_at_any_scale(normalize, row, scale):
    result = cl.varimax(L * scale, normalize=normalize)
    assert_allclose(result.loadings.iloc[0].abs() / scale, row, atol=5e-5)
    assert_allclose(result.loadings, scale * L @ result.rotation)


def test_a_stationary_start_is_left():
    result = cl.varimax(np.array([[1, 1], [1, -1], [1, 1], [1, -1]]) / np.sqrt(2))
    assert_allclose(result.criterion, 0.5)


def single_starts(M, count, rng):
    """Where the usual SVD iteration ends from random starts."""
    T = np.linalg.qr(rng.standard_normal((count, M.shape[1], M.shape[1])))[0]
    for _ in range(150):
        B = M @ T
        left, _, right = np.linalg.svd(M.T @ (B * (B * B - np.mean(B * B, 1, keepdims=True))))
        T = left @ right
    return M @ T


@pytest.mark.parametrize("seed", [6, 13])  # few random matrices have a second peak; these do
def test_a_local_maximum_is_left(seed):
    rng = np.random.default_rng(seed)
    M = rng.standard_normal((30, 6))
    ends = single_starts(M / np.linalg.norm(M, axis=1, keepdims=True), 20, rng)
    heights = np.var(ends**2, axis=1).sum(axis=1)
    assert heights.min() < 0.99 * heights.max()
    result = cl.varimax(ends[heights.argmin()])
    assert result.criterion >= heights.max() - 1e-10
    assert_allclose(result.rotation.T @ result.rotation, np.eye(6), atol=1e-12)


def test_empty_rows_have_no_say_and_labels_stay():
    table = pd.DataFrame([*L, [0, 0], [np.nan, np.nan]], list("abcdef"), ["first", "second"])
    result = cl.varimax(table)
    assert_allclose(result.loadings[:4], cl.varimax(L).loadings)
    assert list(result.loadings.index) == list("abcdef")
    assert list(result.rotation.index) == ["first", "second"]
    assert_allclose(cl.varimax(L[:, 0]).loadings[1], L[:, 0])
    assert cl.varimax(np.zeros((3, 3))).criterion == 0
    table.loc["b", "second"] = np.nan
    with pytest.raises(cl.DataError, match="Row 'b'"):
        cl.varimax(table)


def test_what_rotation_keeps_and_what_it_changes():
    fit, _ = fitted("cca_epi_bfi")
    rotated, r = cl.rotate(fit, 3), fit.correlations[:3]
    C, U, V = rotated.correlation_matrix.to_numpy(), rotated.x_scores, rotated.y_scores
    assert_allclose(np.cov(U.T, V.T), np.block([[np.eye(3), C], [C, np.eye(3)]]), atol=1e-12)
    assert_allclose([np.trace(C), np.trace(C @ C)], [r.sum(), r @ r])
    assert_allclose(rotated.y_redundancy.sum(), 0.253613, atol=1e-6)
    observed = np.corrcoef(fit.sets.sample.Y.T, U.T)[:-3, -3:]
    assert_allclose(rotated.y_cross_loadings, observed, atol=1e-12)
    assert_allclose(rotated.procedure(fit.sets.sample).rotation, rotated.rotation)
    with pytest.raises(cl.DataError, match="no rotation"):
        cl.wilks_test(rotated)


@pytest.mark.parametrize("target", ["loadings", "weights"])
def test_a_constant_column_has_no_say(target):
    X, Y = cl.datasets.simulate(80, 4, 4, [0.8, 0.7, 0.6], rng=0)
    padded, plain = (
        cl.rotate(cl.cca(data, Y), 3, target=target, normalize=False) for data in (X.assign(c=1), X)
    )
    assert_allclose(padded.rotation, plain.rotation, atol=1e-8)


def test_rotate_refuses_what_it_cannot_turn():
    X, Y = cl.datasets.simulate(30, 3, 2, rng=0)
    fit = cl.cca(X, Y)
    for arguments, options, message in [
        ((fit, 3), {}, "only 2 pairs"),
        ((fit, 1.5), {}, "whole number"),
        ((fit, 2), {"target": "scores"}, "target"),
        ((cl.pls(X, Y), 2), {}, "uncorrelated"),
        ((L, 2), {}, "varimax"),
    ]:
        with pytest.raises(cl.DataError, match=message):
            cl.rotate(*arguments, **options)
