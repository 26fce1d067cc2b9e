import io
import itertools
import math

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.api.survey import Survey, questionnaire


@given(st.lists(st.integers(2, 5), min_size=1, max_size=4), st.integers(2, 9), st.integers(1, 4), st.integers(0, 99))
def test_tasks_are_balanced_and_the_last_repeats_one(counts, tasks, alternatives, seed):
    alternatives = min(alternatives, math.prod(counts))
    attributes = {f"a{at}": [f"level {level}" for level in range(count)] for at, count in enumerate(counts)}
    rows = questionnaire(Survey(attributes, 4, tasks, alternatives, random_seed=seed))
    assert rows.height == 4 * (tasks + 1) * (alternatives + 1)
    for _, own in rows.filter(none=0).group_by("respondent"):
        shown = [set(task.select(*attributes, "signal").rows()) for task in own.partition_by("task")]
        assert {len({product[:-1] for product in products}) for products in shown} == {alternatives}
        assert shown[-1] in shown[:-1]
        for name, count in zip([*attributes, "signal"], [*counts, 5], strict=True):
            times = own.filter(pl.col("task") <= tasks)[name].value_counts()["count"].to_list()
            times += [0] * (count - len(times))
            assert max(times) - min(times) <= 1


def test_an_answered_questionnaire_imports_and_fits(fit):
    written = fit.shell("survey", "size=small,big", "price=5,10,15", 'name="a, b",=1+1', "--respondents", 40).out
    rows = pl.read_csv(io.StringIO(written))
    assert rows.columns == ["respondent", "task", "alternative", "size", "price", "name", "signal", "none", "chosen"]
    assert rows["chosen"].null_count() == rows.height
    liking = (4 * pl.col("signal") - pl.col("price") / 4.1 + (pl.col("size") == "big")).fill_null(0.01)
    is_best = liking.rank("ordinal", descending=True).over("respondent", "task") == 1
    fit.load(rows.with_columns(chosen=pl.when(is_best).then(1)))
    assert "repeated tasks" in fit()
    means = dict(fit.table("population")["parameter", "mean"].rows())
    assert means["signal"] > 0 > means["price"]
    assert means["size=big"] > abs(means["name=a, b"])


def test_a_file_that_may_hold_answers_is_kept(shell):
    shell("survey", "size=small,big", "plan=a,b", "--no-signal", "--no-none", "--alternatives", 2, "-o", "out.csv")
    before = (shell.folder / "out.csv").read_text()
    assert before.startswith("respondent,task,alternative,size,plan,none,chosen\n")
    assert "may hold answers" in shell.fails("survey", "size=a,b", "-o", "out.csv")
    assert (shell.folder / "out.csv").read_text() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Name each attribute"),
        (("size",), "with its levels"),
        (("size=big",), "two or more levels"),
        (("Task=a,b",), "already has a column"),
        (("size=a,b", "--no-signal"), "too few"),
        (("size=a,b",), "too few"),
        (("a=x,y", "b=x,y", "--prohibit", "a=x&b=z"), "no level 'b=z'"),
        (("a=x,y", "b=x,y", "--prohibit", "a=x&a=y"), "two different attributes"),
        (("a=x,y", "b=x,y", "--prohibit", "a=x&b=x", "--prohibit", "a=y&b=y"), "too few"),
        (("a=x,y", "b=x,y", "c=1,2", "--prohibit", "a=x&b=x", "--prohibit", "a=y&b=y"), "level of 'b' whose worth"),
        (("a=1,2,3,4,5", "b=1,2,3,4", "--versions", 1, "--tasks", 2), "Raise --versions or --tasks"),
        (("a=x,y", "b=x,y", "--page", "p.html"), "need --versions"),
        (("a=x,y", "b=x,y", "--dual-response", "--no-none"), "does not go with"),
        (("a=x,y", "b=x,y", "--precision", "--no-signal"), "need a signal"),
        (("a=${x},y", "b=x,y", "--versions", 2, "-o", "d.csv", "--xlsform", "f.xlsx"), "for markup"),
        (("size=a,b", "--signals", "10,50"), "from 0 to 1"),
        (("size=a,b", "--respondents", 10**9), "fewer --respondents"),
    ],
)
def test_bad_surveys_are_refused(shell, arguments, message):
    assert message in " ".join(shell.fails("survey", *arguments, code=2).split())
    assert not list(shell.folder.glob("*.csv"))


def test_a_prohibited_pair_is_neither_shown_nor_recommended(fit):
    arguments = ("plan=basic,pro", "price=0,5,10", "size=small,big", "--respondents", 40)
    rows = pl.read_csv(io.StringIO(fit.shell("survey", *arguments, "--prohibit", "plan=pro & price=0").out))
    products = rows.filter(none=0)
    assert set(products["plan", "price"].rows()) == {("basic", 0), *itertools.product(("basic", "pro"), (5, 10))}
    assert products.n_unique(["respondent", "task", "plan", "price", "size"]) == products.height
    liking = (4 * pl.col("signal") - pl.col("price") / 4.1 + 2 * (pl.col("plan") == "pro")).fill_null(2.01)
    fit.load(rows.with_columns(chosen=pl.when(liking.rank("ordinal").over("respondent", "task") == 4).then(1)))
    assert "all 10 combinations that the survey allowed" in fit()
    assert not fit.table("products")["product"].str.starts_with("pro|0|").any()


def test_more_respondents_sharpen_the_mean_and_more_tasks_each_person(shell):
    said = shell("survey", "plan=basic,pro", "price=0,5,10", "--respondents", 80, "--tasks", 8, "--precision")
    asked, fewer, more, longer = pl.read_csv(io.StringIO(said.out)).rows(named=True)
    assert [(row["respondents"], row["tasks"]) for row in (fewer, more, longer)] == [(40, 8), (160, 8), (80, 16)]
    assert fewer["mean_margin"] / more["mean_margin"] == pytest.approx(2, rel=0.25)
    assert longer["person_error"] < asked["person_error"] < asked["person_margin"]
    assert f"±{asked['mean_margin']:.3f}" in said.err
