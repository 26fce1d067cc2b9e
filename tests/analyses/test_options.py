from dataclasses import dataclass, replace
from typing import Literal

import pytest

from workbench.analyses.parameters import ABSENT, GIVEN, option, random_seed_option
from workbench.analyses.registry import all_analyses, find_analysis
from workbench.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Options:
    random_seed: int = random_seed_option()
    steps: int = option("Steps.", 10, group="Model", applies={"model": ("logit", "bass"), "run": GIVEN})
    model: Literal["plain", "logit", "bass"] = option("Model.", "plain")
    run: int | None = option("Run.", None)
    exact: bool = option("Exact.", False, group="Model", applies={"run": ABSENT})


TOY = replace(find_analysis("network"), options=Options)


def test_options_without_a_group_come_first_and_fine_tuning_last():
    assert [(group, [each.name for each in members]) for group, members in TOY.groups.items()] == [
        (None, ["model", "run"]),
        ("Model", ["steps", "exact"]),
        ("Fine-tuning", ["random_seed"]),
    ]


@pytest.mark.parametrize(
    ("values", "hidden"),
    [({}, {"steps"}), ({"model": "", "run": ""}, {"steps"}), ({"model": "bass"}, set()), ({"run": 0}, {"exact"})],
)
def test_an_option_counts_if_any_of_its_conditions_holds(values, hidden):
    assert {each.name for each in TOY.parameters} - TOY.applicable(values) == hidden


def test_an_option_that_would_be_ignored_is_refused_unless_it_is_the_default():
    with pytest.raises(UsageError, match="--steps counts only with --model logit or bass or with --run"):
        TOY.parse({"steps": "3"})
    with pytest.raises(UsageError, match="--exact counts only without --run"):
        TOY.parse({"exact": True, "run": 2})
    assert TOY.parse({"steps": "10"}).steps == 10
    assert TOY.parse({"steps": "3", "model": "logit"}).steps == 3


@pytest.mark.parametrize("analysis", all_analyses(), ids=lambda analysis: analysis.command)
def test_each_analysis_asks_a_question_and_its_conditions_name_real_options(analysis):
    assert analysis.question.endswith("?")
    known = {each.name: each for each in analysis.parameters}
    for parameter in analysis.parameters:
        for name, wanted in parameter.applies.items():
            assert name in known
            assert wanted in (GIVEN, ABSENT) or not known[name].choices or set(wanted) <= set(known[name].choices)
