"""The estimates, against statsmodels on rows built here, and against worlds whose truth is known."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.stats import mannwhitneyu
from statsmodels.discrete.discrete_model import Logit

import workbench
from benchmarks import diffusion_worlds
from workbench.analyses.diffusion import backtest, panel
from workbench.graph import likeness
from workbench.stats.bass import fit_bass

SIZE, MONTHS = 150, 8
STARTS = [date(2020, month, 1) for month in range(1, MONTHS + 2)]


def random_frames(seed, items, *, is_dated):
    """With repeated edges, loops, people without ties, missing traits, returns and adopters outside the population."""
    random = np.random.default_rng(seed)

    def people(count, among):
        return [f"p{each:03}" for each in random.integers(among, size=count)]

    def days(count, first):
        return [STARTS[0] + timedelta(int(each)) for each in random.integers(first, 244, size=count)]

    edges = pl.DataFrame({"source": people(450, 140), "target": people(450, 140)})
    formed = [day if place % 3 else None for place, day in enumerate(days(450, -100))]
    count = 130 * len(items)
    return {
        "people": pl.DataFrame(
            {
                "person_id": [f"p{each:03}" for each in range(SIZE)],
                "age": [
                    None if each % 7 == 0 else float(age) for each, age in enumerate(random.integers(18, 80, SIZE))
                ],
                "town": random.choice(["a", "b", "c"], SIZE),
            }
        ),
        "edges": edges.with_columns(formed_at=pl.Series(formed)) if is_dated else edges,
        "transactions": pl.DataFrame(
            {
                "person_id": people(count, SIZE + 10),
                "item_id": random.choice(items, count),
                "occurred_at": days(count, 0),
                "amount": random.choice([5, -5], count, p=[0.9, 0.1]),
            }
        ),
    }


def rows_by_hand(frames, is_directed, first_month=0):
    """The person-period table, from dense matrices."""
    ids = frames["people"]["person_id"].to_list()
    first = {}
    for person, item, day, amount in frames["transactions"].rows():
        if amount > 0 and person in ids:
            first[item, person] = min(day, first.get((item, person), day))
    items, rows = sorted({item for item, _ in first}), []
    for start, end in zip(STARTS[first_month:-1], STARTS[first_month + 1 :], strict=True):
        ties = np.zeros((SIZE, SIZE))
        for source, target, *formed in frames["edges"].rows():
            if source != target and (not any(formed) or formed[0] < start):
                ties[ids.index(source), ids.index(target)] = 1
        mutual = np.maximum(ties, ties.T)
        ties = ties if is_directed else mutual
        walk = mutual / np.maximum(mutual.sum(axis=1, keepdims=True), 1)
        near = walk @ walk + walk @ walk @ walk
        np.fill_diagonal(near, 0)
        had = {item: np.array([first.get((item, each), date.max) < start for each in ids]) for item in items}
        for item in (item for item in items if had[item].any()):
            rows += [
                {
                    "person_id": ids[at],
                    "item_id": item,
                    "period_on": start,
                    "adopts": first.get((item, ids[at]), date.max) < end,
                    "contacts": int(ties[at].sum()),
                    "adopting_contacts": int(ties[at] @ had[item]),
                    "exposure": ties[at] @ had[item] / max(ties[at].sum(), 1),
                    "like": near[at] @ had[item] / (near[at].sum() or 1),
                    "alike": near[at] ** 2 @ had[item] / ((near[at] ** 2).sum() or 1),
                    "others": np.log1p(sum(had[each][at] for each in items)),
                }
                for at in np.flatnonzero(~had[item])
            ]
    return pl.DataFrame(rows)


def by_statsmodels(rows, columns, *, is_clustered):
    rows = rows.filter(pl.col("adopts").any().over("item_id", "period_on"))
    strata = rows.select(pl.concat_str("item_id", "period_on")).to_dummies()
    design = np.column_stack([rows.select("exposure", pl.col("contacts").log1p(), *columns), strata]).astype(float)
    clusters = {"groups": rows["person_id"].rank("dense").to_numpy(), "use_correction": False}
    errors = {"cov_type": "cluster", "cov_kwds": clusters} if is_clustered else {}
    fit = Logit(rows["adopts"].to_numpy(), design).fit(disp=False, **errors)
    return fit.params[0], fit.bse[0]


@pytest.mark.parametrize(
    ("items", "is_directed", "is_dated", "first_month"),
    [(["x"], False, False, 0), (["x"], True, True, 2), (["x", "y", "z"], False, True, 0)],
)
def test_the_macro_and_the_effects_match_rows_built_by_hand(load, items, is_directed, is_dated, first_month):
    frames = random_frames(len(items) + first_month, items, is_dated=is_dated)
    file, rows = load(frames, is_directed=is_directed), rows_by_hand(frames, is_directed, first_month)
    order = "period_on, item_id, person_id"
    macro = file.query(f"FROM person_periods('{STARTS[first_month]}', '{STARTS[-1]}') ORDER BY {order}")
    assert macro.rows() == rows.select(macro.columns).rows()

    run = file.run("diffusion", period="month", from_=STARTS[first_month], until=STARTS[-1], traits=["age", "town"])
    traits = [pl.col("age").fill_null(0), pl.col("age").is_null().alias("unknown")]
    traits += [(pl.col("town") == town).alias(town) for town in "ab"] + ["others"] * (len(items) > 1)
    rows = rows.join(frames["people"], "person_id")
    for found, columns in zip(run.table("effects").rows(), ([], traits, [*traits, "like", "alike"]), strict=True):
        assert found[1:3] == pytest.approx(by_statsmodels(rows, columns, is_clustered=len(items) > 1), abs=1e-3)

    assert run.table("items").select("person_periods", "adoptions").sum().row(0) == (rows.height, rows["adopts"].sum())
    counted = rows.group_by(pl.col("adopting_contacts").clip(0, 4)).agg(pl.len(), pl.sum("adopts")).sort(pl.first())
    assert (
        run.table("rates").filter(measure="count").select("person_periods", "adoptions").rows() == counted[:, 1:].rows()
    )
    both = rows.filter("adopts").join(run.table("people"), ["person_id", "item_id"])
    assert both.height == rows["adopts"].sum()
    assert both["exposure"].to_list() == pytest.approx(both["exposure_right"].to_list())
    assert "leaves out" in " ".join(run.notes)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "is_directed", "until", "size", "raw", "alike"),
    [
        ("korea", True, "1974-01-01", (6056, 604), (0.878, 0.162), (0.447, 0.230)),
        ("korea", False, "1974-01-01", (6056, 604), (1.067, 0.198), (0.386, 0.327)),
        ("medical", True, "1955-04-01", (856, 98), (-0.282, 0.364), (-0.653, 0.506)),
    ],
)
def test_the_reference_values(load, shared, name, is_directed, until, size, raw, alike):
    files = {"people": "people", "edges": "edges", "transactions": "adoptions"}
    frames = {kind: pl.read_csv(shared / "data" / name / f"{file}.csv") for kind, file in files.items()}
    run = load(frames, is_directed=is_directed).run("diffusion", until=until)
    effects = run.table("effects").select("estimate", "standard_error").rows()
    assert [*effects[0], *effects[2]] == pytest.approx([*raw, *alike], abs=0.001)
    assert run.table("items").select("person_periods", "adoptions").row(0) == size
    assert run.findings["conclusion"][0] == "not_shown"


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("contagion", [0, 1.5])
def test_likeness_is_not_taken_for_contagion(simulated, monkeypatch, contagion, is_large):
    if is_large:
        monkeypatch.setattr(panel, "MOST_MULTIPLICATIONS", 0)
    run = simulated("plane", contagion).run("diffusion")
    raw, _, alike = run.table("effects").rows(named=True)
    assert raw["lower"] > contagion + 1
    assert alike["lower"] < contagion < alike["upper"]
    assert run.findings["conclusion"][0] == ("helps" if contagion else "not_shown")
    assert ("It looks as if" in run.verdict) == bool(contagion)
    assert ("network is large" in " ".join(run.notes)) == is_large


def test_what_likeness_leaves_in_a_large_network_is_not_claimed(simulated):
    run = simulated("clubs", 0, 20_000).run("diffusion", horizon=11)
    assert run.table("effects")["lower"][2] > 0
    assert run.findings["conclusion"][0] == "not_shown"
    assert "shared tastes could explain" in run.verdict


@pytest.mark.parametrize(("needed", "kind"), [(1, "simple"), (2, "complex")])
def test_shapes_tell_simple_from_complex_contagion(load, needed, kind):
    random = np.random.default_rng(0)
    world, adopted = diffusion_worlds.nobody(random, 10_000), np.full(10_000, np.inf)
    for month in range(12):
        chances = np.where(world.ties @ (adopted < month) >= needed, 0.08, 0.02)
        adopted[np.isinf(adopted) & (random.random(10_000) < chances)] = month
    run = load(world.frames(adopted)).run("diffusion")
    assert f"{kind} contagion" in " ".join(run.notes)
    shapes = run.table("shapes")
    assert shapes.sort("gain")["shape"][-1] == "steps"
    step = shapes.filter(term=["at_least_one", "at_least_two"][needed - 1]).row(0, named=True)
    assert step["lower"] < np.log(0.08 / 0.92 * 0.98 / 0.02) < step["upper"]


def test_the_backtest_sees_nothing_after_its_cut_off_and_comes_near(load):
    random = np.random.default_rng(2)
    world = diffusion_worlds.blocks(random, 4000)
    past = world.spread(random, 1.5, 8)
    futures = [world.spread(random, contagion, 4, past, 8) for contagion in (1.5, 4)]
    runs = [load(world.frames(each), str(place)).run("diffusion") for place, each in enumerate(futures)]
    usual, faster = (run.table("backtest") for run in runs)
    assert usual["predicted"].to_list() == pytest.approx(faster["predicted"].to_list())
    assert usual["actual"][0] == ((futures[0] >= 8) & (futures[0] < 12)).sum() < faster["actual"][0]
    assert usual["predicted"][0] == pytest.approx(usual["actual"][0], rel=0.2)
    aucs, left = dict(usual.select("model", "auc").rows()), np.isinf(past)
    exposure = world.ties @ ~left / np.maximum(world.ties.sum(axis=1), 1)
    theirs, others = exposure[left & np.isfinite(futures[0])], exposure[np.isinf(futures[0])]
    assert aucs["exposure"] == pytest.approx(mannwhitneyu(theirs, others).statistic / len(theirs) / len(others))
    assert aucs["network"] > aucs["exposure"] > aucs["no_network"] == 0.5

    # Next period's chances add up to what the true process would bring.
    coming = np.mean([(world.spread(random, 1.5, 1, futures[0], 12) == 12).sum() for _ in range(50)])
    assert runs[0].table("people")["chance"].sum() == pytest.approx(coming, rel=0.15)


def test_a_backtest_on_a_sample_of_rows_gives_nearly_the_same(simulated, monkeypatch):
    file = simulated("plane", 1.5)
    whole = file.run("diffusion")
    monkeypatch.setattr(backtest, "MOST_ROWS", 0)
    sampled = file.run("diffusion")
    shapes = whole.table("shapes")
    assert 0 < ((sampled.table("shapes")["estimate"] - shapes["estimate"]).abs() / shapes["standard_error"]).max() < 1
    assert sampled.table("backtest")["predicted"][0] == pytest.approx(whole.table("backtest")["predicted"][0], rel=0.05)


def test_the_order_of_rows_and_the_threads_change_nothing(load):
    frames = random_frames(5, ["x", "y"], is_dated=True)
    one = workbench.open(load(frames, "one").path, threads=1).run("diffusion")
    other = workbench.open(load({kind: rows.reverse() for kind, rows in frames.items()}).path, threads=3).run(
        "diffusion"
    )
    for table in one.tables:
        assert one.table(table).height and one.table(table).equals(other.table(table))


def test_a_hub_is_measured_by_walks_which_agree_where_there_is_no_triangle():
    size = 100_000
    star = diffusion_worlds.tied(size, np.zeros(size - 1, int), np.arange(1, size))
    assert likeness.multiplications(star) > panel.MOST_MULTIPLICATIONS
    random = np.random.default_rng(0)
    two_sided = diffusion_worlds.tied(60, random.integers(30, size=90), random.integers(30, 60, size=90))
    ties, flags = sparse.csr_array(two_sided, dtype=np.float32), (random.random((60, 4)) < 0.4).astype(np.float32)
    exact, _ = likeness.weighted_shares(ties, flags)
    assert likeness.walk_share(ties, flags, ties @ flags) == pytest.approx(exact, abs=1e-6)


def test_bass_recovers_a_curve_and_forecasts_its_rest():
    total, adopters = 0.0, []
    for _ in range(20):
        adopters.append((0.02 + 0.4 * total / 50_000) * (50_000 - total))
        total += adopters[-1]
    seen = np.round(adopters[:12]).astype(int)
    fit = fit_bass(seen, 0, 200_000)
    assert (fit.p, fit.q, fit.m) == pytest.approx((0.02, 0.4, 50_000), rel=0.01)
    assert fit.forecast(seen.sum(), 8) == pytest.approx(adopters[12:], rel=0.02)
