import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

PRODUCTS = "product,brand,plan,colour,price,signal\nOurs,a,pro,dark,12.5,0.2\nTheirs,b,basic,light,5,0.6\n"


def scores(fit):
    return {(row["measure"], row["model"]): row for row in fit.table("holdout").rows(named=True)}


def test_every_task_is_held_out_once(fit, small):
    fit.load(small)
    fit("--holdout")
    found = scores(fit)
    assert found["hit_rate", "hierarchical"]["tasks"] == 600
    assert found["hit_rate", "chance"]["value"] == 0.25
    assert found["hit_rate", "pooled_logit"]["value"] > 0.35
    assert found["hit_rate", "pooled_logit"]["gain_lower"] > 0
    assert found["accuracy", "random_thresholds"]["gain_lower"] > 0


def test_copies_of_a_task_are_held_out_together(fit, small):
    # Answers are random, so only a leak from one copy to another could get most of them right.
    picks = pl.Series(np.random.default_rng(0).integers(1, 5, 600)).gather(np.arange(2400) // 4)
    rows = small.with_columns(chosen=(pl.col("alternative") == picks).cast(int)).filter(pl.col("task") <= 2)
    last = rows.filter(task=2).with_columns(alternative=5 - pl.col("alternative"))
    fit.load(pl.concat([rows, *(last.with_columns(pl.col("task") + copy) for copy in (1, 2, 3))]))
    verdict = fit()
    assert "Of 180 repeated tasks, 100%" in verdict
    assert "apart helps" not in verdict
    assert scores(fit)["hit_rate", "hierarchical"]["value"] < 0.5
    assert scores(fit)["hit_rate", "hierarchical"]["tasks"] == 240


def test_shares_and_willingness_to_pay_follow_from_the_fit(fit, small):
    fit.load(small)
    (fit.shell.folder / "products.csv").write_text(PRODUCTS)
    fit("--products", "products.csv", "--price", "price")
    own = {name: np.array(rows["draws"].to_list()) for (name,), rows in fit.table("draws").group_by("parameter")}
    ours = own["brand=a"] + own["plan=pro"] + own["colour=dark"] + 12.5 * own["price"] + 0.2 * own["signal"]
    theirs = own["brand=b"] + own["plan=basic"] + own["colour=light"] + 5 * own["price"] + 0.6 * own["signal"]
    expected = softmax([ours, theirs, own["none"]], axis=0).mean(axis=(1, 2))
    shares = dict(fit.table("shares")["product", "share"].rows())
    assert [shares[name] for name in ("Ours", "Theirs", "none")] == pytest.approx(expected, abs=1e-5)

    means = dict(fit.table("population")["parameter", "mean"].rows())
    [worth] = fit.table("willingness_to_pay").filter(parameter="plan=pro").rows(named=True)
    assert worth["compared_with"] == "plan=basic"
    assert worth["amount"] == pytest.approx((means["plan=pro"] - means["plan=basic"]) / -means["price"])
    assert worth["lower"] < 1.2 / 0.12 < worth["upper"]
    assert fit.table("importance")["importance"].sum() == pytest.approx(1)
    assert fit.table("importance")["attribute"][-1] == "colour"

    saved = PRODUCTS.replace(",", ";").replace(".", ",").replace("brand", "Brand").replace("\n", "\r\n")
    (fit.shell.folder / "saved.csv").write_text(saved + ";;;;;\r\n", encoding="utf-8-sig")
    fit("--products", "saved.csv")
    assert dict(fit.table("shares")["product", "share"].rows()) == shares
    fit("--compete", "a|pro|dark|12.5,b|basic|light|5", "--signal", 1)
    assert dict(fit.table("shares")["product", "share"].rows())["none"] < shares["none"]


def test_careless_respondents_come_first(fit, small):
    guess = (pl.col("task") * 7 + pl.col("respondent")) % 4 + 1 == pl.col("alternative")
    fit.load(small.with_columns(chosen=pl.when(pl.col("respondent") <= 6).then(guess.cast(int)).otherwise("chosen")))
    fit()
    assert (fit.table("respondents")["respondent_id"].head(12).cast(int) <= 6).sum() >= 4


def test_bad_options_are_named_and_store_nothing(fit, small):
    fit.load(small)
    (fit.shell.folder / "products.csv").write_text(PRODUCTS.replace("pro,", "gold,"))
    assert "no level of plan 'gold'" in fit.refusal("--products", "products.csv")
    (fit.shell.folder / "products.csv").write_text(PRODUCTS + "stray\n")
    message = fit.refusal("--products", "products.csv")
    assert "line 4" in message
    assert "--skip-bad" not in message
    assert "missing.csv" in fit.refusal("--products", "missing.csv")
    assert "no attribute 'cost'" in fit.refusal("--categorical", "cost")
    assert "no numeric attribute 'brand'" in fit.refusal("--price", "brand")
    assert "brand|plan|colour|price" in fit.refusal("--compete", "ours")
    assert "contradicts" in fit.refusal("--constrain", "brand:a<b<a", code=2)
    assert "no level 'e'" in fit.refusal("--constrain", "brand:a<e", code=2)
    assert "as in 'price<0'" in fit.refusal("--constrain", "price", code=2)
    assert "--compete" in fit.refusal("--signal", 0.5, code=2)
    assert fit.shell.query("FROM runs") == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (pl.col("brand").is_in(["a", "b"]).cast(int).alias("home"), "'home' is fixed by 'brand'"),
        (
            pl.when(pl.int_range(pl.len()) != 5).then("price"),
            "'price' holds numbers, but is '(blank)' at respondent '1', task 2",
        ),
        (pl.when(pl.int_range(pl.len()) != 5).then("signal"), "The signal is blank at respondent '1', task 2"),
        (pl.format("note {}", pl.int_range(pl.len())).alias("remark"), "'remark' takes 1,800"),
    ],
)
def test_answers_that_cannot_be_fitted_are_named(fit, small, change, message):
    fit.load(small.with_columns(change.alias(change.meta.output_name())))
    assert message in fit.refusal()
