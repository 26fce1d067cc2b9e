"""A plugin that holds the verdict of every run in the suite to the rules of plain wording."""

import os
import re
from pathlib import Path

import pytest

from workbench.analyses.declaration import Analysis
from workbench.analyses.registry import all_analyses

BANNED = {
    "a multiplication sign": r"×",
    "a plural after 1": r"(?<![\d.,])(?<!to )\b1 (adopters|people|buyers|items|seeds|networks|hits|cases|days|weeks)\b",
    "levels joined by bars": r"\w\|\w",
    "a p-value": r"\bp [=<]",
    "an exponent or a missing number": r"\de[-+−]\d|\b(nan|inf|None)\b",
    "a table's name": r"\b(table|view) `?[a-z_]+`? (has|lists|holds|is)\b|\b(latest|results)\.\w",
    "jargon": r"\b(AUC|RMSE|log loss|held-out|partworths?|hazard|converged?|backtest|folds?|baseline|flop|arms?)\b",
}


def faults(answer, advice):
    """What keeps a verdict from being plain."""
    # What stands in quotes is the user's own.
    text = re.sub("“.*?”", "X", f"{answer} {advice}")
    found = [name for name, pattern in BANNED.items() if re.search(pattern, text)]
    if (count := len(f"{answer} {advice}".split())) > 50:
        found.append(f"{count} words")
    if not advice.endswith(".") or re.search(r"\. [A-Z]", re.sub("“.*?”", "X", advice)):
        found.append("advice that is not one sentence")
    return found


@pytest.fixture(scope="session", autouse=True)
def _plain_verdicts():
    load_compute, commands = Analysis.load_compute, {analysis.command for analysis in all_analyses()}

    def load_checked(analysis):
        compute = load_compute(analysis)

        def checked(inputs, options):
            result = compute(inputs, options)
            found = faults(result.verdict, result.advice)
            if log := os.environ.get("VERDICT_LOG"):
                with Path(log).open("a", encoding="utf-8") as file:
                    print(analysis.command, found, result.verdict, result.advice, sep="\t", file=file)
            assert not found, f"{found}: {result.verdict} {result.advice}"
            return result

        return checked if analysis.command in commands else compute

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Analysis, "load_compute", load_checked)
        yield
