import json

import pytest

from tests.conftest import copy_of

STUDY = ("--thresholds", "app_survey", "--network", "town")


@pytest.fixture
def fitted(shell, demo_file):
    """The demo has a conjoint fit of 300 of the town's 2,000."""
    copy_of(demo_file, shell.path)
    [product] = shell.query("SELECT product FROM latest.conjoint_products ORDER BY mean_threshold LIMIT 1")
    return shell, (*STUDY, "--product", product["product"])


def test_a_plan_from_a_fit_beats_a_rule_on_unseen_draws_and_goes_stale_with_it(fitted):
    shell, study = fitted
    said = shell("seed", *study, "--assign", "id", "--count", 10, "--policy", "optimised,degree", "--label", "plan").err
    assert "scored on the other half" in said and "known for 15% of people" in said
    ours, rule = shell.query("FROM latest.seed_models WHERE model = 'threshold'")
    assert (ours["policy"], rule["policy"]) == ("optimised", "degree")
    assert ours["upper"] > ours["adopters"] > max(ours["lower"], rule["adopters"])
    estimates = {
        row["respondent_id"]: row["threshold"]
        for row in shell.query(f"FROM latest.conjoint_thresholds WHERE product = '{study[-1]}'")
    }
    for row in shell.query("FROM latest.seed_plan"):
        assert row["threshold"] == pytest.approx(estimates.get(row["person_id"]), abs=1e-4)
    shell("runs", "delete", shell.query("SELECT run_id FROM runs WHERE analysis = 'conjoint'")[0]["run_id"])
    assert shell.query("SELECT is_stale FROM runs WHERE label = 'plan'") == [{"is_stale": True}]
    assert "Run `workbench conjoint`" in shell.fails("seed", *study, "--assign", "id")


def test_a_simulated_survey_reports_its_recovery_and_hides_the_unsurveyed(fitted):
    shell, study = fitted
    options = ("--assign", "random", "--assignments", 2, "--policy", "susceptibility,random")
    said = shell("seed", *study, *options, "--survey", "--surveyed", 0.5).err
    assert "simulated surveys" in said and "flatters" not in said
    assert any(f"known for {share}% of people" in said for share in range(47, 54))
    first, second = shell.query("FROM latest.seed_recovery")
    assert 0.4 < first["correlation"] != second["correlation"] < 1


def test_spread_gives_a_band_over_the_fits_draws(fitted):
    shell, study = fitted
    shell("spread", *study, "--seeds", "p0100,p0101,p0102", "--runs", 30)
    [*_, final] = shell.query("FROM latest.spread_curve")
    assert final["lower"] < final["adopters"] < final["upper"]


def test_the_unswayed_keep_their_resistance_and_a_fits_warning_reaches_the_verdict(fitted):
    shell, study = fitted
    [unswayed, *_] = shell.query(
        f"""SELECT respondent_id FROM latest.conjoint_thresholds
        WHERE product = '{study[-1]}' AND resistance > 0 ORDER BY resistance DESC"""
    )
    person, warning = unswayed["respondent_id"], "The survey's estimates have not settled for price."
    with shell.database.write() as session:
        stored = json.loads(session.value("SELECT model FROM latest.conjoint_model"))
        signal = [person, stored["parameters"][stored["signal_index"]]]
        where = "WHERE respondent_id = ? AND parameter = ?"
        session.execute(f"UPDATE results.conjoint_partworths SET mean = -1 {where}", signal)
        session.execute(f"UPDATE results.conjoint_draws SET draws = [-1 FOR _ IN draws] {where}", signal)
        fit = session.value("SELECT max(run_id) FROM runs WHERE analysis = 'conjoint'")
        session.execute("UPDATE store.run_lineage SET warnings = [?] WHERE run_id = ?", [warning, fit])
        theirs = f"FROM contacts WHERE person_id = '{person}' AND network = 'town'"
        session.execute(f"CREATE VIEW around AS SELECT contact_id AS person_id {theirs}")
    shell("spread", *study, "--seeds", "around", "--runs", 40)
    assert shell.query(f"SELECT chance FROM latest.spread_people WHERE person_id = '{person}'") == [{"chance": 0}]
    shell("seed", *study, "--assign", "id", "--count", 2, "--policy", "top_degree", "--draws", 3)
    assert all(warning in row["verdict"] for row in shell.query("FROM runs ORDER BY run_id DESC LIMIT 2"))
