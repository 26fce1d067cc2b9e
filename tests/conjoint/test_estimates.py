import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from benchmarks.conjoint_world import simulate
from workbench.analyses.seed.resurvey import resurvey
from workbench.data.conjoint_fits import fitted_studies, read_fit


def test_intervals_cover_the_simulated_truth(fit):
    study = simulate(600, seed=50)
    fit.load(study.rows)
    verdict = fit.shell("conjoint", "--most-products", 2).err
    assert "converged in" in verdict
    own = fit.table("partworths").join(study.partworths, ["respondent_id", "parameter"])
    assert own.height == 600 * 12
    assert 0.93 <= ((own["truth"] - own["mean"]).abs() <= 1.96 * own["sd"]).mean() <= 0.97
    for row in fit.table("population").rows(named=True):
        assert abs(row["mean"] - study.means[row["parameter"]]) < row["upper"] - row["lower"]
        assert row["ess"] >= 1000
        assert row["r_hat"] <= 1.01


def test_units_origins_row_order_and_threads_change_nothing(fit, small):
    fit.load(small)
    verdict = fit()
    dollars = fit.table("thresholds").drop("product")
    fit.load(small.with_columns(pl.col("price") * 100 + 200_000).sample(fraction=1, shuffle=True, seed=0), "cents")
    in_cents = fit("--threads", 1, study="cents")
    assert in_cents.split("The model")[1].split("Stored as")[0] == verdict.split("The model")[1].split("Stored as")[0]
    cents = fit.table("thresholds").drop("product")
    assert np.allclose(cents["resistance"], dollars["resistance"], atol=1e-3)
    assert np.allclose(cents["threshold"], dollars["threshold"], atol=1e-3, equal_nan=True)
    fit("--threads", 1)
    assert_frame_equal(fit.table("thresholds").drop("product"), dollars, check_exact=True)


def test_thresholds_follow_from_the_partworths(fit, small):
    # Turning the signal around for some gives them a negative weight.
    turned = pl.when(pl.col("respondent") > 45).then(1 - pl.col("signal")).otherwise("signal")
    fit.load(small.with_columns(signal=turned))
    verdict = fit("--most-products", 96)
    assert "all 96 combinations" in verdict
    assert "have not settled for" in verdict
    people = {row["respondent_id"]: row for row in fit.partworths().rows(named=True)}
    thresholds = fit.table("thresholds")
    for row in thresholds.rows(named=True):
        own, (brand, plan, colour, price) = people[row["respondent_id"]], row["product"].split("|")
        utility = own[f"brand={brand}"] + own[f"plan={plan}"] + own[f"colour={colour}"] + own["price"] * float(price)
        resistance, weight = own["none"] - utility, own["signal"]
        assert row["resistance"] == pytest.approx(resistance)
        assert row["threshold"] == (pytest.approx(resistance / weight) if weight > 0 else None)
        kind = "innovator" if resistance <= 0 else "never" if resistance > weight else "susceptible"
        assert row["kind"] == (kind if weight > 0 else "no_threshold")
    without = sum(own["signal"] <= 0 for own in people.values())
    assert f"leaves out {without} respondents" in verdict
    best = fit.table("products").row(0, named=True)
    counted = thresholds.filter(product=best["product"]).drop_nulls("threshold")
    draws = fit.table("draws").filter(pl.col("respondent_id").is_in(counted["respondent_id"].implode()))
    own = {name: np.array(rows["draws"].to_list()) for (name,), rows in draws.group_by("parameter")}
    brand, plan, colour, price = best["product"].split("|")
    utility = own[f"brand={brand}"] + own[f"plan={plan}"] + own[f"colour={colour}"] + own["price"] * float(price)
    is_susceptible = (utility < own["none"]) & (own["none"] <= utility + own["signal"])
    assert best["susceptible"] == pytest.approx(is_susceptible.mean(), abs=0.01)
    ratios = (own["none"] - utility) / own["signal"].clip(1e-12)
    assert best["mean_threshold"] == pytest.approx(ratios.clip(0, 1).mean(), abs=0.01)
    # Knowing every respondent exactly would still leave the luck of who was asked.
    sampling = 1.96 * np.sqrt(best["innovators"] * (1 - best["innovators"]) / counted.height)
    assert best["innovators_upper"] - best["innovators_lower"] > 2 * sampling


def test_constraints_hold_in_every_draw_even_against_the_answers(fit, small):
    fit.load(small)
    fit("--constrain", "price<0,signal>0,brand:a<b<c,plan:pro>basic")
    draws = {name: np.array(rows["draws"].to_list()) for (name,), rows in fit.table("draws").group_by("parameter")}
    assert (draws["price"] < 0).all()
    assert (draws["signal"] > 0).all()
    assert ((draws["brand=a"] < draws["brand=b"]) & (draws["brand=b"] < draws["brand=c"])).all()
    assert (draws["plan=pro"] > draws["plan=basic"]).all()
    for name, mean in fit.table("population")["parameter", "mean"].rows():
        assert mean == pytest.approx(draws[name].mean(), rel=0.1, abs=0.05)


def test_a_covariate_finds_the_planted_difference(fit):
    rows = simulate(200, seed=2).rows
    flipped = pl.col("colour").replace({"dark": "light", "light": "dark"})
    truth = simulate(200, seed=2).partworths.filter(parameter="colour=dark")["truth"]
    likes_dark = pl.col("respondent").is_in((np.flatnonzero(truth > 0) + 1).tolist())
    # Even respondents all end up liking dark, and odd ones light.
    fit.load(
        rows.with_columns(
            colour=pl.when(likes_dark == (pl.col("respondent") % 2 == 0)).then("colour").otherwise(flipped)
        )
    )
    people = "".join(f"{each},{'odd' if each % 2 else 'even'},{each % 7}\n" for each in range(1, 199))
    fit.shell.load("people", "people", "person_id,side,age\n" + people)
    assert "taken as average, for 2 respondents" in fit("--covariates", "side,age")
    effects = dict(fit.table("covariates").filter(parameter="colour=dark")["covariate", "effect"].rows())
    assert effects["side=odd"] == pytest.approx(-2 * truth.abs().mean(), abs=0.25)
    assert abs(effects["age"]) < 0.06


def test_ragged_answers_without_none_or_signal(fit):
    study = simulate(150, seed=3)
    answered = study.rows.filter(pl.col("none") == 0).filter(pl.col("chosen").sum().over("respondent", "task") == 1)
    is_kept = (pl.col("chosen") == 1) | (pl.col("alternative") != pl.col("task") % 5)
    fit.load(answered.filter(is_kept, pl.col("task") <= 4 + pl.col("respondent") % 11).drop("signal", "none"))
    assert "show how many friends have a product" in fit()
    assert fit.shell.query("FROM latest.conjoint_thresholds") == []
    own = fit.table("partworths").join(study.partworths, ["respondent_id", "parameter"])
    assert np.corrcoef(own["mean"], own["truth"])[0, 1] > 0.55


def test_brand_columns_are_valued_against_the_least_liked_brand(fit, small):
    brands = {name: (pl.col("brand") == name).cast(int) for name in small["brand"].drop_nulls().unique()}
    fit.load(small.with_columns(**brands).drop("brand"))
    fit("--price", "price")
    means = dict(fit.table("population")["parameter", "mean"].rows())
    least = min(brands, key=means.get)
    worth = fit.table("willingness_to_pay").filter(pl.col("parameter").is_in(list(brands)))
    assert worth["compared_with"].to_list() == [least] * (len(brands) - 1)
    expected = [(means[name] - means[least]) / -means["price"] for name in worth["parameter"]]
    assert worth["amount"].to_list() == pytest.approx(expected)


def test_a_level_that_nobody_chose_comes_out_worst(fit, small):
    is_awful = (pl.col("chosen") == 0) & (pl.col("alternative") == 1)
    fit.load(small.with_columns(brand=pl.when(is_awful).then(pl.lit("awful")).otherwise("brand")))
    assert "Nobody chose brand=awful" in fit()
    assert fit.table("population").sort("mean")["parameter"][0] == "brand=awful"


def test_other_analyses_read_the_fit_and_survey_again(sample):
    sample("conjoint", "--draws", 2000)
    with sample.database.read() as session:
        assert fitted_studies(session) == ["app_survey"]
        assert read_fit(session, "other") is None
        fit = read_fit(session, "app_survey")
    stored = sample.query("FROM latest.conjoint_thresholds ORDER BY respondent_id, product")
    thresholds = fit.partworths @ fit.resistance_weights.T / fit.partworths[:, [fit.signal_index]]
    assert np.allclose(thresholds[:, np.argsort(fit.products)].ravel(), [row["threshold"] for row in stored])
    assert np.corrcoef(fit.draws.mean(axis=0).ravel(), fit.partworths.ravel())[0, 1] > 0.99
    people = np.arange(299, 49, -1)
    estimates = resurvey(fit, people, np.random.default_rng(0))
    assert estimates.draws.shape[1:] == estimates.partworths.shape == (250, 7)
    assert 0.4 < estimates.correlation < 0.95
    assert estimates.coverage > 0.9
    assert np.corrcoef(estimates.partworths[:, -1], fit.partworths[people, -1])[0, 1] > 0.7
    for name in ("conjoint_careless", "conjoint_adoption_curve", "conjoint_early_adopters"):
        assert sample.query(name)


@pytest.mark.real_data
def test_camera_agrees_with_bayesm(fit, shared):
    fit.shell("import", "choices", shared / "data/choices/camera.csv")
    fit.shell("conjoint", "--prior", "bayesm")
    expected = pl.read_csv(shared / "expected/conjoint/camera_partworths.csv")
    ours = fit.partworths().sort(pl.col("respondent_id").cast(int)).select(expected.columns[1:])
    correlation = np.corrcoef(ours.to_numpy().ravel(), expected[:, 1:].to_numpy().ravel())[0, 1]
    both = fit.table("population").join(pl.read_csv(shared / "expected/conjoint/camera_population.csv"), "parameter")
    assert correlation > 0.999
    assert both.height == fit.table("population").height == 10
    assert (both["mean"] - both["mean_right"]).abs().max() < 0.05
    assert (both["sd"] - both["sd_right"]).abs().max() < 0.1


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("study", "options"), [("app_adoption", ()), ("policy_support", ("--categorical", "cost,year,distance"))]
)
def test_the_papers_studies_agree_with_its_authors(fit, shared, study, options):
    fit.shell("import", "choices", shared / f"data/choices/{study}.csv")
    fit.shell("conjoint", "--prior", "choicemodelr", *options)
    ours = fit.partworths().sort(pl.col("respondent_id").cast(int)).drop("respondent_id")
    theirs = pl.read_csv(shared / f"expected/conjoint/{study}_partworths.csv").sort("respondent")
    theirs = theirs.with_columns(signal="adopters", none=2 * pl.col("noneTRUE"))
    theirs = theirs.select(name.replace("=", "") for name in ours.columns)
    assert np.corrcoef(ours.to_numpy().ravel(), theirs.to_numpy().ravel())[0, 1] > 0.995
