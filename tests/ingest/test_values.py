"""Values are written by Python in many spellings, and must come back the same."""

import random
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest


def stored(load, column, values, *options, delimiter=","):
    other = "time" if column == "amount" else "amount"
    lines = [delimiter.join(["person", "item", column])]
    lines += [delimiter.join([f"p{n:04}", "x", f'"{value}"']) for n, value in enumerate(values)]
    constant = f"{other}={'2024-01-01' if other == 'time' else 1}"
    load("transactions", "\n".join(lines), "--set", constant, "--replace", *options)
    return load.column(f"SELECT {'occurred_at' if column == 'time' else column} FROM transactions ORDER BY person_id")


def moments(count):
    draw = random.Random(1)
    return [datetime(1990, 1, 1) + timedelta(minutes=draw.randrange(20_000_000)) for _ in range(count)]


@pytest.mark.parametrize(("mark", "delimiter"), [(".", ","), (",", ";")])
def test_amounts_in_any_dress(load, mark, delimiter):
    draw = random.Random(2)
    amounts = [Decimal(draw.randrange(-(10 ** draw.randint(1, 11)), 10**7)) / 100 for _ in range(300)]

    def written(amount):
        group = draw.choice(["", " ", "\u00a0", "'", "," if mark == "." else "."])
        digits = f"{abs(amount):,.2f}".translate({ord(","): group, ord("."): mark})
        digits = draw.choice(["{}", "€{}", "{} €", "EUR {}", " {} "]).format(digits)
        return draw.choice(["-{}", "({})", "−{}"]).format(digits) if amount < 0 else digits

    assert stored(load, "amount", map(written, amounts), delimiter=delimiter) == amounts


@pytest.mark.parametrize("order", ["%d/%m/%Y", "%m/%d/%y"])
def test_times_in_any_spelling(load, order):
    days = [order, "%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%A, %d %B %Y", "%d%b%Y"]
    clocks = [" %H:%M", " %H:%M:%S", " %I:%M %p", ", %I:%M:%S%p", " %H:%M:%S.000"]
    draw, times = random.Random(3), moments(400)
    assert stored(load, "time", [f"{time:{draw.choice(days) + draw.choice(clocks)}}" for time in times]) == times


def test_zones_become_utc(load):
    draw, times = random.Random(4), moments(200)

    def written(time):
        local = time.replace(tzinfo=timezone(timedelta(0))).astimezone(
            timezone(timedelta(minutes=draw.randrange(-48, 48) * 15))
        )
        paris = local.astimezone(ZoneInfo("Europe/Paris"))
        spellings = [local.isoformat(), f"{local:%a, %d %b %Y %H:%M:%S %z}", f"{time:%FT%TZ}", f"{paris:%F %T}"]
        return draw.choice([*spellings, f"{paris:%F %T} Europe/Paris", f"{paris:%F %T %Z}"])

    assert stored(load, "time", map(written, times), "--timezone", "Europe/Paris") == times


def test_numbers_as_times(load):
    times = moments(30)
    seconds = [int((time - datetime(1970, 1, 1)).total_seconds()) for time in times]
    assert stored(load, "time", seconds) == times
    assert stored(load, "time", [each * 1000 for each in seconds]) == times
    assert stored(load, "time", [20240131, 20240201]) == [datetime(2024, 1, 31), datetime(2024, 2, 1)]
    assert "--time-origin" in load.fails("calls", "source,target,time\na,b,134\nb,a,2000\n")
    assert stored(load, "time", [90], "--time-origin", "2024-01-01") == [datetime(2024, 1, 1, 0, 1, 30)]


def test_values_that_are_no_time_or_number_are_refused(load):
    times = ["2024-02-30", "2024-01-02 25:00", "infinity", "2024-01-02 13:00 PM", "2024-01-02 10:00 IST", "17", "May 5"]
    amounts = ["1_000", "1,2,3", "inf", "12 34", "1e30", "--5", "5 apples"]
    rows = [f"a,x,{time},1" for time in times] + [f'a,x,2024-01-02,"{amount}"' for amount in amounts]
    load("transactions", "\n".join(["person,item,time,amount", *rows, "a,x,2024-01-02,1.5"]), "--skip-bad")
    assert load.column("SELECT value FROM rejected_rows ORDER BY line") == times + amounts


def test_currencies_are_not_added_up(load):
    assert "mixes the currencies $ and €" in load.fails(
        "transactions", "user,item,date,amount\na,x,2024-01-02,$1\na,x,2024-01-03,€2"
    )


def test_traits_get_the_type_of_all_their_values(load):
    summary = load(
        "people",
        "id;zip;income;joined;vip;country;age;unclear\n"
        "a;01234;1.200,50 €;25.01.2020;TRUE;NA;30;01/02/2020\n"
        "b;99999;NA;03.04.2021;false;DE;40;01/03/2020\n"
        "c;10000;3 €;;;FR;unknown;\n",
    )
    assert load.rows("FROM people ORDER BY 1 LIMIT 2") == [
        ("a", "01234", 1200.5, date(2020, 1, 25), True, "NA", "30", "01/02/2020"),
        ("b", "99999", None, date(2021, 4, 3), False, "DE", "40", "01/03/2020"),
    ]
    assert "age is text, not numbers, because of values such as 'unknown'" in summary
    assert "Kept as text: the column unclear" in summary
