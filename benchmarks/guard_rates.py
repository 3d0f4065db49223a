"""How often the guards at the fit fire: on real tables, on look-alikes, and on what they are for.

Run it with `python benchmarks/guard_rates.py`.
"""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import datasets as sk

import ccalearn as cl
from ccalearn.inputs.sets import check_sets

rng = np.random.default_rng(0)
SAMPLES = 300


def fires(X: object, Y: object, covariates: object = None) -> str:
    """What the guards say about these data that keep_codes=True would silence."""
    try:
        sets = check_sets(X, Y, covariates)
    except cl.DataError as error:
        return str(error) * ("keep_codes" in str(error))
    return sets.notes[0] if sets.codes else ""


def real_tables() -> Iterator[tuple[str, pd.DataFrame]]:
    for name, module in vars(sm.datasets).items():
        if hasattr(module, "load_pandas"):
            yield name, module.load_pandas().data
    for name in ("iris", "wine", "breast_cancer", "digits", "linnerud"):
        yield name, getattr(sk, f"load_{name}")(as_frame=True).frame
    yield "diabetes", sk.load_diabetes(as_frame=True, scaled=False).frame
    for name in cl.datasets.names():
        yield name, cl.datasets.load(name)


def likert(n: int, width: int, top: int = 5) -> np.ndarray:
    latent = 0.7 * rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, width))
    return np.clip(np.round((top + 1) / 2 + latent * top / 4), 1, top)


def coded(table: np.ndarray, code: float, rows: int) -> np.ndarray:
    table[rng.choice(len(table), rows, replace=False)] = code
    return table


def halves(make: Callable[[int], np.ndarray]) -> Callable[[int], tuple]:
    return lambda n: tuple(np.array_split(make(n).astype(float), 2, axis=1))


def given(z: np.ndarray, effect: np.ndarray) -> tuple:
    return *(effect + rng.normal(size=(len(z), 4)) for _ in "XY"), z


def following(draw: Callable[[int], np.ndarray], shape: Callable) -> Callable[[int], tuple]:
    def make(n: int) -> tuple:
        z = draw(n)
        return given(z, shape((z - z.mean()) / z.std())[:, None])

    return make


def sites(count: int, sd: float) -> Callable[[int], tuple]:
    def make(n: int) -> tuple:
        z = np.arange(n) % count
        return given(z, sd * rng.normal(size=(count, 4))[z])

    return make


def with_total(table: np.ndarray) -> np.ndarray:
    return np.vstack([table, table.sum(axis=0)])


LOOK_ALIKES = {
    "Likert 1-5": halves(lambda n: likert(n, 8)),
    "Likert 1-9": halves(lambda n: likert(n, 8, 9)),
    "0/1 answers": halves(lambda n: rng.random((n, 4)) < 0.2),
    "Poisson(3) counts": halves(lambda n: rng.poisson(3, (n, 8))),
    "correlated counts": halves(lambda n: rng.poisson(rng.gamma(2, 1, (n, 1)), (n, 8))),
    "clumped counts": halves(lambda n: rng.negative_binomial(0.3, 0.15, (n, 8))),
    "60 species": halves(lambda n: rng.negative_binomial(0.2, rng.uniform(0.02, 0.5, 60), (n, 60))),
    "ages up to 99": halves(lambda n: rng.normal(70, 12, (n, 4)).round().clip(18, 99)),
    "one age of 99": lambda n: (coded(rng.integers(18, 60, n), 99, 1), likert(n, 3)),
    "differences": halves(lambda n: rng.standard_t(3, (n, 8)).round()),
    "age as covariate, curved": following(
        lambda n: rng.integers(18, 80, n), lambda z: z + z**2 / 2
    ),
    "age as covariate, floor": following(lambda n: rng.integers(6, 18, n), lambda z: z.clip(0)),
    "count as covariate": following(lambda n: rng.poisson(3, n), lambda z: np.log(z + 3)),
    "year as covariate": following(lambda n: rng.integers(2000, 2015, n), np.sin),
}
TARGETS = {
    "1-5, 3 rows of -99": halves(lambda n: coded(likert(n, 4), -99, 3)),
    "1-5, 3 rows of 9": halves(lambda n: coded(likert(n, 4), 9, 3)),
    "1-5, 1 row of 9": halves(lambda n: coded(likert(n, 4), 9, 1)),
    "1-7, 3 rows of 9": halves(lambda n: coded(likert(n, 4, 7), 9, 3)),
    "0/1, 3 rows of 9": halves(lambda n: coded(1.0 * (rng.random((n, 4)) < 0.4), 9, 3)),
    "IQ, 2 rows of 999": halves(lambda n: coded(rng.normal(100, 15, (n, 4)).round(), 999, 2)),
    "z scores, 2 rows of -9": halves(lambda n: coded(rng.normal(size=(n, 4)), -9, 2)),
    "ages 18-60, 3 rows of 99": halves(lambda n: coded(rng.integers(18, 60, (n, 4)), 99, 3)),
    "a total row": halves(lambda n: with_total(likert(n, 4))),
    "15 sites, SD 1": sites(15, 1),
    "15 sites, SD 0.5": sites(15, 0.5),
    "8 sites, SD 1": sites(8, 1),
}


def main() -> None:
    warnings.simplefilter("ignore")
    tables = covariates = 0
    for name, table in real_tables():
        numbers = table.select_dtypes("number")
        if numbers.shape[1] < 2:
            continue
        tables += 1
        said = [fires(numbers.iloc[:, ::2], numbers.iloc[:, 1::2])]
        for label in numbers.columns[(numbers % 1 == 0).all()] if numbers.shape[1] > 2 else []:
            rest, covariates = numbers.drop(columns=label), covariates + 1
            said.append(fires(rest.iloc[:, ::2], rest.iloc[:, 1::2], numbers[label]))
        for message in dict.fromkeys(filter(None, said)):
            print(f"{name}: {message[:90]}")
    print(f"{tables} real tables, and {covariates} whole-number columns tried as the covariate.")
    sizes = [30, 100, 500]
    for title, kinds in (("Look-alikes", LOOK_ALIKES), ("Targets", TARGETS)):
        rates = {
            kind: [np.mean([bool(fires(*make(n))) for _ in range(SAMPLES)]) for n in sizes]
            for kind, make in kinds.items()
        }
        print(f"\n{title}: % of {SAMPLES} samples in which a guard fires, by number of rows")
        print((100 * pd.DataFrame(rates, sizes).T).round(1))


if __name__ == "__main__":
    main()
