"""From `survey`, through paper or a phone, to a list of seeds."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
from pyxform.xls2xform import convert

SURVEY = ("survey", "platform=web,mobile", "privacy=basic,<b>sealed_in</b>", "price=0,2,4", "--output", "design.csv")
FORM = "{http://www.w3.org/2002/xforms}"


def utility(label):
    """What a respondent makes of the text on the screen."""
    shown = dict(line.split(": ") for line in label.splitlines())
    friends = float(shown["Friends who already have it"].removesuffix("%")) / 100
    return (
        1.5 * (shown["platform"] == "mobile") + ("sealed" in shown["privacy"]) - int(shown["price"]) / 2 + 5 * friends
    )


def filled_in(form, people):
    """An export with labels for headers and values, as KoboToolbox's is by default. Only calculations keep theirs."""
    random, rows = np.random.default_rng(0), []
    options = [{field.tag.removeprefix(FORM): field.text for field in item} for item in form.iter(f"{FORM}item")]
    formulas = {bind.get("nodeset").rpartition("/")[2]: bind.get("calculate") for bind in form.iter(f"{FORM}bind")}
    versions = int(re.search(r"random\(\) \* (\d+)", formulas["design_version"])[1])
    for person in range(people):
        version, resistance = random.integers(versions) + 1, random.normal(3.5, 1.5)
        row = {"Who is answering?": f"p{person}", "respondent": f"p{person}", "design_version": version}
        for question in form.iter(f"{FORM}select1"):
            if asked := re.search(r"in_task = (\d+)", question.find(f"{FORM}itemset").get("nodeset")):
                task = asked[1]
                shown = [
                    each for each in options if (each.get("in_version"), each.get("in_task")) == (str(version), task)
                ]
                best = max(shown, key=lambda each: utility(each["label"]) + random.gumbel())
                start = int(re.search(r", (\d+)\)", formulas[f"task_{task}"])[1])
                would_buy = utility(best["label"]) - resistance > random.logistic()
                row |= {f"Question {task}": best["label"], f"task_{task}": best["name"][start:]}
                row[f"buy_{task}"] = "yes" if would_buy else "no"
        rows.append(row | {"_id": 900 + person, "__version__": "vXk2", "_index": person + 1})
    return pl.DataFrame(rows)


def test_from_an_xlsform_to_a_seed_list(fit):
    shell = fit.shell
    shell(*SURVEY, "--versions", 6, "--dual-response", "--prohibit", "platform=mobile&price=0", "--xlsform", "app.xlsx")
    converted = convert(shell.folder / "app.xlsx")
    assert converted.warnings == []
    filled_in(ElementTree.fromstring(converted.xform), 80).write_csv(shell.folder / "study.csv", separator=";")
    assert "80 respondents, 1,040 tasks" in shell("import", "choices", "study.csv", "--design", "design.csv").err
    assert "Of 80 repeated tasks" in fit()
    means = {row["parameter"]: row for row in fit.table("population").rows(named=True)}
    for parameter, planted in {"platform=mobile": 0.75, "price": -0.5, "signal": 5, "none": 3.5 - 1.25}.items():
        assert abs(means[parameter]["mean"] - planted) < means[parameter]["upper"] - means[parameter]["lower"]

    ties = "".join(f"p{each},p{(each + step) % 80}\n" for each in range(80) for step in (1, 2, 7))
    shell.load("edges", "friends", "source,target\n" + ties)
    shell(
        "seed",
        "--assign",
        "id",
        "--product",
        fit.table("products")["product"][0],
        "--count",
        4,
        "--policy",
        "susceptibility",
    )
    seeds = {row["person_id"] for row in shell.query("FROM latest.seed_plan WHERE role = 'seed'")}
    assert len(seeds) == 4 and seeds <= {f"p{each}" for each in range(80)}


def test_paper_shows_what_the_answers_are_read_against(shell):
    shell(*SURVEY, "--versions", 3, "--tasks", 4, "--alternatives", 2, "--page", "paper.html")
    page = (shell.folder / "paper.html").read_text()
    assert "<b>" not in page
    versions = ElementTree.fromstring(page[page.index("<body>") : page.index("</html>")]).findall("section")
    assert [each.find("header/h1").text for each in versions] == ["Version 1", "Version 2", "Version 3"]
    *levels, signals, boxes = ([cell.text for cell in row] for row in versions[1].findall("article/table")[3])
    assert boxes == ["Your choice", "☐ 1", "☐ 2", "☐ 3"] and levels[0][3] == "None of these"

    typed = "Respondent,Version,Task 1,Task 2,Task 3,Task 4,Task 5\nann,2,1,3,,2,1\nbob,3,3,1,1,2,2\n"
    shell.load("choices", "paper", typed, "--design", "design.csv")
    [stored] = shell.query(
        "SELECT signal, attributes::JSON::VARCHAR AS levels FROM choices "
        "WHERE respondent_id = 'ann' AND task = 4 AND is_chosen"
    )
    assert json.loads(stored["levels"]) == {row[0]: row[2] for row in levels}
    assert f"{stored['signal']:.0%}" == signals[2]
    assert len(shell.query("FROM choices WHERE is_chosen AND is_none")) == 2
