"""One simulated study, written as each survey tool would, gives the same partworths."""

import random

import numpy as np
import polars as pl
import pytest

from benchmarks.conjoint_world import simulate

NAMES = ["brand", "colour", "plan"]
PEOPLE, TASKS, PLACES = range(1, 21), range(1, 7), (1, 2, 3)


class Study:
    """For each person and task: the products' level numbers, the choice (4 is none) and any second answer."""

    def __init__(self, is_dual):
        rows = simulate(len(PEOPLE), seed=4, tasks=len(TASKS), is_dual=is_dual).rows
        rows = rows.with_columns(pl.col(NAMES).rank("dense"), would_buy=pl.col("would_buy") if is_dual else None)
        self.is_dual, self.shown, self.choice, self.buys = is_dual, {}, {}, {}
        for key, own in rows.group_by("respondent", "task"):
            # A partial profile: every third task leaves out the colour.
            own = own.with_columns(pl.col("colour") * (key[1] % 3 > 0))
            self.shown[key] = own.filter(none=0)[NAMES].rows()
            self.choice[key], self.buys[key] = own.filter(chosen=1)["alternative", "would_buy"].row(0)

    def concepts(self):
        for person in PEOPLE:
            for task in TASKS:
                yield from ((person, task, *each) for each in enumerate(self.shown[person, task], 1))


def csv(rows):
    return pl.DataFrame(rows, infer_schema_length=None).write_csv()


def worded(levels):
    return {name: f"level {level}" if level else None for name, level in zip(NAMES, levels, strict=True)}


def long(study):
    rows = [
        {"id": person, "task": task, "alt": place, **worded(levels), "chosen": int(study.choice[person, task] == place)}
        | ({"would_buy": study.buys[person, task]} if study.is_dual else {})
        for person, task, place, levels in study.concepts()
    ]
    nones = [{"id": key[0], "task": key[1], "alt": 4, "chosen": int(each == 4)} for key, each in study.choice.items()]
    return csv(rows + nones * (not study.is_dual))


def choicemodelr(study):
    rows = [
        (person, task, place, *worded(levels).values(), study.choice[person, task] * (place == 1))
        for person, task, place, levels in study.concepts()
    ]
    return csv([{f"V{at}": value for at, value in enumerate(row, 1)} for row in rows])


def wide(study):
    return csv(
        [
            {"id": person, "choice": study.choice[person, task]}
            | {
                f"{name}_{at}": level
                for at in PLACES
                for name, level in worded(study.shown[person, task][at - 1]).items()
            }
            | ({"would_buy": study.buys[person, task]} if study.is_dual else {})
            for person in PEOPLE
            for task in TASKS
        ]
    )


def single(study):
    rows = [*study.concepts(), *((*key, 4, (0, 0, 0)) for key in study.choice)]
    return csv(
        [
            {"sys_RespNum": person, "Task": task, "Concept": place, **dict(zip(NAMES, levels, strict=True))}
            | {"Response": int(study.choice[person, task] == place)}
            for person, task, place, levels in rows
        ]
    )


def design(study):
    header = [
        "Version (0 = Fixed Task)",
        "Task",
        "Concept",
        *(f"Att {at} - {name}" for at, name in enumerate(NAMES, 1)),
    ]
    return csv([dict(zip(header, (*keys, *levels), strict=True)) for *keys, levels in study.concepts()])


def answered(study, person, name):
    row = {}
    for task in TASKS:
        row[name.format(task)] = study.choice[person, task]
        row |= {name.format(task) + "_none": 2 - study.buys[person, task]} if study.is_dual else {}
    return row


def two_files(study):
    return csv([{"id": person, "Version": person, **answered(study, person, "choice{}")} for person in PEOPLE])


def lighthouse(study):
    return csv(
        [
            {"Valid": 1, "sys_RespNum": person, **answered(study, person, "CBC_Random{}"), "sys_CBCVersion_CBC": person}
            for person in PEOPLE
        ]
    )


def cho(study):
    lines = []
    for person in PEOPLE:
        lines += [f"{person} 1 3 {len(TASKS)} {1 + study.is_dual}", "17"]
        for key in ((person, task) for task in TASKS):
            second = f" {2 - study.buys[key]} 4" if study.is_dual else ""
            lines += [
                "3 1",
                *(" ".join(map(str, each)) for each in study.shown[key]),
                f"{study.choice[key]} 12{second}",
            ]
    return "\n".join(lines)


def qualtrics(study, label="f{line}.DISPLAY_NAME", level="f{line}.{task}.{place}_CBCONJOINT", answer="C{}"):
    rows = []
    for person in PEOPLE:
        row = {"ResponseId": person, **answered(study, person, answer)}
        for task in TASKS:
            for line, name in enumerate(random.Random(person + 100 * task * ("task" in label)).sample(NAMES, 3), 1):
                row[label.format(task=task, line=line)] = name
                for place, levels in enumerate(study.shown[person, task], 1):
                    row[level.format(task=task, line=line, place=place)] = worded(levels)[name]
        rows.append(row)
    header, body = csv(rows).split("\n", 1)
    return "\n".join([header, header.replace("Id", " ID"), ",".join(['"{""ImportId"":""x""}"'] * len(rows[0])), body])


def design_tool(study):
    return qualtrics(study, "F-{task}-{line}", "F-{task}-{place}-{line}", "Q{}")


@pytest.mark.parametrize(
    ("is_dual", "layouts"),
    [
        (False, [long, choicemodelr, wide, single, two_files, lighthouse, cho, qualtrics, design_tool]),
        (True, [long, wide, two_files, lighthouse, cho]),
    ],
    ids=["none option", "dual response"],
)
def test_every_layout_gives_the_same_partworths(fit, is_dual, layouts):
    study, found = Study(is_dual), {}
    (fit.shell.folder / "design.csv").write_text(design(study))
    for layout in layouts:
        options = ["--design", "design.csv"] * (layout in (two_files, lighthouse))
        fit.shell.load("choices", layout.__name__, layout(study), *options)
        said = fit.shell("conjoint", "--study", layout.__name__, "--draws", 200).err
        assert "Taken as average where not shown" in said
        found[layout.__name__] = fit.partworths().drop("respondent_id").to_numpy()
    assert found["long"].shape == (20, 4 + 2 + 3 + 1)
    assert [name for name, each in found.items() if not np.array_equal(each, found["long"])] == []
