"""Each job runs from raw files to a report, and its headlines are worked out again without the product."""

import shlex
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from benchmarks import whole_jobs

pytestmark = pytest.mark.real_data
SEPTEMBER, OCTOBER, DECEMBER = (datetime(2011, month, 1) for month in (9, 10, 12))
SIZES = {"retail": 0.2, "villages": 0.25, "dengue": 0.25, "survey": 0.1}


def do(shell, job):
    for command in job(shell.folder, SIZES.get(job.__name__, 1)):
        shell(*shlex.split(command))
    return (shell.folder / "report.html").read_text()


def frame(shell, sql):
    with shell.database.read() as session:
        return session.frame(sql)


def row(shell, sql):
    return frame(shell, sql).row(0, named=True)


def contacts(edges, people, is_directed=False):
    """People × people: 1 where the row's person is swayed by the column's."""
    places = {person: place for place, person in enumerate(people)}
    ends = tuple([places[person] for person in edges[end]] for end in ("source", "target"))
    named = sparse.csr_array((np.ones(edges.height), ends), shape=(len(people), len(people)))
    return ((named if is_directed else named + named.T) > 0).astype(float)


def test_a_shops_monthly_routine(shell):
    report = do(shell, whole_jobs.retail)
    log = whole_jobs.retail_log(SIZES["retail"]).filter(pl.col("time") < DECEMBER)
    before, after = (each.cast({"person": pl.String}) for each in (log, whole_jobs.restated(log)))
    stored = row(shell, "SELECT count(*) AS rows, sum(amount)::DOUBLE AS amount FROM transactions")
    assert after.height < before.height
    assert stored == {"rows": after.height, "amount": pytest.approx(after["amount"].sum(), rel=1e-9)}

    record = {each["run_id"]: each for each in pl.read_csv("record.csv").iter_rows(named=True)}
    buyers = set(after.filter(pl.col("time").is_between(SEPTEMBER, OCTOBER, closed="left"))["person"])
    listed = frame(shell, "FROM results.target_people WHERE run_id = 1 ORDER BY rank").head(record[1]["listed"])
    assert record[1]["delivered"] == len(buyers & set(listed["person_id"]))
    assert record[1]["promised"] == pytest.approx(listed["score"].sum())
    last_year = before.filter(pl.col("time").is_between(SEPTEMBER - timedelta(365), SEPTEMBER, closed="left"))
    trips = last_year.group_by("person").agg(trips=pl.col("time").dt.date().n_unique(), last=pl.max("time"))
    regulars = trips.sort("trips", "last", descending=True).head(listed.height)["person"]
    assert record[1]["delivered"] >= 0.95 * len(buyers & set(regulars))

    items = after.group_by("item").agg(born=pl.min("time").dt.truncate("1mo"), customers=pl.n_unique("person"))
    place = pl.col("customers").rank("min", descending=True).over("born")
    hits = items.filter(pl.col("customers") >= 10).filter(place <= (pl.len().over("born") / 10).ceil())["item"]
    watched = frame(shell, "FROM results.discover_watchlist WHERE run_id = 2 AND rank <= 20")["item_id"]
    assert record[2]["delivered"] == len(set(hits) & set(watched)) > 0

    arms = frame(shell, "FROM assignments").with_columns(bought=pl.col("person_id").is_in(list(buyers)))
    mailed, held_back = (arms.filter(arm=arm) for arm in ("mail", "control"))
    assert set(pl.read_csv("mailing.csv", infer_schema=False)["person_id"]) == set(mailed["person_id"])
    effect = row(shell, "FROM latest.experiment_effects")
    assert effect["estimate"] == pytest.approx(mailed["bought"].mean() - held_back["bought"].mean())
    variance = sum(arm["bought"].cast(float).var() / arm.height for arm in (mailed, held_back))
    assert effect["standard_error"] == pytest.approx(variance**0.5)
    assert f"{round(effect['estimate'] * mailed.height)} buyer".lstrip("-") in report


def cascade_reach(ties, is_seed, draws=300):
    """A cascade at 5% reaches those whom the ties that work join to a seed who agreed, as 60% do."""
    random, ties, reached = np.random.default_rng(0), sparse.triu(ties).tocoo(), []
    for _ in range(draws):
        works = random.random(ties.nnz) < 0.05
        working = sparse.coo_array((ties.data[works], (ties.row[works], ties.col[works])), shape=ties.shape)
        parts = connected_components(working, directed=False)[1]
        reached.append(np.isin(parts, parts[is_seed & (random.random(len(parts)) < 0.6)]).sum())
    return np.mean(reached)


def test_one_budget_for_many_villages_and_a_trial_across_them(shell):
    report = do(shell, whole_jobs.villages)
    people = pl.read_csv("people.csv")
    ties = contacts(pl.read_csv("edges.csv"), people["person"])
    plan = frame(shell, "FROM latest.seed_plan WHERE role = 'seed'")["person_id"]
    people = people.with_columns(degree=ties.sum(axis=1), is_seed=pl.col("person").is_in(plan.implode()))
    assert len(plan) == round(200 * SIZES["villages"])
    assert people.group_by("village").agg(pl.sum("is_seed"))["is_seed"].min() >= 2

    promised = row(shell, "FROM latest.seed_summary")["adopters"]
    reach = cascade_reach(ties, people["is_seed"].to_numpy())
    assert promised == pytest.approx(reach, rel=0.04)
    is_owed = pl.col("degree").rank("ordinal", descending=True).over("village") <= 2
    is_hub = people.select((pl.col("degree") + 1000 * is_owed).rank("ordinal", descending=True) <= len(plan))
    assert reach > 0.97 * cascade_reach(ties, is_hub.to_series().to_numpy())

    people = people.join(frame(shell, "SELECT person_id AS person, arm FROM assignments"), "person")
    assert people.select("village", "arm").n_unique() == people["village"].n_unique()
    visits = pl.read_csv("visits.csv").filter(arm="planned")["person_id"]
    assert set(visits) == set(people.filter("is_seed", arm="planned")["person"])
    is_planned = sm.add_constant((people["arm"] == "planned").to_numpy() * 1.0)
    groups = {"groups": people["village"].rank("dense").to_numpy().astype(int)}
    fit = sm.OLS(people["took_up"].to_numpy(), is_planned).fit(cov_type="cluster", cov_kwds=groups)
    effect = row(shell, "FROM latest.experiment_effects")
    assert effect["estimate"] == pytest.approx(fit.params[1])
    assert effect["standard_error"] == pytest.approx(fit.bse[1], rel=0.15)
    # The take-up is from before either policy.
    assert effect["lower"] < 0 < effect["upper"]
    assert "is not shown to change" in report


def test_from_adoption_dates_to_a_plan(shell):
    report = do(shell, whole_jobs.korea)
    adoptions = pl.read_csv("adoptions.csv", try_parse_dates=True).select("person", year=pl.col("time").dt.year())
    people = pl.read_csv("people.csv").join(adoptions, "person", "left", maintain_order="left")
    ties = contacts(pl.read_csv("edges.csv"), people["person"], is_directed=True)
    year, degree = people["year"].fill_null(9999).to_numpy(), ties.sum(axis=1)

    def terms(now, exposure):
        return np.column_stack([exposure, np.log1p(degree), np.tile(np.arange(1965, 1974) == now, (len(year), 1))])

    years = range(1965, 1974)
    rows = np.vstack([terms(now, ties @ (year < now) / np.maximum(degree, 1))[year >= now] for now in years])
    fit = sm.Logit(np.concatenate([year[year >= now] == now for now in years]), rows).fit(disp=False)
    effects = {each["control"]: each for each in frame(shell, "FROM latest.diffusion_effects").iter_rows(named=True)}
    assert [effects["raw"]["estimate"], effects["raw"]["standard_error"]] == pytest.approx(
        [fit.params[0], fit.bse[0]], rel=1e-4
    )
    assert effects["likeness"]["lower"] < 0 < effects["likeness"]["estimate"] < effects["raw"]["lower"]
    assert "no clear sign" in report

    # With so little contagion, a seed adds about the chance that she would not adopt in three years anyway.
    waiting = frame(shell, "FROM latest.diffusion_people").filter(pl.col("chance").is_not_null())
    waiting = waiting.with_columns(gain=(1 - pl.col("chance")) ** 3)
    plan = frame(shell, "FROM latest.seed_plan WHERE role = 'seed'")["person_id"]
    assert len(plan) == 40
    assert not set(plan.cast(int)) & set(adoptions["person"])
    own = waiting.filter(pl.col("person_id").is_in(plan.implode()))["gain"].sum()
    added = row(shell, "FROM latest.seed_summary")["added"]
    assert added == pytest.approx(own, rel=0.15)
    # So the rival is to pick those who are least likely to.
    rules = dict(frame(shell, "SELECT policy, added FROM latest.seed_policies").rows())
    assert rules["least_likely"] == pytest.approx(waiting["gain"].top_k(40).sum(), rel=0.05)
    assert rules["least_likely"] > 1.15 * rules["top_degree"]


def test_the_weekly_nowcast(shell):
    report = do(shell, whole_jobs.dengue)
    record = frame(shell, "FROM forecast_record WHERE is_recommended AND actual IS NOT NULL AND run_id > 1")
    assert set(record["run_id"]) >= {2, 3}
    errors = []
    for made in record.iter_rows(named=True):
        state, day = made["item_id"], date(2024, 3, 3) + timedelta(weeks=made["run_id"])
        final = pl.read_csv(f"{state}_final.csv", try_parse_dates=True).filter(period=day)["value"].item()
        assert (made["period"], made["actual"]) == (day, final)
        # The rival regresses cases on the week before's searches, and leaves out the four newest, unfinished weeks.
        cases = pl.read_csv(f"{state}_{day}_cases.csv", try_parse_dates=True)[:-4]
        trends = pl.read_csv(f"{state}_{day}_trends.csv", skip_rows=2, infer_schema=False)
        trends = trends.select(period=pl.nth(0).str.to_date() + timedelta(7), volume=pl.nth(1).replace("<1", "0.5"))
        trends = trends.cast({"volume": float})
        line = np.polyfit(*cases.join(trends, "period").select("volume", "value").to_numpy().T, 1)
        rival = np.polyval(line, trends.filter(period=day)["volume"].item())
        errors.append([abs(made["forecast"] / final - 1), abs(rival / final - 1)])
    ours, rivals = np.mean(errors, axis=0)
    # In these first weeks the rival is better. Forecasts from the unfinished figures would be 90% too low.
    assert ours < rivals + 0.2 < 0.4
    assert "leans on search data" in report


def threshold_reach(ties, thresholds, is_seed):
    needed, adopted = np.maximum(np.ceil(thresholds * ties.sum(axis=1)), 1), is_seed
    while ((more := adopted | (ties @ adopted >= needed)) != adopted).any():
        adopted = more
    return adopted.sum()


def test_from_a_questionnaire_to_names_and_one_is_forgotten(shell):
    report = do(shell, whole_jobs.survey)
    pupils, names = pl.read_csv("pupils.csv")["person"], pl.read_csv("names.csv")["person_id"]
    ties, tastes = contacts(pl.read_csv("friends.csv"), pupils), whole_jobs.tastes(pupils)
    thresholds = ((tastes["nothing"] - tastes["mobile"] - tastes["encrypted"]) / tastes["friends"]).to_numpy()

    easiest = row(shell, "FROM results.conjoint_products WHERE run_id = 1")
    assert easiest["product"] == whole_jobs.EASIEST
    # By luck 18% of these pupils are innovators, where their distribution gives 14%. The estimate is drawn to that.
    assert 0.1 < easiest["innovators"] < (thresholds <= 0).mean() + 0.02
    assert easiest["never"] == pytest.approx((thresholds > 1).mean(), abs=0.05)
    plan = row(shell, "FROM results.seed_summary WHERE run_id = 2")
    reach = threshold_reach(ties, thresholds, pupils.is_in(names.implode()).to_numpy())
    hubs = pl.Series(ties.sum(axis=1)).rank("ordinal", descending=True) <= len(names)
    assert plan["lower"] <= reach <= plan["upper"]
    assert reach > threshold_reach(ties, thresholds, hubs.to_numpy())

    assert names[0].encode() not in shell.path.read_bytes()
    assert names[1].encode() in shell.path.read_bytes()
    assert frame(shell, "FROM people").height == len(pupils) - 1
    copy = (shell.folder / "colleague.duckdb").read_bytes()
    assert b"example.org" not in copy
    assert not [pupil for pupil in pupils if pupil.encode() in copy or pupil in report]
    assert row(shell, "FROM runs WHERE run_id = 4")["advice"] in report
