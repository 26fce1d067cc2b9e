-- What each run claims, for scripts to branch on.
-- run_id: The run.
-- finding: The claim's name, such as lead or network_gain.
-- is_headline: Whether the verdict rests on it. Each run has one such finding.
-- estimate: The figure. Null where the data cannot give one.
-- lower: The lower end of its interval. Null where there is none.
-- upper: The upper end.
-- interval_kind: Such as 95% confidence interval, 90% prediction interval or 95% range of runs.
-- baseline: What it is compared with.
-- conclusion: helps, not_shown or hurts. Null where it only describes.
-- evidence: measured, predicted on held-out data, or simulated from assumptions.
SELECT run_id, finding, is_headline, estimate, lower, upper, interval_kind, baseline, conclusion, evidence
FROM store.findings
