"""The command against the method, worked through again in plain Python."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from math import log as ln

import numpy as np
import polars as pl
import pytest
from scipy.stats import hypergeom

from tests.discover.conftest import DATES, random_log

TRAIN, VALIDATE, UNTIL = (datetime.fromisoformat(day) for day in DATES[1::2])
TRAIN_TAIL, VALIDATE_TAIL = datetime(2020, 9, 1), datetime(2021, 3, 1)


class Reference:
    def __init__(self, log):
        self.buyers, self.category = defaultdict(dict), {}
        for person, item, at, _, category in sorted(log.rows(), key=lambda row: (row[2], row[0])):
            self.buyers[item].setdefault(person, at)
            self.category[item] = category
        self.born = {item: min(buyers.values()) for item, buyers in self.buyers.items()}
        self.visited, self.discoveries = Counter(), Counter()
        hits = self.successes(TRAIN, TRAIN_TAIL, VALIDATE)
        for item in self.customers(VALIDATE):
            for person, at in self.buyers[item].items():
                if TRAIN <= at < TRAIN_TAIL:
                    self.visited[person] += 1
                    self.discoveries[person] += item in hits and at <= self.born[item] + timedelta(90)
        urn = self.visited.total(), self.discoveries.total()
        self.surprisal = {p: -ln(hypergeom.sf(self.discoveries[p] - 1, *urn, k)) for p, k in self.visited.items()}

    def customers(self, end):
        counts = {item: sum(at < end for at in buyers.values()) for item, buyers in self.buyers.items()}
        return {item: count for item, count in counts.items() if count >= 10}

    def cohort(self, item):
        return self.category[item], self.born[item].year, self.born[item].month

    def successes(self, start, tail, end):
        new = {item: count for item, count in self.customers(end).items() if start <= self.born[item] < tail}
        rivals = {item: [new[other] for other in new if self.cohort(other) == self.cohort(item)] for item in new}
        return {item for item in new if sum(n > new[item] for n in rivals[item]) < (len(rivals[item]) + 9) // 10}

    def top(self, scores):
        ranked = sorted((p for p in self.visited if scores[p] > 1e-9), key=lambda p: (-round(scores[p], 9), p))
        return set(ranked[: (3 * len(self.visited) + 99) // 100])


def test_people_and_scores_follow_the_method(discover, shell):
    log = random_log(1)
    table, truth = discover(log, "--group-percent", 3), Reference(log)
    people = {row["person_id"]: row for row in table("people")}
    counts = {person: (k, truth.discoveries[person]) for person, k in truth.visited.items()}
    assert {p: (row["visited"], row["discoveries"]) for p, row in people.items()} == counts
    assert {p: row["surprisal"] for p, row in people.items()} == pytest.approx(truth.surprisal, abs=1e-8)
    by_macro = shell.query("from surprisal_inputs('2020-03-01', '2020-11-01')")
    assert {row["person_id"]: (row["visited"], row["discoveries"]) for row in by_macro} == counts
    assert all(row["expected"] == pytest.approx(people[row["person_id"]]["expected"]) for row in by_macro)

    spent = Counter()
    for person, _, at, amount, _ in log.rows():
        spent[person] += amount * (TRAIN <= at < VALIDATE)
    scores = {"discoverers": truth.surprisal, "explorers": truth.visited, "high_spenders": spent}
    groups = {name: truth.top(each) for name, each in scores.items()}
    assert {p for p, row in people.items() if row["is_discoverer"]} == groups["discoverers"]
    hits = truth.successes(VALIDATE, VALIDATE_TAIL, UNTIL)
    assert {
        row["item_id"] for row in shell.query("from item_cohorts('2020-11-01', '2021-05-01') where is_success")
    } == hits

    rows = [row for row in table("validation") + table("pairs") if row["signal"] != "model"]
    assert {row["earliest"] for row in rows} == set(range(5, 31))
    for row in rows:
        w = row["earliest"]
        items = [i for i, at in truth.born.items() if VALIDATE <= at < VALIDATE_TAIL and len(truth.buyers[i]) >= w]
        flags = {name: {i for i in items if group & {*list(truth.buyers[i])[:w]}} for name, group in groups.items()}
        fastest = sorted(items, key=lambda i: (list(truth.buyers[i].values())[w - 1] - truth.born[i], i))
        flags["pace"] = set(fastest[: len(flags["discoverers"])])
        flagged = flags[row["signal"]] & flags[row.get("other_signal", row["signal"])]
        won = hits & set(items)
        assert [row[name] for name in ("items", "successes", "flagged", "hits")] == [
            len(each) for each in (items, won, flagged, flagged & won)
        ]
        if flagged - won and len(flagged) < len(items):
            is_flagged, is_hit = (np.isin(items, list(each)) for each in (flagged, won))
            size = {i: len(truth.buyers[i]) for i in items}
            usual = [np.mean([size[j] for j in items if truth.cohort(j) == truth.cohort(i)]) for i in flagged]
            assert [row[name] for name in ("fold", "recall", "likelihood_ratio", "mcc", "customer_fold")] == (
                pytest.approx(
                    [
                        is_hit[is_flagged].mean() / is_hit.mean(),
                        is_flagged[is_hit].mean(),
                        is_flagged[is_hit].mean() / is_flagged[~is_hit].mean(),
                        np.corrcoef(is_flagged, is_hit)[0, 1],
                        np.mean(np.divide([size[i] for i in flagged], usual)),
                    ]
                )
            )
    earliest = shell.query(
        "select item_id, list(person_id order by position) ids from earliest_customers(7) group by 1"
    )
    assert {row["item_id"]: row["ids"] for row in earliest} == {i: list(b)[:7] for i, b in truth.buyers.items()}


@pytest.mark.parametrize("seed", [3, 4])
def test_changing_or_deleting_later_rows_changes_no_group(discover, seed):
    log, random = random_log(seed), np.random.default_rng(seed)
    table = discover(log)
    before = table("people"), table("groups"), table("validation")
    earlier, later = (
        log.filter(side) for side in (pl.col("occurred_at") < VALIDATE, pl.col("occurred_at") >= VALIDATE)
    )
    later = later.filter(random.random(later.height) < 0.7).with_columns(
        pl.col("person_id").shuffle(seed), pl.col("amount") * 100, pl.col("item_id").shuffle(seed + 1)
    )
    table = discover(pl.concat([later, earlier]))
    assert (table("people"), table("groups")) == before[:2]
    assert table("validation") != before[2]


def test_row_order_threads_and_rows_past_the_end_change_nothing(discover):
    names = ("signals", "validation", "watchlist", "people", "bootstrap", "comparison", "profiles")
    log = random_log(6)
    before = list(map(discover(log), names))
    future = log.head(500).with_columns(occurred_at=UNTIL, person_id=pl.lit("late"))
    after = list(map(discover(pl.concat([future, log.reverse()]), "--threads", 1), names))
    assert all(before)
    assert after == before


def test_by_is_the_same_as_a_file_for_each_group(discover):
    log = random_log(7, items=300)
    table = discover(log, "--by", "category")
    together = {name: table(name) for name in ("people", "watchlist")}
    assert any(row["item_group"] != row["other_item_group"] for row in table("overlap"))
    table = discover(log.filter(category="it's"))
    for name, rows in together.items():
        alone = [{**row, "item_group": "it's"} for row in table(name)]
        assert alone
        assert [row for row in rows if row["item_group"] == "it's"] == alone


def test_each_row_of_a_sweep_is_what_that_option_gives(discover, shell):
    table = discover(random_log(8), "--sweep", "--group-percent", 3)
    sweep = table("sweep")
    assert len({(row["parameter"], row["value"]) for row in sweep}) == 14
    for varied in (("--discovery-percent", "30"), ("--success-percent", "20"), ("--validate-from", "2021-01-01")):
        shell("discover", *DATES, "--group-percent", 3, *varied)
        expected = [row for row in table("validation") if row["earliest"] in (5, 10, 20, 30)]
        found = [row for row in sweep if (row["parameter"], row["value"]) == varied]
        assert [{name: row[name] for name in expected[0]} for row in found] == expected
