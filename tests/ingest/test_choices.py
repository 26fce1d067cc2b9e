"""One random survey, written in every layout."""

import random

import pytest

draw = random.Random(6)
# Per respondent and task: three concepts of two attributes, and the choice. 4 is none.
SURVEY = {
    (person, task): ([(draw.randint(1, 3), draw.randint(1, 4)) for _ in range(3)], draw.randint(1, 4))
    for person in range(1, 9)
    for task in range(1, 4)
}
CONCEPTS = [
    (*key, place, *levels, choice) for key, (shown, choice) in SURVEY.items() for place, levels in enumerate(shown, 1)
]
PEOPLE, TASKS = range(1, 9), range(1, 4)


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def with_none(blank, no):
    rows = [(*row[:5], 1 if row[2] == row[5] else no) for row in CONCEPTS]
    return rows + [(*key, 4, blank, blank, 1 if choice == 4 else no) for key, (_, choice) in SURVEY.items()]


def cho():
    lines = []
    for person in PEOPLE:
        lines += [f"{person} 2 2 3 1", "17 4"]
        for shown, choice in (SURVEY[person, task] for task in TASKS):
            lines += ["3 1", *(f"{a} {b}" for a, b in shown), f"{choice} 12"]
    return "\n".join(lines)


def qualtrics():
    names = [f"{name}.{task}.{place}_CBCONJOINT" for task in TASKS for place in (1, 2, 3) for name in "ab"]
    names = ["ResponseId", "C1", "C2", "C3", *names]
    rows = [
        [person, *(SURVEY[person, task][1] for task in TASKS)]
        + [level for task in TASKS for levels in SURVEY[person, task][0] for level in levels]
        for person in PEOPLE
    ]
    return table(",".join(names), [["Wording"] * 4 + names[4:], ['"{""ImportId"":""x""}"'] * len(names), *rows])


LAYOUTS = {
    "long": lambda: table("id,task,alt,a,b,chosen", with_none("", "")),
    "choicemodelr": lambda: table("V1,V2,V3,V4,V5,V6", [(*row[:5], row[5] * (row[2] == 1)) for row in CONCEPTS]),
    "single": lambda: table("sys_RespNum,Task,Concept,a,b,Response", with_none(0, 0)),
    "dual": lambda: table("id,Version,c1,c2,c3", [(n, n, *(SURVEY[n, task][1] for task in TASKS)) for n in PEOPLE]),
    "cho": cho,
    "qualtrics": qualtrics,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_answers(load, layout):
    design = load.file(table("Version,Task,Concept,a,b", [row[:5] for row in CONCEPTS]), "design.csv")
    load("choices", LAYOUTS[layout](), *(["--design", design] if layout == "dual" else []))
    rows = load.rows(
        """SELECT respondent_id::INTEGER, task, alternative, is_chosen, is_none, map_values(attributes)
        FROM choices ORDER BY ALL"""
    )
    label = "level {}" if layout in ("single", "dual", "cho") else "{}"
    assert rows == [
        (person, task, place, bool(chosen), place == 4, [label.format(level) if level else None for level in levels])
        for person, task, place, *levels, chosen in sorted(with_none(0, 0))
    ]


def test_a_questionnaire_as_people_fill_it_in(load):
    marked = {(1, 1, 2), (2, 2, 3)}
    rows = [
        f"{person},{task},{place},{levels},{int(place == 3)},{'x' * ((person, task, place) in marked)}"
        for person in (1, 2, 3)
        for task in (1, 2)
        for place, levels in enumerate(["small,$5,25", "big,$7.50,75", ",,"], 1)
    ]
    summary = load("choices", "\n".join(["respondent,task,alternative,size,cost,signal,none,chosen", *rows]))
    assert "4 unanswered tasks; 1 respondent answered none" in summary
    [first, second] = load.rows("SELECT task, signal, is_none, attributes FROM choices WHERE is_chosen ORDER BY 1")
    assert first[:3] == (1, 0.75, False) and list(first[3].items()) == [("size", "big"), ("cost", "7.5")]
    assert second[:3] == (2, None, True)


@pytest.mark.parametrize(
    ("marks", "problem"), [((0, 0), "has no choice"), ((1, 1), "has 2 choices"), ((0, 2), "has the answer 2")]
)
def test_an_impossible_task_is_named(load, marks, problem):
    rows = [("a", 1, 5, 0), ("a", 1, 6, 1), ("a", 7, 5, marks[0]), ("a", 7, 6, marks[1])]
    text = table("id,task,price,chosen", rows)
    assert f"line 4: task 7 of respondent a {problem}" in load.fails("choices", text)
    load("choices", text, "--skip-bad")
    assert load.column("SELECT task FROM choices") == [1, 1]


def test_attributes_that_say_nothing_are_named(load):
    rows = [(*row[:5], "red", "xyz"[row[3] - 1], int(row[2] == 1)) for row in CONCEPTS]
    summary = load("choices", table("id,task,alt,b,a,colour,twin,chosen", rows))
    assert "'colour': it never varies" in summary and "'twin': it duplicates 'b'" in summary
    assert load.column("SELECT DISTINCT map_keys(attributes) FROM choices") == [["b", "a"]]
    assert "--on-overlap" in load.fails("choices", table("id,task,alt,b,a,colour,twin,chosen", rows[:30]))


def test_a_slip_does_not_turn_an_amount_into_labels(load):
    text = "id,task,price,chosen\na,1,5,1\na,1,6,0\na,1,#DIV/0!,0\n"
    assert "price holds numbers, but also '#DIV/0!'" in load.fails("choices", text)
