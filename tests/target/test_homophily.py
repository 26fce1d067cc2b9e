import pytest


def test_the_papers_two_examples(sample):
    sample("homophily", "--contacts", 100, "--social-rate", 0.02, "--people", 1500)
    theory = {row["group"]: row for row in sample.query("FROM latest.homophily_theory")}
    assert theory["at least 1 adopting contact"]["rate"] == pytest.approx(0.02, abs=0.0005)
    assert all(
        row["simulated"] == pytest.approx(row["rate"], rel=0.1)
        for row in theory.values()
        if "4" not in row["group"] and "3" not in row["group"]
    )
    assert sample.query("SELECT round(rate, 9) AS rate FROM latest.homophily_two_stage WHERE contacts = 100") == [
        {"rate": 0.015}
    ]
    # With no homophily, or no keen block, an adopting contact says nothing.
    flat = sample.query("SELECT lift FROM latest.homophily_grid WHERE homophily = 0.1 OR skew = 1")
    assert [row["lift"] for row in flat] == pytest.approx([1] * 19)
    for name in ("homophily_needed", "homophily_reach"):
        assert len(sample("query", name).out.splitlines()) > 2


def test_impossible_rates_are_refused(shell):
    assert "--mean-rate must be from" in shell.fails("homophily", "--high-rate", 0.5, code=2)
    assert "--rates takes" in shell.fails("homophily", "--rates", "0.1,lots", code=2)
