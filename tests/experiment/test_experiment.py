import numpy as np
import polars as pl
import pytest

from workbench.sample import trial

DESIGN = ("experiment", "design", "--name", "spring", "--start", "2025-01-01")
MEASURE = ("experiment", "measure", "--name", "spring", "--item", "meal_kit")
LEAFLET = ("experiment", "measure", "--item", "veg_box")


def headline(shell):
    return shell.query("FROM findings WHERE is_headline ORDER BY run_id DESC LIMIT 1")[0]


def sell(shell, name, start, weeks, rates):
    """Sales in each arm of spring, spread over some weeks."""
    rate = f"CASE arm {' '.join(f'WHEN {arm!r} THEN {each}' for arm, each in rates.items())} END"
    sales = f"""SELECT person_id, 'meal_kit' AS item_id, DATE '{start}' + (hash(person_id) % {7 * weeks})::INT AS date
        FROM assignments WHERE experiment = 'spring' AND hash(person_id, '{name}') % 1000 < 1000 * {rate}"""
    shell("import", "transactions", "--query", sales)


def test_from_a_design_through_interim_looks_to_a_profit(sample):
    arms = ("--arms", "control=0.2,mail=0.8", "--blocks", "age,gender", "--until", "2025-02-26", "--item", "meal_kit")
    before = sample.path.read_bytes()
    assert "would assign 40" in sample(*DESIGN, *arms, "--dry-run").err
    assert sample.path.read_bytes() == before
    sample(*DESIGN, *arms)
    blocks = sample.query(
        """SELECT count(*) AS people, count(*) FILTER (arm = 'control') AS controls
        FROM assignments WHERE experiment = 'spring' GROUP BY block"""
    )
    assert len(blocks) == 8 and all(abs(row["controls"] - 0.2 * row["people"]) < 1 for row in blocks)
    assert "never drawn again" in sample.fails(*DESIGN) + sample.fails("runs", "rerun", 1)
    assert "end on 2024-12-31, before 'spring' began" in sample.fails(*MEASURE)

    sell(sample, "january", "2025-01-01", 4, {"control": 0.05, "mail": 0.2})
    assert "too early to judge" in sample(*MEASURE).err and headline(sample)["conclusion"] is None
    sell(sample, "february", "2025-01-29", 5, {"control": 0.05, "mail": 0.2})
    assert "Repeated 1 run" in sample("runs", "rerun", "--stale").err
    assert "worked, and paid" in sample(*MEASURE, "--revenue", 40, "--cost", 1).err
    added = headline(sample)
    assert (added["conclusion"], added["evidence"], added["interval_kind"]) == (
        "helps",
        "measured",
        "95% confidence interval",
    )

    [expected] = sample.query(
        """WITH outcomes AS (
            SELECT block, arm, (person_id IN (SELECT person_id FROM transactions WHERE item_id = 'meal_kit'
                AND occurred_at >= '2025-01-01' AND occurred_at < '2025-02-26'))::INT AS bought
            FROM assignments WHERE experiment = 'spring'),
        blocks AS (
            SELECT count(*) AS people, count(*) FILTER (arm = 'mail') AS mailed,
                avg(bought) FILTER (arm = 'mail') - avg(bought) FILTER (arm = 'control') AS effect
            FROM outcomes GROUP BY block)
        SELECT sum(people * effect) / sum(people) * sum(mailed) AS added, sum(mailed) AS mailed FROM blocks"""
    )
    assert added["estimate"] == pytest.approx(expected["added"])
    [mail] = sample.query("FROM latest.experiment_arms WHERE arm = 'mail'")
    assert mail["profit"] == pytest.approx(40 * expected["added"] - expected["mailed"])


def test_a_trial_with_no_fixed_end_gets_one_look_at_95_percent(sample):
    kinds = []
    for until in ([], ["--until", "2024-12-01"]), (["--until", "2024-12-01"],):
        for each in until:
            sample(*LEAFLET, *each)
            kinds.append(headline(sample)["interval_kind"][:4])
        sample("runs", "delete", *(row["run_id"] for row in sample.query("FROM runs")))
    assert kinds == ["99.7", "99.7", "95% "]


def test_the_samples_planted_effects_are_found_whatever_the_threads(sample):
    options = (*LEAFLET, "--until", "2025-01-01", "--network", "town", "--traits", "age,district")
    shown = sample(*options)
    assert "It also added about" in shown.err
    direct, spillover = sample.query("FROM latest.experiment_effects")
    assert (
        direct["lower"] < trial.DIRECT < direct["upper"] and spillover["lower"] < trial.SPILLOVER < spillover["upper"]
    )
    sample(*options, "--threads", 1)
    assert {row.split(",")[-1] for row in sample("runs", "diff", 1, 2).out.split()[1:]} == {"0"}


def test_clusters_lists_and_treated_shares(sample):
    sample("query", "--write", "CREATE TABLE streets AS SELECT person_id, person_id[2:3] AS street FROM people")
    sample("import", "people", "--query", "streets")
    sample(*DESIGN, "--cluster", "street", "--blocks", "age")
    mixed = "SELECT cluster FROM assignments WHERE experiment = '{}' GROUP BY ALL HAVING count(DISTINCT arm) > 1"
    assert sample.query(mixed.format("spring")) == []

    sample("target", "--item", "meal_kit", "--network", "town", "--label", "list")
    sample("experiment", "design", "--name", "top", "--start", "0m", "--run", "list", "--top", 400, "--blocks", "score")
    assert sample.query(
        """SELECT min(rank) AS first, max(rank) AS last FROM assignments JOIN latest.target_people USING (person_id)
        WHERE experiment = 'top' GROUP BY block ORDER BY 1"""
    ) == [{"first": first, "last": first + 99} for first in (1, 101, 201, 301)]

    options = ("--name", "mix", "--start", "2024-10-01", "--cluster", "street", "--treated-shares", "0.2,0.8")
    sample("experiment", "design", *options)
    assert len(sample.query(mixed.format("mix"))) >= 20
    sample("experiment", "measure", "--name", "mix", "--item", "veg_box", "--network", "town")
    assert [row["lower"] < 0 < row["upper"] for row in sample.query("FROM latest.experiment_effects")] == [True, True]


def test_the_outcome_is_the_one_that_the_design_named(sample):
    period = ("--start", "2024-10-01", "--until", "2025-01-01")
    sample("experiment", "design", "--name", "veg", "--item", "veg_box", *period)
    rate = """WITH buyers AS (SELECT person_id FROM transactions WHERE occurred_at >= '2024-10-01' AND {})
        SELECT avg((person_id IN (FROM buyers))::INT) AS mean FROM assignments
        WHERE experiment = 'veg' AND arm = 'control'"""
    for options, items, is_wider in (((), "item_id = 'veg_box'", False), (("--any-item",), "true", True)):
        said = sample("experiment", "measure", "--name", "veg", *options).err
        found = sample.query("SELECT mean FROM latest.experiment_arms WHERE arm = 'control'")
        assert found == [pytest.approx(sample.query(rate.format(items))[0])]
        assert ("99.7% interval" in said) == is_wider

    sample("experiment", "design", "--name", "new", "--rate", 0.1, *period)
    assert "did not say of what" in sample.fails("experiment", "measure", "--name", "new", code=2)


def test_whole_networks_go_to_two_seeding_policies(shell):
    ties = "".join(f"v{village},v{village}p{n},v{village}p{n // 2}\n" for village in range(6) for n in range(1, 20))
    shell.load("edges", "villages", "network,source,target\n" + ties)
    shell("seed", "--model", "cascade", "--count", 2, "--policy", "degree,random", "--draws", 5)
    arms = ("--arms", "hubs=0.5,chance=0.5", "--cluster", "network", "--seeds", "hubs=1:degree,chance=1:random")
    shell(*DESIGN, *arms)
    seeds = shell.query(
        """SELECT seeds.arm, count(*) AS seeds FROM latest.experiment_seeds AS seeds
        JOIN assignments USING (person_id, arm)
        JOIN latest.seed_people USING (person_id) WHERE policy = if(seeds.arm = 'hubs', 'degree', 'random')
        GROUP BY ALL ORDER BY 1"""
    )
    assert seeds == [{"arm": "chance", "seeds": 6}, {"arm": "hubs", "seeds": 6}]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--arms control=0.2,mail=0.7", 2, "sum to 0.9"),
        ("--arms control=0,mail=1", 2, "shares above 0"),
        ("--arms control,mail", 2, "ARM=VALUE"),
        ("--cluster network", 1, "at least 4 clusters"),
        ("--cluster gender", 1, "at least 4 clusters"),
        ("--top 5", 2, "--run"),
        ("--until 2024-01-01", 2, "must come before"),
    ],
)
def test_a_design_that_cannot_work_stores_nothing(sample, options, code, message):
    before = sample.path.read_bytes()
    assert message in sample.fails(*DESIGN, *options.split(), code=code)
    assert sample.path.read_bytes() == before


def test_a_trial_that_cannot_be_measured_or_went_wrong_says_so(shell):
    rows = "".join(f"p{n},{n % 3 == 0:d},{'' if n % 2 and n < 150 else n % 5},{n % 2}\n" for n in range(400))
    shell.load("people", "people", "person,bought,score,tell\n" + rows)
    arms = [f"p{n},{'mail' if n % 2 else 'control'}" for n in range(400)]
    shell.load("assignments", "lone", "person,arm,cluster\n" + "".join(f"{row},{row[-2]}\n" for row in arms))
    shell.load(
        "assignments",
        "odd",
        "person,arm,probability\n" + "".join(f"{row},{0.8 if 'mail' in row else 0.2}\n" for row in arms),
    )
    shell("query", "--write", "CREATE VIEW mailed AS FROM people WHERE tell = 1")
    measure = ("experiment", "measure", "--name")
    assert "two clusters in each" in shell.fails(*measure, "lone", "--outcome", "bought")
    assert "Nobody in the arm 'control'" in shell.fails(
        *measure, "odd", "--outcome", "bought", "--population", "mailed"
    )
    assert "Give --start" in shell.fails(*measure, "odd", code=2)
    assert shell.query("FROM runs") == []

    assert shell(*measure, "odd", "--outcome", "score", "--traits", "tell").err.startswith(
        "The trial odd cannot be trusted"
    )
    failed = shell.query("SELECT DISTINCT check_name FROM latest.experiment_checks WHERE NOT has_passed ORDER BY 1")
    assert [row["check_name"] for row in failed] == ["arm_sizes", "attrition", "balance"]


def test_each_persons_effect_is_as_large_as_held_out_people_show(shell):
    random, size = np.random.default_rng(3), 6000
    is_loyal, noise, is_mailed = random.integers(2, size=size), random.normal(size=(3, size)), np.arange(size) % 2
    columns = {"loyal": is_loyal, "a": noise[0], "b": noise[1], "flat": noise[2] + is_mailed}
    people = pl.DataFrame({"person": np.arange(size), **columns, "spent": noise[2] + is_mailed * (1 + 2 * is_loyal)})
    shell.load("people", "people", people.write_csv())
    shell.load(
        "assignments", "mail", "person,arm\n" + "".join(f"{n},{'mail' if n % 2 else 'control'}\n" for n in range(size))
    )
    by_group = """SELECT avg(effect) AS effect, bool_and(beats_everyone) AS pays
        FROM latest.experiment_people JOIN people USING (person_id) GROUP BY loyal ORDER BY loyal"""

    shell("experiment", "measure", "--outcome", "spent", "--traits", "a,loyal,b")
    assert shell.query(by_group) == [{"effect": pytest.approx(each, abs=0.1), "pays": True} for each in (1, 3)]
    assert shell.query("SELECT trait FROM latest.experiment_rankings WHERE ranking = 'trait'") == [{"trait": "loyal"}]

    shell("experiment", "measure", "--outcome", "flat", "--traits", "a,loyal,b")
    assert shell.query(by_group) == [{"effect": pytest.approx(1, abs=0.1), "pays": False}] * 2


@pytest.mark.real_data
def test_the_email_trial(shell, shared):
    shell("import", "people", shared / "data/experiments/email_people.parquet")
    shell("import", "assignments", shared / "data/experiments/email_assignments.parquet")
    traits = ("--traits", "recency,history,mens,womens,zip_code,newbie,channel")
    for (outcome, is_adjusted), rows in pl.read_csv(shared / "expected/experiment/email.csv").group_by(
        "outcome", "is_adjusted"
    ):
        shell("experiment", "measure", "--outcome", outcome, *traits * is_adjusted)
        found = shell.query("SELECT estimate, standard_error FROM latest.experiment_effects ORDER BY arm")
        assert found == [pytest.approx(row, abs=1e-9) for row in rows[:, 3:].rows(named=True)]
        if (outcome, is_adjusted) == ("visit", True):
            beats = shell.query("SELECT DISTINCT arm, beats_everyone FROM latest.experiment_people ORDER BY 1")
            assert [row["beats_everyone"] for row in beats] == [True, True]
            # The men's email works best on those likeliest to visit anyway, and modelling its effect gains nothing.
            found = shell.query("SELECT ranking, is_chosen, lower > 0 AS pays FROM latest.experiment_rankings")
            assert [(row["ranking"], row["pays"]) for row in found if row["is_chosen"]] == [
                ("outcome", True),
                ("effect", True),
            ]
            assert found[0] == {"ranking": "effect", "is_chosen": False, "pays": False}


@pytest.mark.real_data
def test_the_insurance_trial(shell, shared):
    for kind, options in (("people", ()), ("assignments", ()), ("edges", ("--directed",))):
        shell("import", kind, shared / f"data/experiments/insurance_{kind}.csv", *options)
    shell("query", "--write", "CREATE VIEW later AS FROM people WHERE round = 2")
    shell("experiment", "measure", "--outcome", "bought", "--population", "later", "--network", "insurance_edges")
    [found] = shell.query("FROM latest.experiment_effects WHERE effect = 'spillover' AND arm = 'early_intensive'")
    assert (found["estimate"], found["standard_error"]) == pytest.approx((0.169, 0.045), abs=0.0005)
    # 100,000 redraws give 0.012.
    assert found["p_value"] == pytest.approx(0.012, abs=0.008)
