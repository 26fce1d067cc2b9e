"""`seed --pin`: the plan keeps the named seeds, and the search fills the rest."""

from tests.seeding.test_plans import load, plan, stars

SEED = ("seed", "--threshold", 1, "--policy", "optimised,top_degree")


def test_the_search_fills_around_pinned_seeds_even_where_a_rule_does_better(shell):
    load(shell, stars(9, 6, 3))
    shell(*SEED, "--count", 2, "--pin", "hub2")
    assert {row["person_id"] for row in plan(shell)} == {"hub0", "hub2"}
    [summary] = shell.query("from latest.seed_summary")
    assert (summary["adopters"], summary["rival_adopters"]) == (10 + 4, 10 + 7)


def test_pins_that_no_plan_can_keep_are_refused(shell):
    load(shell, stars(9, 6, 3))
    assert "cannot hold 2 pinned seeds" in str(shell.fails(*SEED, "--count", 1, "--pin", "hub1,hub2", code=2))
    assert "cost 9" in str(shell.fails(*SEED, "--budget", 8, "--cost", "degree", "--pin", "hub0", code=2))
    assert "in none of the plan's networks" in str(shell.fails(*SEED, "--count", 1, "--pin", "hub9"))
    assert "policy optimised" in str(shell.fails(*SEED[:3], "--policy", "top_degree", "--pin", "hub1", code=2))
