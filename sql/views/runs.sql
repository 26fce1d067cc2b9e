-- The analyses that were run.
-- run_id: The run's number, which its rows in the schema `results` carry.
-- analysis: The name that its tables are stored under.
-- command: The command that made it.
-- subject: The study, network or series that it is about.
-- label: The name given with --label.
-- parameters: Its parameters.
-- verdict: Its answer, in a sentence or two.
-- notes: Its further findings, checks and caveats.
-- is_stale: Whether data or views that it read have changed since.
-- is_synthetic: Whether the file held synthetic data.
-- started_at: When, in UTC.
-- seconds: How long it took.
-- version: The release that ran it.
WITH stale AS (
    SELECT inputs.run_id
    FROM store.run_inputs AS inputs
    LEFT JOIN store.counters AS counters USING (name)
    WHERE inputs.revision <> coalesce(counters.value, 0)
)
SELECT
    run_id, analysis, command, subject, label, parameters, verdict, notes,
    run_id IN (FROM stale) AS is_stale,
    is_synthetic, started_at, seconds, version
FROM store.runs
