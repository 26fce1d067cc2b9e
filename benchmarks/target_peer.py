"""The ladder of `workbench target --traits age,gender`, as a polars and scikit-learn script.

    python -m benchmarks.target_peer FOLDER

It fits the same models on the same folds, which it is given, and writes each model's figures and the list. It
tries the plain sorts too, but computes no intervals and replays no campaign.
"""

import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

START, SPLIT, UNTIL = datetime(2024, 1, 1), datetime(2024, 7, 1), datetime(2025, 1, 1)
SHARE = 0.1


def read(folder: Path) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Text ids are turned into integers once."""
    people = pl.read_parquet(folder / "people.parquet").with_row_index("key")
    people = people.with_columns(pl.read_parquet(folder / "folds.parquet"))
    keys = people.lazy().select("person_id", "key")
    edges = (
        pl.scan_parquet(folder / "edges.parquet")
        .join(keys, left_on="source", right_on="person_id")
        .join(keys.rename({"key": "other"}), left_on="target", right_on="person_id")
        .select("key", "other")
        .collect()
    )
    contacts = pl.concat([edges, edges.select(key="other", other="key")])
    log = pl.scan_parquet(folder / "transactions.parquet").join(keys, on="person_id")
    return people, contacts, log.select("key", "occurred_at", "amount").collect()


def features(people: pl.DataFrame, contacts: pl.DataFrame, log: pl.DataFrame, start: datetime, end: datetime):
    own = (
        log.lazy()
        .filter(pl.col("occurred_at").is_between(start, end, closed="left"))
        .group_by("key")
        .agg(purchases=pl.len(), spending=pl.col("amount").sum(), last=pl.col("occurred_at").max())
    )
    first = (
        contacts.lazy()
        .join(own.select("last", other="key"), on="other")
        .group_by("key")
        .agg(social=pl.len(), recency=(pl.col("last").max() - start) / (end - start))
    )
    second = (
        contacts.lazy()
        .join(first.select("social", other="key"), on="other")
        .group_by("key")
        .agg(paths=pl.col("social").sum())
    )
    days = pl.col("days")
    history = (
        log.lazy()
        .filter(pl.col("occurred_at") < end)
        .group_by("key", days=(end.date() - pl.col("occurred_at").dt.date()).dt.total_days())
        .agg(pl.len(), pl.sum("amount"))
        .group_by("key")
        .agg(
            *((days <= window).sum().alias(f"trips_{window}") for window in (30, 91, 365)),
            trips=pl.len(),
            total_purchases=pl.sum("len"),
            total_spending=pl.sum("amount"),
            since_trip=days.min(),
            since_first=days.max(),
        )
    )
    rows = people.lazy()
    for part in (own.drop("last"), first, second, history):
        rows = rows.join(part, on="key", how="left", maintain_order="left")
    # Totals are scaled to the length of the log at the split.
    return rows.fill_null(0).with_columns(scale=(SPLIT - START) / (end - START)).collect()


def ladder(people: pl.DataFrame) -> dict[tuple[str, str], list[pl.Expr]]:
    low, high = (people["age"].quantile(each) for each in (0.01, 0.99))
    age, male = (pl.col("age").clip(low, high) - 44) / 15, pl.col("gender") == "male"
    adopted, social, degree = pl.col("purchases") > 0, pl.col("social").log1p(), pl.col("degree").log1p()
    recency, tenure, trips = (pl.col(name).log1p() for name in ("since_trip", "since_first", "trips"))
    # In half a year of data, all trips are within the last year and any trip is a past adoption.
    history = [recency, trips, pl.col("trips_30").log1p(), pl.col("trips_91").log1p(), recency * trips, tenure]
    steps = {
        "constant": ([], []),
        "traits": ([age, age**2, age**3, male, age * male], [age, male]),
        "past_adoption": ([adopted, age * adopted, male & adopted], [adopted]),
        "past_spending": ([pl.col("purchases").log1p(), pl.col("spending").log1p()], []),
        "history": ([*history, recency**2, trips**2, recency * tenure], [recency]),
    }
    models, terms, partners = {}, [], [1]
    for baseline, (added, interacting) in steps.items():
        terms, partners = terms + added, partners + interacting
        by_social, by_degree = [social * each for each in partners], [degree * each for each in partners]
        models[baseline, "baseline"] = terms
        models[baseline, "social"] = terms + by_social
        models[baseline, "degree"] = terms + by_degree
        models[baseline, "social_and_degree"] = terms + by_social + by_degree
    second_degree = (pl.col("paths") - adopted * pl.col("degree")).log1p()
    richer = [(pl.col("social") / pl.col("degree")).fill_nan(0), pl.col("recency"), second_degree]
    models[baseline, "richer"] = models[baseline, "social_and_degree"] + richer
    del models["constant", "baseline"]
    return models


def for_list(terms: list[pl.Expr]) -> list[pl.Expr]:
    """A model's traits and network terms, with a history that means the same in a longer log."""
    days, kept = (SPLIT - START).days, {"age", "gender", "social", "degree", "recency"}
    totals = [(pl.col(name) * pl.col("scale")).log1p() for name in ("trips", "total_purchases", "total_spending")]
    waits = [pl.col(name).replace(0, days).clip(0, days).log1p() for name in ("since_trip", "since_first")]
    others = [term for term in terms if (names := set(term.meta.root_names())) <= kept or "paths" in names]
    return [*others, *totals, *waits, pl.col("trips_30").log1p(), pl.col("trips_91").log1p()]


def design(rows: pl.DataFrame, terms: list[pl.Expr]) -> np.ndarray:
    return rows.select(term.cast(pl.Float64).alias(str(index)) for index, term in enumerate(terms)).to_numpy(order="c")


def adopters_on_top(scores: np.ndarray, adopted: np.ndarray) -> float:
    wanted = SHARE * len(scores)
    cut = -np.partition(-scores, int(wanted))[int(wanted)]
    above = scores > cut
    return adopted[above].sum() + (wanted - above.sum()) * adopted[scores == cut].mean()


def main(folder: Path) -> None:
    people, contacts, log = read(folder)
    people = people.join(contacts.group_by("key").len("degree"), on="key", how="left", maintain_order="left")
    rows = features(people, contacts, log, START, SPLIT)
    adopted = rows["key"].is_in(log.filter(pl.col("occurred_at") >= SPLIT)["key"].implode()).to_numpy()
    tests = [rows["fold"].to_numpy() == fold for fold in range(5)]
    models, figures = ladder(people), []

    def shrunk():
        return make_pipeline(StandardScaler(), LogisticRegression(C=0.3**2, solver="newton-cholesky", warm_start=True))

    def cross_validate(name: tuple[str, str], terms: list[pl.Expr], model) -> None:
        matrix, scores = design(rows, terms), np.empty(rows.height)
        for test in tests:
            scores[test] = model.fit(matrix[~test], adopted[~test]).predict_proba(matrix[test])[:, 1]
        # With no baseline to add to, a count ranks by itself.
        order = matrix[:, 0] if len(terms) == 1 else scores
        lift = sum(adopters_on_top(order[test], adopted[test]) for test in tests) / adopted.sum() / SHARE
        misses = np.abs(adopted - scores)
        figures.append(
            (*name, lift, np.mean(misses**2) ** 0.5, roc_auc_score(adopted, scores), -np.log1p(-misses).mean())
        )

    for name, terms in models.items():
        cross_validate(name, terms, LogisticRegression(C=np.inf, solver="newton-cholesky", warm_start=True))
    best = min(figures, key=lambda row: row[-1])[1]
    cross_validate(("list", best), for_list(models["history", best]), model := shrunk())
    table = pl.DataFrame(figures, ["baseline", "model", "lift", "rmse", "auc", "log_loss"], orient="row")
    table.write_parquet(folder / "peer_models.parquet")

    latest = (pl.col("trips") > 0) * (10_000 - pl.col("since_trip"))
    for key in rows.select("trips", "trips_365", "social", latest=latest).cast(pl.Float64):
        print(key.name, sum(adopters_on_top(key.to_numpy()[test], adopted[test]) for test in tests))

    newest = features(people, contacts, log, SPLIT, UNTIL)
    scored = newest.select("person_id")
    for column, name, each in (("score", best, model), ("own_score", "baseline", shrunk())):
        terms = for_list(models["history", name])
        scores = each.fit(design(rows, terms), adopted).predict_proba(design(newest, terms))[:, 1]
        scored = scored.with_columns(pl.Series(column, scores))
    scored.sort("score", descending=True).with_row_index("rank", 1).write_parquet(folder / "peer_people.parquet")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
