"""The raw and likeness effects, as an analyst would get them from polars, scipy.sparse and statsmodels."""

import sys

import numpy as np
import polars as pl
from scipy import sparse
from statsmodels.discrete.discrete_model import Logit


def main(people_file: str, edges_file: str, log_file: str, periods: str, answer_file: str) -> None:
    people = pl.read_parquet(people_file).with_row_index("number")
    size, count = people.height, int(periods)
    edges = pl.read_parquet(edges_file)
    ends = [
        edges.join(people, left_on=end, right_on="person_id", maintain_order="left")["number"] for end in edges.columns
    ]
    ties = sparse.csr_array((np.ones(edges.height), ends), shape=(size, size))
    ties = ties + ties.T
    month = (pl.col("occurred_at").dt.year() - 2020) * 12 + pl.col("occurred_at").dt.month() - 1
    log = pl.read_parquet(log_file).join(people, "person_id").select("number", month=month)
    adopted = np.full(size, count)
    adopted[log["number"]] = log["month"]

    contacts = ties.sum(axis=1)
    walk = sparse.diags_array(1 / np.maximum(contacts, 1)) @ ties
    returning = walk.multiply(walk.T).sum(axis=1)
    risk_sets = [np.flatnonzero(adopted >= period) for period in range(1, count)]
    # Period dummies, contacts, exposure and likeness.
    design = np.zeros((sum(map(len, risk_sets)), count + 2), order="F")
    outcomes, first = np.zeros(len(design)), 0
    for period, at_risk in enumerate(risk_sets, 1):
        rows = slice(first, first := first + len(at_risk))
        exposure = walk @ (adopted < period)
        two_steps = walk @ exposure
        likeness = (two_steps + walk @ two_steps) / (2 - returning)
        design[rows, period - 1] = 1
        design[rows, -3:] = np.column_stack([np.log1p(contacts), exposure, likeness])[at_risk]
        outcomes[rows] = adopted[at_risk] == period

    start, estimates = np.r_[np.full(count - 1, np.log(outcomes.mean())), 0, 0], []
    for columns in (design[:, :-1], design):
        fit = Logit(outcomes, columns, check_rank=False).fit(start, disp=False)
        start = np.r_[fit.params, 0]
        estimates.append(fit.params[count])
    pl.DataFrame({"control": ["raw", "likeness"], "peer": estimates}).write_parquet(answer_file)


if __name__ == "__main__":
    main(*sys.argv[1:])
