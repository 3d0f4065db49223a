"""Missing-value codes, summary rows and coded categories are caught; look-alikes are not."""

import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ccalearn as cl

quiet = pytest.mark.filterwarnings("ignore::ccalearn.DataWarning")
METHODS = [cl.cca, cl.pls, lambda *sets, **more: cl.sparse_cca(*sets, sparsity=0.2, **more)]


def answers(n=120, seed=0):
    values = np.random.default_rng(seed).integers(1, 6, (n, 4))
    return pd.DataFrame(values, columns=["Q1", "Q2", "Q3", "Q4"], dtype=float)


def sets(table):
    return table.iloc[:, :2], table.iloc[:, 2:]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "codes", [-99, 9, 999, -1, [8, 9, 9, 8], [-9, -8, -7, -9], [98, 99, 99, 99]]
)
def test_codes_are_missing_unless_kept(method, codes):
    table, rows = answers(), [3, 17, 50, 90]
    table.loc[rows] = np.outer(np.broadcast_to(codes, 4), np.ones(4))
    with pytest.warns(cl.DataWarning):
        fit = method(*sets(table))
    assert f"{np.max(codes)} as missing in 'Q1', 'Q2', 'Q3' and 'Q4'" in fit.notes[0]
    assert_allclose(fit.correlations, method(*sets(table.drop(rows))).correlations)
    assert fit.sets.positions.tolist() == table.index.drop(rows).tolist()
    assert fit.transform(table).loc[rows].isna().all(axis=None)
    with warnings.catch_warnings(action="ignore"):
        assert method(*sets(table), keep_codes=True).n == 120
    assert table.notna().all(axis=None)


def test_a_code_in_a_covariate_is_missing_too():
    age = pd.Series(np.random.default_rng(1).integers(18, 70, 120), name="age")
    age[5] = -99
    with pytest.warns(cl.DataWarning):
        fit = cl.cca(*sets(answers()), covariates=age)
    assert fit.notes[1] == "Left out 1 row with missing values (1 in 'age'), so n = 119."


@pytest.mark.parametrize(
    "column",
    [
        [99, *np.resize(np.arange(18, 50), 119)],
        [9, 9, *np.random.default_rng(0).poisson(4, 118).clip(max=8)],
        np.resize([1, 3, 9], 120),
        np.resize([4, 6, 8], 120),
        np.resize([-1, 1], 120),
        np.resize([-1, 0, 1], 120),
        np.resize([-9, -3, 0, 3, 9], 120),
        np.resize([49, 59, 79, 99], 120),
    ],
    ids=["age", "count", "doses", "cylinders", "signs", "contrast", "offsets", "prices"],
)
def test_look_alikes_stay(column):
    X, Y = sets(answers())
    assert cl.cca(X.assign(k=column), Y).n == 120


@quiet
@pytest.mark.parametrize("name", cl.datasets.names())
def test_no_guard_fires_on_the_bundled_data(name):
    table = cl.datasets.load(name).select_dtypes("number")
    if table.shape[1] > 1 and name != "hotelling_1936":
        assert cl.pls(table.iloc[:, ::2], table.iloc[:, 1::2]).n == len(table.dropna())


def summarised(table):
    total, label = table.sum().to_frame("Summe").T, "Summe"
    yield pd.concat([table, total]), [label]
    yield pd.concat([total, table]), [label]
    yield pd.concat([table[:50], total, table[50:]]), [label]
    yield pd.concat([table, total.assign(Q4=3.1)]), [label]
    yield pd.concat([table, table.agg(["sum", "mean"])]), ["sum", "mean"]
    yield pd.concat([table, table.agg(["mean", "std", "sum"]).round(2)]), ["mean", "std", "sum"]
    yield pd.concat([table, table.describe()]), ["mean", *table.describe().index]
    parts = table[:60], table[:60].agg(["sum"]), table[60:], table[60:].agg(["sum"])
    yield pd.concat(parts), ["sum"]


@pytest.mark.parametrize(("table", "labels"), list(summarised(answers())))
def test_summary_rows_are_refused_with_advice_that_works(table, labels):
    with pytest.raises(cl.DataError, match=rf"data.drop\(index=\['{labels[0]}'\]\)"):
        cl.cca(*sets(table))
    assert cl.cca(*sets(table.drop(index=labels))).n == 120
    assert cl.cca(*sets(table), keep_codes=True).n == len(table)


def test_site_codes_are_questioned_and_curves_are_not():
    rng = np.random.default_rng(0)
    site = pd.Series(np.arange(150) % 15, name="site")
    offsets = rng.normal(size=(15, 4))[site]
    X, Y = offsets + rng.normal(size=(2, 150, 4))
    with pytest.warns(cl.DataWarning, match="Are the 15 values of covariate 'site' codes"):
        fit = cl.cca(X, Y, covariates=site)
    with pytest.warns(cl.DataWarning, match="follow 'site' along a curve"):
        assert cl.permutation_test(fit, n_resamples=199, rng=0).n_supported == 0
    assert cl.cca(X, Y, covariates=site, keep_codes=True).correlations[1] > 0.5
    assert cl.cca(X, Y, covariates=site.astype(str)).correlations[1] < 0.35
    assert cl.cca(X, Y, covariates=pd.DataFrame({"site": site.astype(str), "beds": site})).n == 150
    age = rng.integers(1, 16, 3000)
    X, Y = np.maximum(age - 8, 0)[:, None] + rng.normal(size=(2, 3000, 4))
    assert cl.cca(X, Y, covariates=age).n == 3000


@quiet
@pytest.mark.parametrize(
    ("n", "sites", "message"), [(30, 15, "too few rows to remove"), (600, 150, "150 values")]
)
def test_site_codes_that_the_test_cannot_remove_are_refused(n, sites, message):
    rng, site = np.random.default_rng(0), np.arange(n) % sites
    X, Y = 2 * rng.normal(size=(2, sites, 8))[:, site] + rng.normal(size=(2, n, 8))
    with pytest.raises(cl.DataError, match=message):
        cl.permutation_test(cl.cca(X, Y, covariates=site), n_resamples=19, rng=0)


@quiet
def test_the_ages_of_twins_are_never_refused():
    rng, family = np.random.default_rng(0), np.arange(50) // 2
    for _ in range(20):
        X, Y = rng.normal(size=(2, 25, 10))[:, family] + 0.5 * rng.normal(size=(2, 50, 10))
        fit = cl.cca(X, Y, covariates=rng.integers(22, 29, 25)[family])
        assert cl.permutation_test(fit, groups=family, n_resamples=19, rng=0).n_groups == 25


@quiet
@pytest.mark.parametrize("method", METHODS)
def test_many_categories_give_what_dummies_give(method):
    rng = np.random.default_rng(0)
    person = np.arange(240) % 80
    Z = pd.DataFrame(
        {"person": person.astype(str), "dose": rng.normal(size=240), "sex": person % 2}
    )
    X, Y = rng.normal(size=(2, 240, 3)) + 5 * rng.normal(size=(80, 3))[person] + Z[["dose"]].values
    X[:, 2] = 0.1 * person  # varies only between people
    fit = method(X, Y, covariates=Z)
    dummies = method(X, Y, covariates=pd.get_dummies(Z, drop_first=True))
    assert fit.sets.sample.Z.shape == (240, 2)
    assert fit.solution.dimensions == dummies.solution.dimensions == 159
    assert_allclose(fit.y_scores, dummies.y_scores, atol=1e-8)
    assert_allclose(fit.x_loadings, dummies.x_loadings, atol=1e-8)
    assert_allclose(fit.sets.sample.adjusted(Y) @ fit.y_weights.values, fit.y_scores, atol=1e-8)
    assert_allclose(fit.predict(X[7:9], Z[7:9]), dummies.predict(X, pd.get_dummies(Z))[7:9])


def test_thousands_of_categories_take_little_memory_or_are_refused():
    X, Y = np.random.default_rng(0).normal(size=(2, 30_000, 5))
    person = pd.Series(np.arange(30_000) // 2).astype("category")
    cl.cca(X[:400], Y[:400], covariates=person[:400])
    tracemalloc.start()
    cl.cca(X, Y, covariates=person)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * (X.nbytes + Y.nbytes)
    with pytest.raises(cl.DataError, match="GB of memory"):
        cl.cca(X, Y, covariates=pd.DataFrame({"a": person, "b": person.values[::-1]}))
    with pytest.raises(cl.DataError, match="GB of memory"):
        cl.datasets.simulate(10**9, 5, 5)


@quiet
def test_polars_is_read_as_pandas_is():
    pl = pytest.importorskip("polars")
    table = answers().assign(site=list("abc") * 39 + ["a", "b", None])
    table.loc[4, "Q2"] = np.nan
    other = pl.DataFrame({k: [None if pd.isna(v) else v for v in table[k]] for k in table})
    other = other.cast({"Q2": pl.Int64, "site": pl.Categorical})
    expected = cl.cca(table[["Q1", "Q2"]], table.Q3, covariates=table.site)
    fit = cl.cca(other["Q1", "Q2"], other["Q3"], covariates=other["site"])
    assert fit.notes == expected.notes
    pd.testing.assert_frame_equal(fit.table(), expected.table())
    scores = fit.transform(other["Q2", "Q1"], covariates=other.lazy())
    assert_allclose(scores.dropna(), expected.x_scores)


def test_a_loop_warns_once_unless_a_filter_says_otherwise():
    X, Y = sets(answers().assign(**{"told only once": 1}))
    for action, expected in (("default", 1), ("always", 3)):
        with warnings.catch_warnings(record=True) as caught:
            warnings.resetwarnings()
            warnings.simplefilter(action)
            assert all(cl.cca(X, Y).notes for _ in range(3))
        assert len(caught) == expected


NOTEBOOK = """
from IPython import InteractiveShell
run = InteractiveShell.instance().run_cell
run("import ccalearn as cl; X, Y = cl.datasets.simulate(20, 2, 2, rng=0); X['k'] = 1")
for cell in ("cl.cca(X, Y)", "fits = [cl.cca(X, Y) for _ in range(5)]", "pass"):
    run(cell)
    print("next cell")
from ccalearn.inputs.limits import watched
import time
for _ in watched(range(3), "Waiting", long=True):
    time.sleep(0.45)
"""


@pytest.mark.slow
def test_a_cell_shows_a_note_once_and_a_log_gets_no_bar():
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], capture_output=True, text=True)
    assert [cell.count("no variation") for cell in done.stdout.split("next cell")] == [1, 1, 0, 0]
    assert done.stderr == ""


@pytest.mark.parametrize("value", [8, 9, -8, -9])
def test_one_wild_row_among_measurements_stays(value):
    X, Y = cl.datasets.simulate(50, 3, 3, rng=0)
    X.loc[0] = Y.loc[0] = value
    assert cl.cca(X, Y).n == 50


@quiet
def test_one_code_does_not_hide_another():
    table = answers()
    table.loc[[3, 4]], table.loc[[7, 8]], table.loc[9, "Q1"] = -99, 9, 999
    fit = cl.cca(*sets(table))
    assert fit.n == 115 and fit.notes[0].startswith("Read -99, 9 and 999 as missing")


def test_five_coded_diets_are_left_to_the_permutation_test():
    genes, lipids, design = (
        cl.datasets.load(f"nutrimouse_{k}") for k in ("gene", "lipid", "design")
    )
    coded = design.apply(lambda column: pd.factorize(column, sort=True)[0])
    fit = cl.cca(genes[["CYP3A11", "GSTpi2"]], lipids[["C18.0", "C22.6n.3"]], covariates=coded)
    assert_allclose(fit.correlations[1], 0.81, atol=0.005)
