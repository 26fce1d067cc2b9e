"""A stored run of `seed`, as the seeding view shows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.analyses.charts import Chart, Series
from workbench.analyses.declaration import Analysis
from workbench.browse.paging import Source
from workbench.store.database import Database
from workbench.store.runs import Run, list_runs


@dataclass(frozen=True)
class Standing:
    """How one policy fared under one cost."""

    cost: str
    policy: str
    mean_rank: float
    ratio_to_best: float | None
    adopters: float
    spend: float | None
    p_value: float | None


@dataclass(frozen=True)
class Comparison:
    """A `seed` run's policies, side by side."""

    run: Run
    # Under each cost in turn, the best first.
    standings: list[Standing]
    # The networks and products that were ranked over. The curves and seeds are those of the first pair.
    cases: list[tuple[str, str | None]]
    # By cost, and then by policy.
    curves: dict[str, dict[str, list[tuple[int, float]]]]
    has_seeds: bool

    def chart(self, chosen: Standing) -> Chart:
        """The chosen policy's curve against the others', under its cost."""
        curves = self.curves.get(chosen.cost, {})
        last = max((curve[-1][0] for curve in curves.values()), default=0)
        series = []
        for policy, curve in sorted(curves.items(), key=lambda each: each[0] != chosen.policy):
            # A cascade that has stopped keeps its adopters.
            steps, adopters = zip(*curve, (last, curve[-1][1]), strict=True)
            is_chosen = policy == chosen.policy
            name = policy if is_chosen else "other policies"
            series.append(Series(name, steps, adopters, style="line" if is_chosen else "baseline"))
        about = filter(None, self.cases[0] if self.cases else ())
        title = "Adoption" if len(self.cases) < 2 else f"Adoption in 1 of {len(self.cases):,} cases"
        return Chart(" · ".join([title, *about]), "line", "step", "adopters", tuple(series))

    def seeds(self, chosen: Standing) -> Source:
        """The people whom a policy chose, in their order of use, with their traits."""
        network, product = self.cases[0]
        return Source(
            f"""SELECT person_id, seeds.is_surveyed, people.* EXCLUDE (person_id)
            FROM (
                SELECT person_id, is_surveyed, row_number() OVER () AS place FROM results.seed_people
                WHERE run_id = {self.run.run_id:d} AND policy = $policy AND coalesce(cost, $cost) = $cost
                    AND network = $network AND coalesce(product, '') = $product
            ) AS seeds LEFT JOIN people USING (person_id)
            LEFT JOIN (
                SELECT person_id, min(rank) AS rank FROM results.seed_plan
                WHERE run_id = {self.run.run_id:d} AND role = 'seed' AND policy = $policy AND network = $network
                GROUP BY person_id
            ) AS plan USING (person_id)
            ORDER BY plan.rank, seeds.place""",
            {"policy": chosen.policy, "cost": chosen.cost, "network": network, "product": product or ""},
        )


def seed_runs(database: Database) -> list[Run]:
    """The stored runs of `seed`."""
    with database.read() as session:
        return [run for run in list_runs(session) if run.command == "seed"]


def comparison_of(database: Database, run: Run) -> Comparison:
    """Read a `seed` run's standings and curves."""
    this_run = f"WHERE run_id = {run.run_id:d}"
    with database.read() as session:
        standings = session.rows(
            f"""SELECT cost, policy, mean_rank, ratio_to_best, adopters, spend, p_value
            FROM results.seed_policies {this_run}"""
        )
        cases = session.rows(f"SELECT DISTINCT network, product FROM results.seed_curves {this_run} ORDER BY ALL")
        rows = session.rows(
            f"""SELECT cost, policy, list((step, adopters) ORDER BY step) FROM results.seed_curves {this_run}
            AND network = ? AND product IS NOT DISTINCT FROM ? GROUP BY cost, policy ORDER BY cost, policy""",
            cases[0] if cases else [None, None],
        )
        has_seeds = bool(cases and session.rows(f"SELECT 1 FROM results.seed_people {this_run} LIMIT 1"))
    curves: dict[str, dict[str, list[tuple[int, float]]]] = {}
    for cost, policy, curve in rows:
        curves.setdefault(cost, {})[policy] = curve
    return Comparison(run, [Standing(*row) for row in standings], cases, curves, has_seeds)


def changed_values(analysis: Analysis, parameters: Mapping[str, object], name: str, text: str | None) -> dict[str, Any]:
    """A run's parameters with one changed, checked and in their stored form."""
    values = {**parameters, name: text}
    if name == "seed_share":
        # Either of these would overrule the share.
        values = {key: value for key, value in values.items() if key not in ("count", "budget")}
    return analysis.to_json(analysis.parse(values))
