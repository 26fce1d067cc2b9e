import re

import polars as pl
import pytest


def verdict(fit):
    return fit.shell.query("SELECT verdict FROM runs ORDER BY run_id")[-1]["verdict"]


def test_the_easiest_product_is_named_in_words(fit, small):
    fit.load(small)
    fit("--most-products", 96)
    best = fit.table("products").row(0, named=True)
    brand, plan, colour, price = best["product"].split("|")
    assert best["description"] == f"brand {brand}, {plan}, {colour}, price {price}"
    assert verdict(fit).startswith(f"In study, “{best['description']}” is easiest to adopt:")


def test_a_disliked_feature_is_worth_avoiding(fit, small):
    fit.load(small.with_columns(basic=(pl.col("plan") == "basic").cast(int)).drop("plan", "brand"))
    fit("--price", "price")
    worth = fit.table("willingness_to_pay").filter(parameter="basic")["amount"][0]
    paid = re.search(r"would pay ([\d.]+) more in price \(.*\) to avoid basic", verdict(fit))
    assert float(paid[1]) == pytest.approx(-worth, rel=0.01)


def test_a_fit_that_has_not_converged_names_a_parameter_whose_figures_show_it(fit, small):
    fit.load(small)
    fit()
    draws = re.search(r"have not settled: use --draws (\d+)", verdict(fit))[1]
    [run] = fit.shell.query("SELECT warnings FROM runs")
    name = re.search(r"have not settled for (\S+?)(?:'s spread)?\.$", run["warnings"][0])[1]
    row = fit.table("population").filter(parameter=name).row(0, named=True)
    assert row["ess"] < 1000 or row["r_hat"] > 1.01 or row["sd_r_hat"] > 1.05
    assert "converged in" in fit.shell("conjoint", "--draws", draws).err
