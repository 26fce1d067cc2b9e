import polars as pl


def stale(shell):
    return [row["subject"] for row in shell.query("SELECT subject FROM runs WHERE is_stale")]


def test_a_fit_goes_stale_with_its_own_study_only(fit, small):
    first, rest = small.filter(pl.col("respondent") <= 40), small.filter(pl.col("respondent") > 40)
    fit.load(first)
    fit()
    fit.load(small, "other")
    assert stale(fit.shell) == []
    fit(study="other")
    fit.load(rest, "more", "--name", "study")
    assert stale(fit.shell) == ["study"]
    fit()
    fit.load(small, "other", "--replace")
    assert sorted(stale(fit.shell)) == ["other", "study"]
    fit.shell("imports", "undo", 3)
    assert [row["run_id"] for row in fit.shell.query("FROM runs WHERE is_stale ORDER BY run_id")] == [2, 3]
