import pytest

from tests.forecast.worlds import demand, forecast, load, select, table, week, weeks


def test_a_forecast_is_scored_at_the_lead_at_which_it_was_really_made(shell):
    value, made = demand(70)[0], {}
    for known in range(60, 64):
        load(shell, "outcomes", f"to{known}", {"period": weeks(known), "value": value[:known]}, "--name", "sales")
        forecast(shell, "series", horizon="0,2")
        [made[known + 2]] = table(shell, "next").filter(model="baseline", period=week(known + 2))["forecast"]
    load(shell, "outcomes", "all", {"period": weeks(70), "value": value}, "--name", "sales")
    record = select(shell, "FROM forecast_record WHERE model = 'baseline' ORDER BY run_id, period")
    assert record["lead"].to_list() == [0, 1, 2] * 4
    assert record.filter(lead=2)["error"].to_list() == pytest.approx([made[step] - value[step] for step in made])
