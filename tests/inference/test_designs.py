"""Groups, blocks, curved covariates and wide fits get the right test, or a clear refusal."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import studies
from numpy.testing import assert_allclose

import ccalearn as cl
from ccalearn.course.examples import sets
from ccalearn.inference import diagnostics
from ccalearn.inference.chance import normal_chance
from ccalearn.inference.design import Design
from ccalearn.inference.resampling import Resampler
from ccalearn.inference.stepwise import Shuffler

pytestmark = pytest.mark.filterwarnings("ignore::ccalearn.DataWarning")
quick_test = partial(cl.permutation_test, n_resamples=199, rng=0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_tails_and_groups_choose_the_statistic(rng):
    normal, heavy = studies.plain(rng, (200, 3, 3))[0], studies.plain(rng, (200, 3, 3), df=3)[0]
    assert quick_test(normal).statistic == "wilks"
    assert quick_test(normal, groups=np.arange(200)).statistic == "wilks"  # nobody shares a group
    assert quick_test(normal, groups=np.arange(200) // 2).statistic == "robust"
    chosen, named = quick_test(heavy), quick_test(heavy, statistic="wilks")
    assert (chosen.statistic, len(chosen.pvalues), chosen.notes) == ("robust", 3, ())
    assert named.statistic == "wilks"
    assert "κ" in named.notes[0]
    ridge = studies.plain(rng, (40, 30, 8), df=3, method=studies.RIDGE)[0]
    assert quick_test(ridge, n_resamples=19).levelled
    assert not quick_test(ridge, n_resamples=19, statistic="objective").levelled


def test_the_robust_statistic_is_its_definition(rng):
    fit = studies.plain(rng, (60, 3, 3), [0.8, 0.4], df=4, z=2)[0]
    U, V = (S.to_numpy() * np.sqrt(60 / 59) for S in (fit.x_scores, fit.y_scores))
    sizes = [np.mean((U[:, k:] ** 2).sum(1) * (V[:, k:] ** 2).sum(1)) for k in range(3)]
    expected = [np.sum(fit.correlations.iloc[k:] ** 2) / sizes[k] for k in range(3)]
    assert_allclose(quick_test(fit, statistic="robust").observed, expected)


def test_shuffles_keep_families_whole_and_at_their_site(rng):
    fit, design = studies.families(rng, studies.MIXED, sites=3)
    family, site = design["groups"], design["within"]
    orders = Design.of(fit, family, site).shuffles(30, rng)
    assert (site[orders] == site).all()
    assert np.mean(family[orders] == family) < 0.25
    assert {len(set(zip(family, family[order], strict=True))) for order in orders} == {48}
    assert "48 whole groups within 3 blocks" in quick_test(fit, **design).title()


def test_a_block_of_one_row_stays_put(rng):
    fit, site = studies.plain(rng, (20, 2, 2))[0], np.arange(20).clip(max=3)
    orders = Design.of(fit, within=site).shuffles(20, rng)
    assert (orders[:, :3] == [0, 1, 2]).all()
    assert (np.sort(orders) == np.arange(20)).all()
    with pytest.raises(cl.DataError, match="only 1 way"):
        quick_test(fit, within=np.arange(20))


@pytest.mark.parametrize("judge", [quick_test, cl.cross_validate])
def test_a_family_at_two_sites_is_refused_and_the_advice_works(judge, rng):
    fit, family = studies.plain(rng, (40, 2, 2))[0], np.arange(40) // 2
    site = (np.arange(40) > 20) * 1
    with pytest.raises(cl.DataError, match="'20' and '21' are in groups that span"):
        judge(fit, groups=family, within=site)
    site[family == 10] = 2
    assert judge(fit, groups=family, within=site).summary().notna().all(axis=None)
    with pytest.raises(cl.DataError, match=r"^within must"):
        judge(fit, within=[1, 2])


def test_three_sites_as_groups_are_refused_and_within_finds_the_link(rng):
    fit, design = studies.sites(rng, 3, 150, [0.8])
    with pytest.raises(cl.DataError, match=r"only 6 ways.*within="):
        quick_test(fit, groups=design["within"])
    result = quick_test(fit, **design)
    assert (result.pvalues[1], result.notes) == (1 / 200, ())
    checked = cl.cross_validate(fit, groups=design["within"], rng=0)
    assert checked.held_out[1] > 0.7
    assert checked.held_out_chance.isna().all()
    assert "no chance levels" in checked.notes[0]


def test_blocks_that_the_fit_ignores_raise_its_chance_level(rng):
    fit, design = studies.sites(rng, adjust=False)
    blocked, free = cl.cross_validate(fit, rng=0, **design), cl.cross_validate(fit, rng=0)
    assert free.held_out_chance[1] < blocked.held_out_chance[1] / 2
    assert "categorical covariate" in blocked.notes[0]


@pytest.mark.parametrize("count", [8, 80])
@pytest.mark.parametrize("rho", [0, 0.7])
def test_an_unseen_sites_offset_never_enters_the_held_out_r(count, rho, rng):
    fit, design = studies.sites(rng, count, 800, [rho], option="groups")
    assert_allclose(cl.cross_validate(fit, rng=0, **design).held_out[1], rho, atol=0.1)
    assert_allclose(cl.split_half(fit, n_splits=4, rng=0, **design).held_out[1], rho, atol=0.1)


def test_a_curved_covariate_makes_no_pair_and_its_terms_mend_the_fit():
    rng = np.random.default_rng(1)
    fit = studies.curved(rng, 200)[0]
    with pytest.warns(cl.DataWarning, match="along a curve"):
        result = quick_test(fit)
    assert result.changed_by_curves
    assert result.linear_pvalues[1] == 1 / 200 < 0.05 < result.pvalues[1]
    sample = fit.sets.sample
    mended = cl.cca(sample.X, sample.Y, covariates=np.hstack([sample.Z, result.curved_terms]))
    assert mended.correlations[1] < 0.35 < 0.5 < fit.correlations[1]
    assert_allclose(result.flexible_correlations, mended.correlations)
    assert quick_test(studies.curved(rng, 200, real=[0.7])[0]).n_supported == 1
    assert not quick_test(studies.curved(rng, 200, bend=0)[0]).curved


def test_twelve_covariates_in_45_rows_can_still_be_tested(rng):
    assert quick_test(studies.plain(rng, (45, 4, 4), [0.95], z=12)[0]).n_supported == 1


def test_held_out_chance_sets_earlier_pairs_aside():
    checked = cl.cross_validate(cl.cca(*sets("life_cycle_savings")), folds="loo", rng=0)
    assert_allclose(checked.held_out_chance[2], 0.30, atol=0.05)


def test_quick_held_out_scores_equal_refitting(rng):
    fit = studies.plain(rng, (41, 4, 3), [0.8], z=2)[0]
    sample, folds = fit.sets.sample, [np.arange(i, 41, 4) for i in range(4)]
    shuffler = Shuffler(sample, fit.solution, Design.of(fit))
    V = next(shuffler.shuffled(2, rng))
    quick = shuffler.held_out(V, folds, 2).prod(axis=0)
    for k, held in [(0, folds[0]), (1, folds[3])]:
        data, rest = (shuffler.U[:, k:], V[:, 1, k:], sample.Z), np.delete(np.arange(41), held)
        refit = cl.cca(data[0][rest], data[1][rest], covariates=data[2][rest])
        u, v = refit.transform(*(block[held] for block in data))
        assert_allclose(quick[held, 1, k] * (len(rest) - 1), u[1] * v[1], atol=1e-6)


def test_exact_chance_levels_match_shuffling(rng):
    fit = studies.plain(rng, (100, 4, 3), [0.9, 0.9])[0]
    shuffled = cl.cross_validate(fit, folds=2, n_shuffles=999, rng=0).in_sample_chance
    assert_allclose(normal_chance(fit), shuffled, atol=0.02)


def test_a_tuned_fits_chance_level_keeps_its_penalty(rng):
    X, Y = studies.sets(rng, 80, 60, 3)
    X[:, :30] += 0.3 * Y[:, :1]
    tuned = cl.ridge_cca(X, Y, shrinkage=[1e-4, 1], n_pairs=1, folds=3)
    checked = cl.cross_validate(tuned, folds=4, n_shuffles=19, rng=0)
    assert tuned.penalty == (1, 1)
    assert checked.in_sample_chance[1] < 0.85  # shuffles that chose 0.0001 would pass 0.9
    assert checked.penalties.to_dict() == {(1e-4, 1e-4): 0, (1, 1): 1}
    assert cl.bootstrap(tuned, n_resamples=5, rng=0).penalties.sum() == 1


@pytest.mark.parametrize(
    "method",
    [
        partial(cl.ridge_cca, shrinkage=[(0.1, 0.5), (0.9, 0.2)], standardize=False, folds=2),
        partial(cl.ridge_cca, shrinkage=(0.4, 0.99)),
        partial(cl.cca, pca=(None, 4)),
    ],
)
def test_a_very_wide_fit_is_resampled_in_its_row_coordinates(method, rng):
    X, Y = studies.sets(rng, 30, 3, 1200)
    Y = (Y + X[:, :1] * rng.normal(size=1200)) * rng.uniform(1, 3, 1200)
    Y[:, 5] = 0.1
    fit = method(X, Y, covariates=rng.normal(size=30))
    work = Resampler.of(fit)
    assert work.reduced.sample.Y.shape == (30, 29)
    own = cl.bootstrap(fit, n_resamples=1).estimate
    expected = [pd.concat([own.x_loadings, own.y_loadings])]
    expected += [pd.concat([own.x_weights_std, own.y_weights_std])]
    assert_allclose(work.refit([np.arange(30)]).tables[0], expected, atol=1e-8)
    assert cl.cross_validate(fit, folds=3, n_shuffles=19, rng=0).summary().loc[1].is_unique
    assert quick_test(fit, n_resamples=19).pvalues[1] == 0.05


def test_pairs_that_swap_hold_every_mixture_and_are_never_stable(rng):
    tied = cl.bootstrap(cl.cca(*studies.factors(rng, 200, [0.6, 0.6])), n_resamples=199, rng=0)
    assert tied.swap_rate[1] > 0.05
    reach = np.hypot(tied.estimate.x_loadings[1], tied.estimate.x_loadings[2])
    assert (tied.low.x_loadings[1] <= -reach).all()
    assert not tied.stable[1].any()
    clear = cl.cca(*studies.factors(rng, 500, [0.9, 0.3]))
    assert cl.bootstrap(clear, n_resamples=99, rng=0).stable[1].tolist() == [1, 1, 1, 0, 0, 0] * 2
    few = cl.bootstrap(clear, n_resamples=99, groups=np.arange(500) % 4, rng=0)
    assert not few.stable.any(axis=None)


def test_a_clear_pairs_interval_is_near_the_bootstraps_width(rng):
    fit = studies.plain(rng, (2481, 10, 10), [0.48, 0.38, 0.3, 0.2])[0]
    limits, r = cl.correlation_interval(fit, rng=0), cl.bootstrap(fit, n_resamples=299, rng=0)
    assert 1 < (limits.high - limits.low) / (3.92 * r.correlations[1].std()) < 1.5


def test_diagnostics_match_their_definitions():
    data = cl.datasets.load("state_x77")
    X, Y = data[["Population", "Area"]], data[["Life Exp", "HS Grad"]]
    fit, expected = cl.cca(X, Y), [np.linalg.cond(S.corr()) for S in (X, Y)]
    matrix = cl.cca_from_correlation(X.join(Y).corr(), list(X), list(Y), n=50)
    for each in (fit, matrix, cl.pls(X, Y)):
        assert_allclose(diagnostics.condition_numbers(each), expected)
        assert diagnostics.rows_per_variable(each) == 25
    assert_allclose(diagnostics.skewness(fit), X.join(Y).skew())
    found = diagnostics.most_influential(fit)
    assert data.index[found.row] == "Alaska"
    assert_allclose(found.change, cl.influence(fit).loc["Alaska", 1])


@pytest.mark.parametrize(
    ("judge", "name"),
    [
        (cl.permutation_test, "n_resamples"),
        (cl.bootstrap, "n_resamples"),
        (cl.cross_validate, "n_shuffles"),
        (cl.split_half, "n_splits"),
        (lambda fit, size: cl.simulate_studies(50, 2, 2, 0.3, size=size), "size"),
    ],
)
def test_counts_that_would_exhaust_memory_are_refused(judge, name, rng):
    with pytest.raises(cl.DataError, match=f"^{name}=1,000,000,000 "):
        judge(studies.plain(rng)[0], **{name: 10**9})


def test_a_held_out_group_has_no_say_in_its_own_weights():
    rng, person = np.random.default_rng(0), np.arange(60) // 3
    X, Y = rng.normal(size=(2, 20, 5))[:, person] + 0.3 * rng.normal(size=(2, 60, 5))
    other = np.where(person[:, None] == 0, 3 * rng.normal(size=(60, 5)), Y)
    checks = [cl.cross_validate(cl.cca(X, each), groups=person, rng=0) for each in (Y, other)]
    before, after = (check.x_scores.abs().to_numpy() for check in checks)
    assert np.allclose(before[:3], after[:3], atol=1e-8)
    assert not np.allclose(before[3:], after[3:], atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("sites", "offset"), [(15, 0.7), (20, 1)])
def test_site_codes_with_one_or_two_rows_each_make_no_pair(sites, offset):
    rng, site, found = np.random.default_rng(0), np.arange(30) % sites, []
    for _ in range(600):
        X, Y = offset * rng.normal(size=(2, sites, 4))[:, site] + rng.normal(size=(2, 30, 4))
        fit = cl.cca(X, Y, covariates=site, keep_codes=True)
        found.append(cl.permutation_test(fit, n_resamples=19, rng=rng).n_supported > 0)
    assert np.mean(found) <= 0.08


def test_editing_a_table_never_changes_a_test():
    test = cl.permutation_test(cl.cca(*cl.datasets.simulate(50, 2, 2, [0.9], rng=0)), rng=0)
    pvalues = test.pvalues
    pvalues[1] = 1.0
    assert test.pvalues[1] < 0.01 and test.n_supported >= 1
