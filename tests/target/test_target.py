from datetime import date
from hashlib import md5

import numpy as np
import polars as pl
import pytest
from statsmodels.discrete.discrete_model import Logit

SPLIT = date(2024, 7, 1)


def said(shown):
    return " ".join(shown.err.split())


@pytest.mark.real_data
def test_rates_match_the_references(shell, shared, monkeypatch):
    korea, ciao = shared / "data/korea", shared / "data/transactions"
    cases = {
        "korea": (
            {"people": korea / "people.csv", "edges": korea / "edges.csv", "transactions": korea / "adoptions.csv"},
            "--split 1967-01-01 --until 1970-01-01 --first-time --traits age,sons,daughters",
            "Network data is not shown to help",
        ),
        "ciao": (
            {"edges": ciao / "ciao_trust.parquet", "transactions": ciao / "ciao_reviews.parquet"},
            "--from 2007-01-01 --split 2008-01-01 --until 2009-01-01",
            "Merely counting contacts may do as well",
        ),
    }
    for name, (files, options, finding) in cases.items():
        monkeypatch.setenv("WORKBENCH_DB", f"{name}.duckdb")
        for kind, file in files.items():
            shell("import", kind, file)
        shown = shell("target", *options.split(), "--show", "rates")
        expected = (shared / f"expected/target/{name}_rates.csv").read_text().split()
        assert [",".join(line.split(",")[:3]) for line in shown.out.split()] == expected
        assert finding in said(shown)


@pytest.mark.parametrize("is_directed", [False, True])
def test_features_match_a_count_by_hand(shell, village, is_directed):
    village.load(shell, *["--directed"] * is_directed)
    contacts = {person: set() for person in village.people["person_id"]}
    for source, target, _ in village.edges.filter(pl.col("source") != pl.col("target")).rows():
        contacts[source].add(target)
        if not is_directed:
            contacts[target].add(source)
    adopters = set(village.log.filter(pl.col("occurred_at") < SPLIT, item_id="x")["person_id"])
    expected = {
        person: (len(own), len(own & adopters), sum(len(contacts[each] & adopters - {person}) for each in own))
        for person, own in contacts.items()
    }
    arguments = "('2024-01-01', '2024-07-01', items := ['x'])"
    rows = shell.query(f"FROM target_features{arguments}")
    assert {r["person_id"]: (r["contacts"], r["adopting_contacts"], r["second_degree"]) for r in rows} == expected
    counts = shell.query(f"FROM adopting_contacts{arguments}")
    assert {r["person_id"]: r["adopting_contacts"] for r in counts} == {key: row[1] for key, row in expected.items()}


def test_coefficients_held_out_errors_and_the_list_match_statsmodels(shell, village):
    village.people = village.people.with_columns(age=pl.when(pl.col("age") % 9 > 0).then("age"))
    # A history that one person alone has would leave no maximum to compare.
    more = village.drawn(5).log.with_columns(pl.col("person_id").str.slice(0, 3))
    village.log = pl.concat([village.log, more]).unique(["person_id", "occurred_at"], maintain_order=True)
    village.load(shell)
    assert "trust its order" not in said(shell("target", "--traits", "age,kind", "--revenue", 10, "--cost", 3.9))
    buyers = set(village.log.filter(pl.col("occurred_at") >= SPLIT)["person_id"])

    def rebuild(model, period):
        where = f"baseline = '{model['baseline']}' AND model = '{model['model']}'"
        terms = shell.query(f"FROM latest.target_coefficients WHERE {where} AND coefficient IS NOT NULL")
        columns = ", ".join(f"({term['sql']})::DOUBLE AS c{index}" for index, term in enumerate(terms))
        source = f"target_features({period}) AS features JOIN people USING (person_id)"
        rows = pl.DataFrame(shell.query(f"SELECT person_id, {columns} FROM {source}"))
        return rows["person_id"], rows.drop("person_id").to_numpy(), np.array([term["coefficient"] for term in terms])

    [richer] = shell.query("FROM latest.target_models WHERE model = 'richer'")
    ids, design, coefficients = rebuild(richer, "'2024-01-01', '2024-07-01'")
    adopted = np.array([person in buyers for person in ids], float)
    np.testing.assert_allclose(coefficients, Logit(adopted, design).fit(disp=False).params, atol=1e-6)
    folds = np.array([int(md5(f"0:{person}".encode()).hexdigest()[:8], 16) % 5 for person in ids])
    held_out = np.empty(len(ids))
    for test in (folds == fold for fold in range(5)):
        held_out[test] = Logit(adopted[~test], design[~test]).fit(disp=False).predict(design[test])
    assert richer["rmse"] == pytest.approx(np.mean((held_out - adopted) ** 2) ** 0.5, abs=1e-7)

    [best] = shell.query("FROM latest.target_models ORDER BY log_loss LIMIT 1")
    ids, design, coefficients = rebuild(best, "'2024-07-01', '2025-01-01'")
    scores = dict(zip(ids, 1 / (1 + np.exp(-design @ coefficients)), strict=True))
    assert {row["person_id"]: row["score"] for row in shell.query("FROM latest.target_people")} == pytest.approx(scores)
    [profit] = shell.query("FROM latest.target_profit WHERE is_best")
    assert profit["profit"] == pytest.approx(sum(max(10 * score - 3.9, 0) for score in scores.values()))


@pytest.mark.parametrize("seed", range(2))
def test_nothing_from_period_2_reaches_a_validated_feature(shell, village, seed):
    """More purchases by period 2's own adopters change no outcome, so they may change no held-out figure."""
    village = village.drawn(seed)
    village.load(shell)
    with shell.database.write() as session:
        session.execute(
            "CREATE MACRO careless(a, b) AS TABLE SELECT person_id, sum(amount) AS total FROM transactions GROUP BY 1"
        )
    command = ("target", "--traits", "age", "--features", "careless")
    before = shell(*command).out
    more = village.log.filter(pl.col("occurred_at") >= SPLIT).sample(fraction=0.5, seed=seed)
    shell.load(
        "transactions", "more", more.with_columns(occurred_at=SPLIT, amount=999).write_csv(), "--on-overlap", "append"
    )
    assert "own_features,richer" in before
    assert shell(*command).out == before


def test_the_example_finds_the_planted_gain_and_lists_only_new_prospects(sample):
    options = "--item meal_kit --network town --split 2024-07-01 --until 2025-01-01 --first-time --traits age,gender"
    shown = sample("target", *options.split(), "--revenue", 40, "--cost", 10)
    [run] = sample.query("SELECT verdict FROM runs")
    [social] = sample.query("FROM latest.target_models WHERE baseline = 'history' AND model = 'social'")
    assert run["verdict"].startswith("Network data helps") and len(run["verdict"]) <= 300
    assert (
        "purchase history, a gain of {gain:.2f} (95% interval {lower:.2f} to {upper:.2f})".format(**social)
        in run["verdict"]
    )
    [stored] = sample.query("SELECT charts FROM store.runs")
    bars = stored["charts"][0]["series"][0]
    [best] = sample.query("FROM latest.target_lift WHERE baseline = 'history' AND model = 'social' AND share = 0.1")
    assert (bars["x"][0], bars["y"][0]) == ("with network data", pytest.approx(best["rate"]))
    assert bars["y"] == sorted(bars["y"], reverse=True)
    # The profit chart ends where the note says that reaching everyone would have.
    [counts] = sample.query("SELECT 40 * adopters - 10 * people AS profit FROM latest.target_campaigns")
    assert stored["charts"][1]["series"][1]["y"][-1] == counts["profit"]
    assert f"reaching everyone −{-counts['profit']:,}" in said(shown)
    # The item is taking off, so the newest features lie beyond those that were validated.
    [listed] = sample.query("SELECT avg(score) AS rate FROM latest.target_people")
    assert f"It expects {listed['rate']:.1%} to adopt" in said(shown)
    paying = sample.query("FROM latest.target_people WHERE score > 0.25")
    assert len(sample("query", "target_list").out.splitlines()) - 1 == len(paying) > 20
    assert not sample.query(
        "FROM latest.target_people SEMI JOIN (FROM adoptions WHERE item_id = 'meal_kit') USING (person_id)"
    )
    [replay] = sample.query("FROM latest.target_two_stage")
    [theorem] = sample.query("SELECT two_stage_rate(p, p_social, k) AS rate FROM latest.target_two_stage")
    assert replay["predicted_rate"] == pytest.approx(theorem["rate"])
    for name in ("target_list", "target_gain", "target_deciles"):
        assert len(sample("query", name).out.splitlines()) > 2


def test_each_item_gets_the_campaign_that_it_would_get_alone(shell, village):
    village.load(shell)
    shell("target", "--item", "y's")
    alone = shell.query("SELECT * EXCLUDE (item_id) FROM latest.target_people")
    assert "of 2 campaigns" in said(shell("target", "--each"))
    assert shell.query("SELECT * EXCLUDE (item_id) FROM latest.target_people WHERE item_id = 'y''s'") == alone


def test_a_network_never_weakens_the_baselines_that_it_is_judged_against(shell, village):
    village.load(shell)
    sql = "SELECT baseline, lift, log_loss FROM latest.target_models WHERE model = 'baseline'"
    shell("target", "--traits", "age", "--without-network")
    alone = {row["baseline"]: row for row in shell.query(sql)}
    shell("target", "--traits", "age")
    beside = {row["baseline"]: row for row in shell.query(sql)}
    # A network adds one more sort to choose from.
    assert beside.pop("sort")["lift"] >= alone.pop("sort")["lift"]
    assert beside == {name: pytest.approx(row) for name, row in alone.items()}


def test_a_trait_with_thousands_of_levels_is_pooled_or_refused(shell, village):
    """Those who live in the city buy in period 2, and others do not, but for one in ten."""
    number = pl.int_range(pl.len())
    people = pl.DataFrame({"person_id": [f"p{each}" for each in range(20_000)]}).with_columns(
        town=pl.when(number >= 17_000).then(pl.format("t{}", number)).when(number < 5000).then(pl.lit("city")),
        street=pl.format("s{}", number % 4000),
    )
    village.people, village.edges = people.fill_null("suburb"), None
    buyers = people.filter((number < 5000) != (number % 10 == 0))
    later = buyers.select("person_id", item_id=pl.lit("x"), occurred_at=date(2024, 12, 31))
    village.log = pl.concat([later, later.head(1).with_columns(occurred_at=date(2024, 1, 1))])
    village.load(shell)
    assert "rarest values of town (3,000) are pooled" in said(shell("target", "--traits", "town"))
    [traits] = shell.query("FROM latest.target_models WHERE baseline = 'traits'")
    # Chances of 0.9 and 0.1 miss by this much, and the top holds only the city.
    assert [traits["rmse"], traits["lift"]] == pytest.approx([(0.9 * 0.1) ** 0.5, 0.9 / 0.3], rel=0.005)
    assert "4,000 different values" in shell.fails("target", "--traits", "street")


@pytest.mark.parametrize("joiners_buy", [True, False])
def test_members_who_joined_by_buying_are_pointed_out(shell, village, joiners_buy):
    joiners = pl.DataFrame({"source": [f"new{each}" for each in range(60)], "target": "p0", "weight": 1})
    village.edges = pl.concat([village.edges, joiners], how="vertical_relaxed")
    if joiners_buy:
        bought = joiners.select(person_id="source", item_id=pl.lit("x"), occurred_at=SPLIT, amount=1)
        village.log = pl.concat([village.log, bought], how="vertical_relaxed")
    village.load(shell)
    assert ("60 people known only from the network" in said(shell("target"))) == joiners_buy


def test_awkward_traits_without_a_network(shell, village):
    buyers = village.log.filter(pl.col("occurred_at") >= SPLIT)["person_id"].to_list()
    village.edges = None
    village.people = village.people.with_columns(same=1, tell=pl.col("person_id").is_in(buyers).cast(int))
    village.load(shell)
    verdict = said(shell("target", "--traits", "same,tell"))
    assert "tells adopters from the rest perfectly" in verdict
    assert "for everyone: same" in verdict
    listed = shell.query("FROM latest.target_people")
    assert {row["person_id"] for row in listed if row["score"] > 0.5} == set(buyers)
    assert "no column of people 'height'" in shell.fails("target", "--traits", "height")


def test_no_adopters_and_a_foreign_network_are_explained(shell, village):
    village.log = village.log.with_columns(
        item_id=pl.when(pl.col("occurred_at") < SPLIT).then(pl.lit("old")).otherwise("item_id")
    )
    village.edges = village.edges.with_columns(source="n" + pl.col("source"), target="n" + pl.col("target"))
    village.load(shell)
    assert "shares no id" in shell.fails("target")
    assert "none adopted" in shell.fails("target", "--without-network", "--item", "old")


def test_a_rare_outcome_gets_segments_and_a_view_sets_the_population(shell, village):
    village = village.drawn(1, size=2000)
    village.log = village.log.head(130)
    village.load(shell)
    with shell.database.write() as session:
        session.execute("CREATE VIEW adults AS FROM people WHERE age > 25")
    assert "segments,social" in shell("target", "--traits", "age,kind", "--population", "adults").out
    [counts] = shell.query("SELECT sum(people)::INTEGER AS people FROM latest.target_rates")
    assert counts["people"] == (village.people["age"] > 25).sum()


def test_a_handful_of_people_get_counts_and_no_claim(shell):
    shell.load("edges", "ties", "source,target\na,b\nb,c\nc,d\n")
    shell.load("transactions", "log", "person,item,time\na,x,2024-01-01\nb,x,2024-08-01\na,x,2024-12-31\n")
    assert "1 of 3 people adopted, and comparing" in said(shell("target", "--first-time"))
    rates = shell.query("SELECT people, adopters FROM latest.target_rates WHERE people > 0")
    assert rates == [{"people": 2, "adopters": 0}, {"people": 1, "adopters": 1}]
    assert {row["person_id"] for row in shell.query("FROM latest.target_people")} == {"c", "d"}
