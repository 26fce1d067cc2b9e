import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.api.survey import Survey, questionnaire


@given(st.lists(st.integers(2, 5), min_size=1, max_size=4), st.integers(2, 9), st.integers(1, 4), st.integers(0, 99))
def test_tasks_are_balanced_and_the_last_repeats_one(counts, tasks, alternatives, seed):
    attributes = {f"a{at}": [f"level {level}" for level in range(count)] for at, count in enumerate(counts)}
    rows = questionnaire(Survey(attributes, 4, tasks, alternatives, random_seed=seed))
    assert rows.height == 4 * (tasks + 1) * (alternatives + 1)
    for _, own in rows.filter(none=0).group_by("respondent"):
        shown = [set(task.select(*attributes, "signal").rows()) for task in own.partition_by("task")]
        assert {len(products) for products in shown} == {alternatives}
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
        (("size=a,b", "--signals", "10,50"), "from 0 to 1"),
        (("size=a,b", "--respondents", 10**9), "fewer --respondents"),
    ],
)
def test_bad_surveys_are_refused(shell, arguments, message):
    assert message in " ".join(shell.fails("survey", *arguments, code=2).split())
