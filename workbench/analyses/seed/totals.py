"""Adds each product's plans up over the networks, and states what they promise."""

from datetime import timedelta
from functools import reduce

import polars as pl

from workbench.analyses.promises import Promise
from workbench.analyses.seed.declaration import DEFAULT_HORIZON, Options
from workbench.analyses.seed.plan import Plan
from workbench.analyses.seed.ranking import LEAD_COLUMNS, Contest
from workbench.analyses.seed.read import Inputs
from workbench.stats.intervals import percentile_interval


def summary_row(product: str | None, plans: list[Plan]) -> dict[str, object]:
    """The plans together, against the one simple rule that does best over all of their networks."""
    total = reduce(Contest.plus, (plan.contest for plan in plans))
    lower, upper = percentile_interval(total.adopters[:, 0])
    added = total.added[:, 0]
    policies = {plan.policy for plan in plans}
    return {
        "product": product,
        "policy": policies.pop() if len(policies) == 1 else None,
        "seeds": sum(int(plan.tables["networks"]["seeds"].sum()) for plan in plans),
        "spend": float(total.spend[:, 0].mean()),
        "adopters": float(total.adopters[:, 0].mean()),
        "lower": float(lower),
        "upper": float(upper),
        "rival": total.rival,
        "rival_adopters": float(total.adopters[:, total.best].mean()) if total.rival else None,
        "rival_spend": float(total.spend[:, total.best].mean()) if total.rival else None,
        **dict(zip(LEAD_COLUMNS, total.lead.numbers, strict=True)),
        "wins": total.wins,
        "unseeded": float(total.unseeded.mean()),
        "added": float(added.mean()),
        **dict(zip(("added_lower", "added_upper"), map(float, percentile_interval(added)), strict=True)),
        "random_seeds": sum(plan.random_seeds for plan in plans),
    }


def promises(networks: pl.DataFrame, rival: str | None, inputs: Inputs, options: Options) -> pl.DataFrame:
    """A promise for each network. Without --item it has no dates, and cannot be scored."""
    days = inputs.fitted.days if inputs.fitted else options.horizon or DEFAULT_HORIZON
    due_on = inputs.starts_on and inputs.starts_on + timedelta(days)
    each_network = [
        Promise(
            list=row["network"],
            starts_on=inputs.starts_on,
            due_on=due_on,
            listed=row["seeds"],
            promised=row["adopters"],
            lower=row["lower"],
            upper=row["upper"],
            rival=rival,
            items=list(options.item) or None,
        )
        for row in networks.rows(named=True)
    ]
    return pl.DataFrame([vars(promise) for promise in each_network])
