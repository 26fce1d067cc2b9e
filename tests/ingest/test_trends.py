from datetime import date, timedelta

import numpy as np
import pytest


def export(first, region="France", **terms):
    header = ",".join(["Week", *(f"{term}: ({region})" for term in terms)])
    rows = enumerate(zip(*terms.values(), strict=True), first)
    lines = [",".join(map(str, [date(2024, 1, 7) + timedelta(weeks=week), *values])) for week, values in rows]
    return "\n".join(["Category: All categories", "", header, *lines])


def volumes(load, where="true"):
    return load.column(f"SELECT volume FROM query_logs WHERE {where} ORDER BY occurred_at")


def pytrends(*values, partial):
    lines = [
        f"{date(2024, 1, 7) + timedelta(weeks=week)},{value},{week == partial}" for week, value in enumerate(values)
    ]
    return "\n".join(["date,flu,isPartial", *lines])


def test_a_period_marked_as_partial_is_left_out_until_it_is_whole(load):
    assert "unfinished" in load("searches", pytrends(100, 90, 80, 70, 20, partial=4))
    assert volumes(load) == [100, 90, 80, 70]
    assert "Rescaled" not in load("searches", pytrends(100, 90, 80, 70, 65, 60, partial=None))
    assert volumes(load) == [100, 90, 80, 70, 65, 60]


def test_an_unmarked_last_period_sets_no_scale_and_is_replaced(load):
    load("searches", export(0, flu=[100, 90, 80, 70, 20]))
    load("searches", export(1, flu=[45, 40, 35, 50, 100]))
    assert volumes(load) == [100, 90, 80, 70, 100, 200]


def test_a_period_that_was_not_over_on_the_day_of_the_export_is_left_out(load):
    load("searches", export(0, flu=[100, 90, 20]), "--as-of", "2024-01-21")
    assert volumes(load) == [100, 90]
    assert "none of its periods is over" in load.fails("searches", export(0, cold=[100, 5]), "--as-of", "2024-01-08")


def test_small_and_new_terms_take_the_scale_of_their_export(load):
    load("searches", export(0, flu=[100, 80, 60, 40], rare=["<1", 1, "<1", 1]))
    load("searches", export(1, flu=[40, 30, 20, 100], rare=["<1", 0, "<1", 2], new=[1, 2, 3, 4]))
    factor = (80 + 60 + 1 + 0.5) / (40 + 30 + 0.5)
    found = [volumes(load, f"query = '{term}'")[-1] for term in ("flu", "rare", "new")]
    assert found == pytest.approx([100 * factor, 2 * factor, 4 * factor])


def test_terms_first_stored_from_separate_exports_keep_their_own_scales(load):
    load("searches", export(0, flu=[100, 80, 60, 40]))
    load("searches", export(0, cold=[100, 100, 100, 100]))
    load("searches", export(0, flu=[100, 80, 60, 40, 50], cold=[20, 20, 20, 20, 10]))
    assert [volumes(load, f"query = '{term}'")[-1] for term in ("flu", "cold")] == [50, 50]


@pytest.mark.parametrize("seed", range(2))
def test_rolling_exports_of_two_regions_recover_each_true_curve(load, seed):
    curves = dict(zip("AB", np.exp(np.random.default_rng(seed).normal(0, 0.15, (2, 15)).cumsum(axis=1)), strict=True))
    for first in range(3):
        for region, curve in curves.items():
            seen = curve[first : first + 13] * np.r_[np.ones(12), 0.3]
            scaled = (100 * seen / seen.max()).round()
            load("searches", export(first, region, flu=scaled, cold=scaled / 2), "--set", f"item_id={region}")
    for region, curve in curves.items():
        found = volumes(load, f"item_id = '{region}' AND query = 'flu'")
        assert found[:-1] == pytest.approx(100 * curve[:-1] / curve[:12].max(), rel=0.03)
