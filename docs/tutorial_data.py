"""Synthetic files for docs/tutorial.md: 40 invented villages, in which a stove spreads from friend to friend.

`python tutorial_data.py` writes people.csv, friendships.csv and sales.csv to the working folder.
`python tutorial_data.py VISITS.csv` gives a stove to the people in that file, and writes the sales that follow.
"""

import csv
import math
import sys
from calendar import monthrange
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from random import Random

VILLAGES, VILLAGE_SIZE = 40, 60
MONTHS = [date(year, month, 1) for year in (2024, 2025) for month in range(1, 13)]
PAST, TRIAL = MONTHS[:12], MONTHS[12:18]
# The log odds of buying in a month with no friend who has, and what they gain once all friends have.
LEVEL, CONTAGION = -5.0, 4.0

PEOPLE = [f"p{number:04}" for number in range(1, VILLAGES * VILLAGE_SIZE + 1)]


def friendships(random: Random) -> dict[str, set[str]]:
    """Each person's friends. Everyone picks two in their own village, where a few people are popular."""
    friends: dict[str, set[str]] = {person: set() for person in PEOPLE}
    for index, person in enumerate(PEOPLE):
        for _ in range(2):
            friend = PEOPLE[index - index % VILLAGE_SIZE + int(VILLAGE_SIZE * random.random() ** 2)]
            if friend != person:
                friends[person].add(friend)
                friends[friend].add(person)
    return friends


def buyers(friends: dict[str, set[str]], owners: Iterable[str], months: list[date], random: Random) -> dict[str, date]:
    """The day on which each new buyer bought. Everyone draws in each month, so that two plans meet the same luck."""
    owners, days = set(owners), {}
    for month in months:
        for person in PEOPLE:
            share = len(friends[person] & owners) / max(len(friends[person]), 1)
            luck, day = random.random(), 1 + int(monthrange(month.year, month.month)[1] * random.random())
            if person not in owners and luck < 1 / (1 + math.exp(-LEVEL - CONTAGION * share)):
                days[person] = month.replace(day=day)
        owners.update(days)
    return days


def write(name: str, header: str, rows: Sequence[Sequence[object]]) -> None:
    """Write a new CSV file, and never over one of the reader's own."""
    if Path(name).exists():
        sys.exit(f"{name} exists. Work in an empty folder, or delete it.")
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    print(f"Wrote {name}: {len(rows):,} rows.")


def main(arguments: list[str]) -> None:
    """Write the past, or with a file of visits the trial."""
    # Only `random()` is called, since Python keeps its sequence the same in every version.
    random = Random(0)
    friends = friendships(random)
    past = buyers(friends, [], PAST, Random(2))
    if not arguments:
        people = [(p, f"v{i // VILLAGE_SIZE + 1:02}", 18 + int(60 * random.random())) for i, p in enumerate(PEOPLE)]
        write("people.csv", "person,village,age", people)
        write("friendships.csv", "source,target", [(p, f) for p in PEOPLE for f in sorted(friends[p]) if p < f])
        write("sales.csv", "person,item,date", [(person, "stove", day) for person, day in past.items()])
        return
    with Path(arguments[0]).open(newline="", encoding="utf-8") as file:
        given = {row["person_id"]: TRIAL[0] for row in csv.DictReader(file)}
    later = given | buyers(friends, past | given, TRIAL, Random(1))
    write("new_sales.csv", "person,item,date", [(person, "stove", day) for person, day in later.items()])
    added = len(later) - len(buyers(friends, past, TRIAL, Random(1)))
    print(f"The truth, which a real trial never tells you: the visits added {added} owners.")


if __name__ == "__main__":
    main(sys.argv[1:])
