"""Inputs that trip other tools: each gets the right answer, a note or a clear refusal."""

import tracemalloc
import warnings

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ccalearn as cl

D = pd.DataFrame(
    {
        "a": [1, 2, 3, 4, 5, 6, 7, 8],
        "b": [2, 1, 4, 3, 7, 5, 8, 6],
        "c": [1, 3, 2, 5, 4, 7, 9, 6],
        "d": [5, 3, 6, 2, 7, 1, 4, 8],
        "e": [2, 7, 1, 8, 2, 8, 1, 8],
        "f": [3, 1, 4, 1, 5, 9, 2, 6],
        "g": [1, 4, 1, 4, 2, 1, 3, 5],
        "h": [1, 7, 3, 2, 0, 5, 0, 8],
    }
)
X, Y = D[["a", "b"]], D[["c", "d"]]
BASE = cl.cca(X, Y)
TESTS = [cl.wilks_test, cl.multivariate_tests, cl.permutation_test]
quiet = pytest.mark.filterwarnings("ignore::ccalearn.DataWarning")


def says(pattern, *args, **kwargs):
    """A fit that gives the same message as a warning, as a note and in both displays."""
    with pytest.warns(cl.DataWarning) as caught:
        fit = cl.cca(*args, **kwargs)
    assert tuple(str(warning.message) for warning in caught) == fit.notes
    assert all(warning.filename == "ccalearn" for warning in caught)
    assert pattern in repr(fit)
    assert fit._repr_html_().count("Note:") == len(fit.notes)
    return fit


def test_base():
    assert_allclose(BASE.correlations, [0.97268, 0.33237], atol=5e-6)
    assert_allclose(BASE.x_weights[1], [0.2976, 0.1256], atol=5e-5)
    assert_allclose(BASE.x_loadings[1], [0.9854, 0.9152], atol=5e-5)
    assert_allclose([BASE.x_redundancy[1], BASE.y_redundancy[1]], [0.856, 0.390], atol=5e-4)
    assert BASE.notes == ()


@quiet
@pytest.mark.parametrize("sets", [(X, D[["c", "d", "e"]]), (D[["c", "d", "e"]], X)])
def test_unequal_sets_test_alike_in_either_order(sets):
    table = cl.wilks_test(cl.cca(*sets))
    assert_allclose(table[["statistic", "df1", "df2"]], [[13.121, 6, 6], [10.567, 2, 4]], atol=5e-4)
    assert_allclose(table.pvalue, [0.0032, 0.0253], atol=5e-5)


@pytest.mark.parametrize("test", TESTS)
def test_forced_correlation(test):
    fit = says("force 1 correlation to", D[list("abef")], D[list("cdgh")])
    assert_allclose(fit.correlations, [1, 0.9923, 0.9222, 0.3202], atol=5e-5)
    assert fit.n_forced == 1
    with pytest.raises(cl.DataError, match="force 1 correlation"):
        test(fit)


def test_covariates_count_towards_forced_correlations():
    assert says("force 1 corr", D[list("abe")], D[list("cdg")], covariates=D[["f", "h"]]).n_forced


def test_more_columns_than_rows():
    fit = says("room for only 9 dimensions", *cl.datasets.simulate(10, 40, 3, rng=0))
    assert fit.correlations.tolist() == [1, 1, 1]
    assert_allclose(fit.x_scores, fit.y_scores, atol=1e-12)
    assert says("force 1 correlation", [1, 2], [5, 3]).correlations.tolist() == [1]
    with pytest.raises(cl.DataError, match="at least 2 complete rows"):
        cl.cca([1], [2])
    with pytest.raises(cl.DataError, match="Nothing in Y varies"):
        cl.cca([1, 2], [3, 3])


@quiet
@pytest.mark.parametrize("constant", [0, 1, 0.1, 1e9 + 0.1, [0.3, 0.1 + 0.2] * 4])
def test_constant_column(constant):
    fit = says("no variation: 'k'", X.assign(k=constant), Y.assign(k=constant))
    assert_allclose(fit.correlations, BASE.correlations, atol=1e-13)
    assert_allclose(fit.x_weights.loc[["a", "b"]], BASE.x_weights, atol=1e-13)
    assert_allclose(fit.x_redundancy, BASE.x_redundancy, atol=1e-13)
    assert fit.x_loadings.loc["k"].isna().all()
    assert_allclose(cl.wilks_test(fit).pvalue, cl.wilks_test(BASE).pvalue)


@quiet
@pytest.mark.parametrize(
    ("extra", "named"),
    [(X.a, "'a' and 'k'"), (X.a / 3 + 1e6, "'a' and 'k'"), (X.a * 0.1 - X.b, "'a', 'b' and 'k'")],
)
def test_dependent_column(extra, named):
    fit = says(f"{named} are linearly dependent", X.assign(k=extra), Y)
    assert_allclose(fit.correlations, BASE.correlations, atol=1e-9)
    assert cl.wilks_test(fit).df1.tolist() == [4, 1]


def test_full_set_of_dummies():
    birds = cl.datasets.load("penguins").dropna()
    sizes = birds.select_dtypes(float)
    fit = says("linearly dependent", pd.get_dummies(birds.species), sizes)
    reduced = cl.cca(pd.get_dummies(birds.species, drop_first=True), sizes)
    assert_allclose(fit.correlations, reduced.correlations, atol=1e-12)


def test_rounded_shares():
    lipids, genes = cl.datasets.load("nutrimouse_lipid"), cl.datasets.load("nutrimouse_gene")
    says("rounding error", lipids, genes.iloc[:, :3])
    rng = np.random.default_rng(0)
    shares = rng.dirichlet([3, 3, 3], 200)
    other, outcome = rng.normal(40, 9, (200, 1)), rng.normal(size=200)
    says("add up to about 100", (100 * shares).round(), outcome)
    says("'x1', 'x2' and 'x3' add up to about 1 ", np.hstack([shares.round(3), other]), outcome)
    assert cl.cca(shares[:, :2], outcome).notes == ()


@pytest.mark.parametrize(
    "change",
    [
        *(lambda a, scale=scale: a * scale for scale in (1e6, 1e-150, 1e-300, 1e300)),
        lambda a: a + 1e9,
        lambda a: a + 1e14,
        *(lambda a, t=t: a.astype(t) for t in ("float32", "uint8", "Int64", "Float64", object)),
    ],
)
def test_units_and_types_change_nothing(change):
    fit = cl.cca(X.assign(a=change(X.a)), Y)
    assert_allclose(fit.correlations, BASE.correlations, atol=1e-13)
    assert_allclose(fit.x_weights_std, BASE.x_weights_std, atol=1e-12)


@pytest.mark.parametrize("dtype", [bool, "boolean"])
def test_boolean_column(dtype):
    expected = cl.cca(X.assign(a=1.0 * (X.a > 4)), Y).correlations
    assert_allclose(cl.cca(X.assign(a=(X.a > 4).astype(dtype)), Y).correlations, expected)


def exact_squared_correlations(X, Y):
    with mpmath.workdps(60):
        x, y = (mpmath.matrix(block.tolist()) for block in (X, Y))
        centring = mpmath.eye(len(X)) - mpmath.ones(len(X)) / len(X)
        x, y = centring * x, centring * y
        product = (y.T * y) ** -1 * y.T * x * (x.T * x) ** -1 * x.T * y
        roots = sorted((mpmath.re(v) for v in mpmath.eig(product)[0]), reverse=True)
        return np.array([[float(v), float(1 - v)] for v in roots]).T


@pytest.mark.parametrize(
    ("condition", "tolerance"), [(30, 1e-12), (150, 1e-11), (1e4, 1e-11), (1e8, 1e-7), (1e12, 1e-4)]
)
def test_ill_conditioned_set_against_sixty_digits(condition, tolerance):
    x, y = (block.to_numpy(copy=True) for block in cl.datasets.simulate(30, 3, 2, [0.8], rng=1))
    x[:, 0] = x[:, 1] + 2 * x[:, 0] / condition
    fit = says("weights of X are unstable", x, y) if condition > 100 else cl.cca(x, y)
    assert_allclose(fit.correlations, np.sqrt(exact_squared_correlations(x, y)[0]), atol=tolerance)


@quiet
def test_nearly_perfect_correlation_keeps_its_wilks_lambda():
    x, y = (block.to_numpy(copy=True) for block in cl.datasets.simulate(30, 3, 2, rng=2))
    y[:, 0] = x[:, 0] + 1e-7 * y[:, 0]
    expected = exact_squared_correlations(x, y)[1].prod()
    assert_allclose(cl.wilks_test(cl.cca(x, y)).wilks[1], expected, rtol=1e-6)


@pytest.mark.parametrize("one", [D.c, -D.c, D.c.to_numpy(), D.c.tolist()])
def test_one_variable_gives_the_multiple_correlation(one):
    design = np.column_stack([np.ones(8), X])
    expected = np.corrcoef(design @ np.linalg.lstsq(design, D.c, rcond=None)[0], D.c)[0, 1]
    assert_allclose(cl.cca(X, one).correlations, [expected])
    assert_allclose(cl.cca(one, X).correlations, [expected])


@quiet
@pytest.mark.parametrize("dtype", [float, "Int64", object])
def test_incomplete_rows_leave_both_sets(dtype):
    x, y = X.astype(dtype), Y.astype(dtype)
    x.loc[0, "a"] = y.loc[5, "d"] = None
    fit, kept = says("Left out 2 rows", x, y), [1, 2, 3, 4, 6, 7]
    assert fit.n == 6
    assert fit.y_scores.index.tolist() == kept
    assert_allclose(
        cl.wilks_test(fit).pvalue, cl.wilks_test(cl.cca(X.loc[kept], Y.loc[kept])).pvalue
    )


R = D[list("abcd")].corr()


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X.assign(a=X.a / (X.a != 3)), Y, "'a' of X is infinite in row '2'"),
        (X, Y.assign(t=list("12345?78")), r"'t' of Y holds text: '\?' in row '5'"),
        (X, Y.astype("category"), "'c' of Y has type category"),
        (X, Y.assign(t=pd.Timestamp("2020-01-01")), "'t' of Y has type datetime"),
        (X * 1j, Y, "'a' of X has type complex"),
        (X, Y[:7], "X has 8, Y has 7"),
        (X[[]], Y, "X is empty"),
        (None, Y, "X is empty"),
        ("a", Y, "X must be a table"),
        (np.zeros((8, 2, 2)), Y, "X must be a table"),
        (X.assign(k=np.nan), Y, "'k' lacks most values"),
        (X, Y[::-1], r"different order.*Y\.loc\[X\.index\].*Y\.to_numpy"),
        (X.drop(1), Y.drop(2), "different rows: only one has '1'"),
        (X, Y.assign(k=X.b * 1.0), "'b' of X and column 'k' of Y hold the same values"),
        (R[["a", "b"]], R[["c", "d"]], "cca_from_correlation"),
        (R[["d"]], R[["a", "b"]], "cca_from_correlation"),
        (R.to_numpy()[:, :2], R.to_numpy()[:, 2:], "cca_from_correlation"),
        (D.cov()[["a", "b"]], D.cov()[["c", "d"]], "cca_from_correlation"),
        (D[list("abe")].corr(), D[list("cdg")].corr(), "cca_from_correlation"),
        (R.loc[["a", "b"], ["a", "b"]], R.loc[["c", "d"], ["c", "d"]], "cca_from_correlation"),
    ],
)
def test_refusals(x, y, message):
    with pytest.raises(cl.DataError, match=message):
        cl.cca(x, y)


def test_same_name_with_other_values_is_fine():
    assert_allclose(cl.cca(X, Y.set_axis(["a", "b"], axis=1)).correlations, BASE.correlations)


def test_unrelated_row_labels_pair_by_position():
    says("paired by position", X, Y.set_axis(list("stuvwxyz")))


@pytest.mark.parametrize("test", TESTS)
def test_formula_between_the_sets(test):
    fit = says("'a' of X and 'F' of Y are tied by a formula", X, Y.assign(F=X.a * 1.8 + 32))
    with pytest.raises(cl.DataError, match="exactly 1"):
        test(fit)


def test_column_that_the_covariates_explain():
    fit = says("beyond what the covariates explain: 'k'", X.assign(k=D.e * 0.3), Y, covariates=D.e)
    assert_allclose(fit.correlations, cl.cca(X, Y, covariates=D.e).correlations, atol=1e-12)


@quiet
def test_covariate_coding_changes_nothing():
    group = pd.Series(list("uuvvwwuv"), name="group")
    expected = cl.cca(X, Y, covariates=pd.get_dummies(group, drop_first=True))
    unused = group.astype(pd.CategoricalDtype(list("zuvw")))
    redundant = pd.get_dummies(group).assign(one=1, same="s")
    for covariates in (group, group.tolist(), group.to_numpy(), unused, redundant):
        fit = cl.cca(X, Y, covariates=covariates)
        assert_allclose(fit.x_scores, expected.x_scores, atol=1e-12)
        assert_allclose(cl.wilks_test(fit).df2, cl.wilks_test(expected).df2)
    with pytest.raises(cl.DataError, match="'x' is not numeric, and has 8 categories"):
        cl.cca(X, Y, covariates=pd.Series([*range(7), "n/a"], name="x"))


def test_new_rows_match_by_name():
    U, V = BASE.transform(D[["e", "b", "a"]][2:5], D[["d", "c"]][2:5])
    assert_allclose(U, BASE.x_scores[2:5])
    assert V.index.tolist() == [2, 3, 4]
    assert_allclose(BASE.transform(X.to_numpy(), Y.to_numpy())[1], BASE.y_scores)
    assert_allclose(BASE.transform(D.loc[3], D.loc[3])[0], BASE.x_scores.loc[[3]])
    with pytest.raises(cl.DataError, match="X lacks 'b'"):
        BASE.transform(X[["a"]], Y)
    with pytest.raises(cl.DataError, match="Y has 3 columns"):
        BASE.transform(X, np.ones((8, 3)))
    with pytest.raises(cl.DataError, match="no covariates"):
        BASE.transform(X, Y, D.e)


@quiet
def test_new_rows_need_the_covariates():
    birds = cl.datasets.load("penguins")
    x, y = birds.iloc[:, 2:4], birds.iloc[:, 4:6]
    fit = cl.cca(x, y, covariates=birds[["species", "sex", "year"]])
    U, _ = fit.transform(x[-5:], y[-5:], birds[-5:])
    assert_allclose(U, fit.x_scores[-5:], atol=1e-10)
    assert fit.transform(x, y, birds)[0].dropna().index.equals(fit.x_scores.index)
    with pytest.raises(cl.DataError, match="adjusts for 'species', 'sex' and 'year'"):
        fit.transform(x, y)
    with pytest.raises(cl.DataError, match="'Emperor', which the fit never saw"):
        fit.transform(x, y, birds.assign(species="Emperor"))


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame])
def test_fit_is_frozen_and_owns_its_data(wrap):
    x = wrap(X.to_numpy(dtype=float, copy=True))
    fit = cl.cca(x, Y)
    x[:] = 0
    weights = fit.x_weights
    weights.iloc[:] = 0
    assert_allclose(fit.x_scores, BASE.x_scores)
    assert_allclose(fit.x_weights, BASE.x_weights)
    with pytest.raises(AttributeError):
        fit.correlations = None


def test_names_stay_text_in_html():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        html = cl.cca(X.assign(**{"<b>": 1}), Y)._repr_html_()
    assert "<b>" not in html
    assert "&lt;b&gt;" in html


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
def test_many_incomplete_rows_leave_without_a_second_copy(wrap):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(100_000, 20)), rng.normal(size=100_000)
    x[::7, 3] = np.nan
    given = wrap(x.copy())
    tracemalloc.start()
    fit = says("Left out 14,286 rows", given, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * (x.nbytes + y.nbytes)
    assert np.array_equal(fit.sets.sample.X, np.delete(x, np.s_[::7], axis=0))
    assert np.array_equal(given, x, equal_nan=True)
