"""ARGO's method on the flu terms that `many_terms` is tested on, to tell the method's part from the data's.

Yang, Santillana and Kou, "Accurate estimation of influenza epidemics using Google search data via ARGO": a lasso for
the outcome's logit, on 52 lags and each term's log, cross-validated in a window of 104 weeks.
"""

from datetime import date

import numpy as np
import polars as pl
from scipy.special import expit, logit
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold

from benchmarks.harness import SHARED
from workbench.stats.many_terms import standardised

WINDOW = 104


def main() -> None:
    flu, terms = (
        pl.read_csv(SHARED / f"data/search/flu_{name}.csv", try_parse_dates=True) for name in ("ili", "terms")
    )
    weeks = flu.join(terms, left_on="period", right_on="week_start").sort("period")
    percent = weeks["value"].to_numpy()
    outcome = logit(percent / 100)
    lags = [np.roll(outcome, lag) for lag in range(1, 53)]
    features = np.column_stack([np.log(weeks.drop("period", "value").to_numpy() + 0.5), *lags])
    tested = np.flatnonzero(weeks["period"].is_between(date(2009, 3, 29), date(2015, 7, 5)))
    lasso = LassoCV(cv=KFold(10, shuffle=True, random_state=0), alphas=25, eps=0.01, tol=1e-3)
    predicted = []
    for week in tested:
        rows = standardised(features[week - WINDOW : week + 1])
        predicted.append(100 * expit(lasso.fit(rows[:-1], outcome[week - WINDOW : week]).predict(rows[-1:])[0]))
    ours, naive = (np.linalg.norm(each - percent[tested]) for each in (np.array(predicted), percent[tested - 1]))
    print(f"{len(tested)} weeks: RMSE relative to naive is {ours / naive:.3f}")


if __name__ == "__main__":
    main()
