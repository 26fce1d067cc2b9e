"""`target` and `viral` plan on what a trial measured."""

import polars as pl
import pytest

LEAFLET = ("experiment", "measure", "--name", "autumn_leaflet", "--item", "veg_box", "--until", "2025-01-01")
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
