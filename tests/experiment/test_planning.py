"""`target` and `viral` plan on what a trial measured."""

import polars as pl
import pytest

LEAFLET = ("experiment", "measure", "--name", "autumn_leaflet", "--item", "veg_box", "--until", "2025-01-01")
PERIOD = ("--split", "2024-11-01")
VIRAL = ("viral", "--network", "town", "--intrinsic", 0.05, "--experiment", "autumn_leaflet")


def test_virals_boost_gives_the_effect_that_was_measured(sample):
    assert "has not been measured" in sample.fails(*VIRAL)
    sample(*LEAFLET)
    [effect] = sample.query("FROM latest.experiment_effects")
    [control] = sample.query("FROM latest.experiment_arms WHERE arm = 'control'")
    assert "The boost is" in sample(*VIRAL, "--self-reliance", 1, "--intrinsic", control["mean"], "--cost", 0).err
    [mass] = sample.query("FROM latest.viral_plans WHERE plan = 'mass'")
    assert mass["lift"] / mass["people"] == pytest.approx(effect["estimate"])

    sample(*LEAFLET, "--spending")
    assert sample.query("FROM runs WHERE analysis = 'viral'")[0]["is_stale"]
    assert "without --spending" in sample.fails(*VIRAL)
    sample("experiment", "measure", "--item", "meal_kit")
    assert "not shown to add buyers" in sample.fails(*VIRAL)


def test_target_counts_only_what_the_trial_added(sample):
    target = ("target", "--network", "town", "--experiment", "autumn_leaflet", "--revenue", 40)
    sample(*LEAFLET)
    assert "other items" in sample.fails(*target, "--item", "meal_kit", "--cost", 1, code=2)
    assert "does not show who responds most" in sample(*target, "--item", "veg_box", "--cost", 1, *PERIOD).err
    [effect] = sample.query("FROM latest.experiment_effects")
    [best] = sample.query("FROM latest.target_profit WHERE is_best")
    [profit] = sample.query("FROM findings WHERE finding = 'added_profit' AND is_headline")
    for name in ("estimate", "lower", "upper"):
        assert profit[name] == pytest.approx(best["people"] * (40 * effect[name] - 1))
    assert best["profit"] == pytest.approx(profit["estimate"])
    assert "reaching nobody" in sample(*target, "--item", "veg_box", "--cost", 20, *PERIOD).err


def test_target_puts_those_who_respond_before_those_who_buy_anyway(shell, tmp_path):
    people = tmp_path / "people.csv"
    pl.DataFrame({"person_id": range(3000), "is_loyal": [0, 1] * 1500}).write_csv(people)
    arms = "SELECT person_id, if(person_id::INT // 2 % 2 = 0, 'control', 'mail') AS arm FROM people"
    sales = """SELECT person_id, 'tea' AS item_id, DATE '2024-01-01' + (hash(person_id, 1) % 360)::INT AS date
        FROM people JOIN assignments USING (person_id)
        WHERE hash(person_id) % 100 < CASE WHEN is_loyal = 1 THEN 70 WHEN arm = 'mail' THEN 40 ELSE 5 END"""
    shell("import", "people", people)
    shell("import", "assignments", "--query", arms, "--name", "spring")
    shell("import", "transactions", "--query", sales)
    shell("experiment", "measure", "--start", "2024-01-01", "--traits", "is_loyal")
    assert "treated arm" in shell.fails("target", "--experiment", "spring:post")
    shell("target", "--traits", "is_loyal", "--experiment", "spring:mail", "--revenue", 10, "--cost", 1.5)
    listed = pl.DataFrame(shell.query("FROM latest.target_people JOIN people USING (person_id) ORDER BY rank"))
    [best] = shell.query("FROM latest.target_profit WHERE is_best")
    assert best["people"] == 1500 and listed["is_loyal"][:1500].sum() == 0
    assert listed["added"][:1500].mean() == pytest.approx(0.35, abs=0.06)
    assert listed["score"][:1500].mean() < listed["score"][1500:].mean()
