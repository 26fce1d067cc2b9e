"""`viral`, `seed` and `spread` on a fit."""

import shutil

import polars as pl
import pytest

import workbench
from workbench.errors import UsageError


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, sample_file):
    """The sample, with a fit of each of its two products under the product's name."""
    file = workbench.open(shutil.copy(sample_file, tmp_path_factory.mktemp("fitted") / "fitted.duckdb"))
    return file, {item: file.run("diffusion", item=item, label=item) for item in ("board_game", "rain_barrel")}


def test_viral_takes_its_self_reliance_and_range_from_the_fit(fitted):
    file, fits = fitted
    value, lower, upper = fits["board_game"].findings.filter(finding="self_reliance")[0, 3:6].row(0)
    # The sample's truth: log odds of −4.7 a month, and of −1.7 once all contacts have adopted, over eight months.
    assert lower < 1 - (0.99099**8 - 0.84553**8) < upper
    run = file.run("viral", intrinsic=0.1, cost=0.05, diffusion_run="board_game")
    assert run.run.parents == [fits["board_game"].run_id]
    assert run.table("sensitivity")["self_reliance"].to_list() == pytest.approx([lower, value, upper])
    by_hand = file.run("viral", intrinsic=0.1, cost=0.05, self_reliance=upper)
    lift = by_hand.table("plans").filter(pl.col("plan") == "viral")["lift"].item()
    assert run.table("sensitivity")["viral_lift"][2] == pytest.approx(lift)

    run = file.run("viral", intrinsic=0.1, cost=0.05, diffusion_run="rain_barrel")
    assert "contagion is not shown" in run.verdict
    assert run.findings["conclusion"][0] == "not_shown"
    with pytest.raises(UsageError, match="Give one"):
        file.run("viral", intrinsic=0.1, self_reliance=0.5, diffusion_run="board_game")
    with pytest.raises(UsageError, match="says nothing of 'other'"):
        file.run("viral", intrinsic=0.1, network="other", diffusion_run="board_game")
