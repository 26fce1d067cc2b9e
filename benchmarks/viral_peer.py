"""What an analyst would write for `workbench viral`: EDGES PEOPLE OUTPUT. It has the same tolerances and outputs."""

import sys

import numpy as np
import polars as pl
from scipy.sparse import csr_array

COST = 0.1


def main(edges_file: str, people_file: str, output: str) -> None:
    people = pl.read_parquet(people_file).with_row_index("number")
    numbers, size = people.lazy().select("person_id", "number"), people.height
    edges = (
        pl.scan_parquet(edges_file)
        .join(numbers.rename({"number": "truster"}), left_on="source", right_on="person_id")
        .join(numbers.rename({"number": "trusted"}), left_on="target", right_on="person_id")
        .select(pl.col("truster", "trusted").cast(pl.Int32))
        .filter(pl.col("truster") != pl.col("trusted"))
        .collect(engine="streaming")
    )
    # Building the matrix merges repeated edges.
    trust = csr_array((np.ones(edges.height), (edges["trusted"].to_numpy(), edges["truster"].to_numpy())), (size, size))
    degrees = np.bincount(trust.indices, minlength=size)
    trust.data = 1 / degrees[trust.indices]
    chances = people["chance"].to_numpy()

    for self_reliance, tolerance in ((0.25, 1e-5), (0.75, 1e-5), (0.5, 1e-11)):
        effects, term = np.ones(size), np.ones(size)
        while term.sum() > tolerance * size:
            term = trust @ term
            term *= 1 - self_reliance
            effects += term
        pushes = np.where(degrees > 0, self_reliance, 1) * np.minimum(chances, 1 - chances)
        own, total = pushes - COST, effects * pushes - COST
        print(self_reliance, total.sum(), total[own > 1e-12].sum(), total[total > 1e-12].sum())

    values = {"network_effect": effects, "intrinsic_value": own, "network_value": total - own, "total_value": total}
    table = people.drop("number").with_columns(**values, is_marketed=total > 1e-12)
    table.sort("total_value", descending=True).write_parquet(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
