"""One random survey, written in every layout."""

import random
from pathlib import Path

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


SURVEYS = Path(__file__).parent / "surveys"
SHOWN = "SELECT attributes FROM choices WHERE respondent_id = '{}' AND task = 1 ORDER BY alternative"
PICKED = "SELECT alternative FROM choices WHERE is_chosen ORDER BY respondent_id, task"


def case(name):
    return (SURVEYS / f"{name}.csv").read_text()


def test_qualtrics_names_the_attributes_for_each_respondent(load):
    text = case("qualtrics_display_name")
    twice = text.replace("2,Noise,Comfort", "2,Noise,Noise")
    assert "line 3: 'Noise, Noise' does not name one attribute for each line" in load.fails("choices", twice)
    assert "feature0 has none" in load.fails("choices", text.replace("feature0.DISPLAY_NAME", "other"))
    load("choices", text)
    assert load.column(SHOWN.format("R_a"))[0] == {"Comfort": "High", "Noise": "Low"}
    assert load.column(SHOWN.format("R_b"))[0] == {"Comfort": "Low", "Noise": "High"}
    assert load.column(PICKED) == [1, 2, 2, 1, 1, 1, 1, 2]


def test_qualtrics_by_the_design_tool(load):
    text = case("qualtrics_f_columns")
    load("choices", text)
    assert load.column(SHOWN.format("R_b")) == [{"Colour": "Blue", "Size": "Small"}, {"Colour": "Red", "Size": "Big"}]
    assert load.column(PICKED) == [1, 2, 2]
    more = text.replace("\n", ",1\n").replace("Q1,1", "Q1,Q2")
    assert "--answers Q1,Q2" in load.fails("choices", more, "--replace")
    assert "no column 'Q3'" in load.fails("choices", more, "--answers", "Q3", code=2)
    load("choices", more, "--answers", "Q2", "--replace")
    assert load.column(PICKED) == [1, 1, 1]


def test_lighthouse_with_a_fixed_task(load):
    assert "--design" in load.fails("choices", case("sawtooth_answers"))
    load("choices", case("sawtooth_answers"), "--design", SURVEYS / "sawtooth_design.csv")
    assert load.rows("SELECT respondent_id, is_holdout, alternative FROM choices WHERE is_chosen ORDER BY 1, task") == [
        *[("1", False, 1), ("1", False, 2), ("1", True, 1)],
        *[("2", False, 2), ("2", False, 3), ("2", True, 2)],
    ]
    assert load.column(SHOWN.format(2))[0] == {"Brand": "level 2", "Price": "level 2"}


@pytest.mark.parametrize(
    ("answers", "problem"),
    [
        ("id,Version,a,b,c\n1,1,1,1,1", "--answers, the fixed tasks last"),
        ("id,Version,A_Random1,B_Random1\n1,1,1,1", "the exercises A and B"),
        ("id,Version,A_Random3\n1,1,1", "a task that the design lacks"),
        ("id,Version,A_Random1\n1,1,1\n2,0,1", "line 3: '0' is not a version"),
    ],
)
def test_answers_that_do_not_fit_their_design(load, answers, problem):
    assert problem in load.fails("choices", answers, "--design", SURVEYS / "sawtooth_design.csv")


@pytest.mark.parametrize("name", ["ID", "line"])
def test_a_designs_own_numbering_is_no_attribute(load, name):
    rows = [(number, *row[:5]) for number, row in enumerate(CONCEPTS, 1)]
    design = load.file(table(f"{name},Version,Task,Concept,a,b", rows), "design.csv")
    assert f"{name!r}: it numbers the design's rows" in load("choices", LAYOUTS["dual"](), "--design", design)
    assert load.column("SELECT DISTINCT map_keys(attributes) FROM choices") == [["a", "b"]]


def test_a_row_per_task(load):
    text = case("choices_wide")
    assert "the layout is wide" in (message := load.fails("choices", text)) and "--alternatives car,bus" in message
    load("choices", text.replace(",1\n", ",Car\n").replace(",2\n", ",Bus\n"), "--name", "named")
    named = load.rows("SELECT * EXCLUDE (study) FROM choices ORDER BY ALL")
    load.shell("imports", "undo", 1)
    assert "1 is car and 2 is bus" in load("choices", text, "--alternatives", "car,bus")
    assert load.rows("SELECT * EXCLUDE (study) FROM choices ORDER BY ALL") == named
    assert load.column(SHOWN.format(1)) == [
        {"alternative": "car", "time": "20", "cost": "4"},
        {"alternative": "bus", "time": "35", "cost": "2"},
    ]
    assert load.column(PICKED) == [1, 2, 1, 2]


def test_what_was_not_available_was_not_shown(load):
    header = "id,CAR_AV,BUS_AV,RAIL_AV,CAR_TT,RAIL_TT,BUS_TT,BUS_WAIT,income,choice"
    text = f"{header}\n1,1,0,1,20,30,0,0,5,2\n1,1,1,1,25,15,40,5,5,3\n"
    assert "--alternatives CAR,BUS,RAIL" in load.fails("choices", text)
    assert "line 2: '2' is an alternative that was not available" in load.fails(
        "choices", text, "--alternatives", "car,bus,rail"
    )
    load("choices", text, "--alternatives", "car,rail,bus")
    assert load.column("SELECT map_values(attributes) FROM choices WHERE is_chosen ORDER BY task") == [
        ["rail", "30", "0"],
        ["bus", "40", "5"],
    ]
    assert load.column("SELECT count(*) FROM choices GROUP BY task ORDER BY task") == [2, 3]


@pytest.mark.parametrize(
    "text",
    ["id,time_car,time_bus,cost_car,cost_bus,choice\n1,1,2,3,4,2", "id,av_a,av_b,t_a,t_b,t_c,choice\n1,1,1,3,4,5,3"],
)
def test_unclear_alternatives_are_asked_for(load, text):
    message = load.fails("choices", text)
    assert "wide" in message and "--alternatives" in message


@pytest.mark.parametrize(
    ("column", "cells", "problem"),
    [
        ("would_buy", ["x", "", "", ""], "a blank could mean no"),
        ("would_buy", ["no", "yes", "", "no"], "task 1 of respondent a says both yes and no"),
        ("respondent_weight", [1, 1, 2, 2], "respondent a needs one weight"),
        ("respondent_weight", [-1] * 4, "respondent a needs one weight"),
    ],
)
def test_unclear_second_answers_and_weights(load, column, cells, problem):
    rows = [("a", 1, 5, 1), ("a", 1, 6, 0), ("a", 2, 5, 0), ("a", 2, 6, 1)]
    text = table(f"id,task,price,chosen,{column}", [(*row, each) for row, each in zip(rows, cells, strict=True)])
    assert problem in load.fails("choices", text)
