-- The analyses that were run.
-- run_id: The run's number, which its rows in the schema `results` carry.
-- analysis: The name that its tables are stored under.
-- command: The command that made it.
-- subject: The study, network or series that it is about.
-- label: The name given with --label.
-- parameters: Its parameters.
-- verdict: Its answer, and then what to do.
-- notes: Its further findings, checks and caveats.
-- is_stale: Whether data, views or runs that it read have changed since, or are stale themselves.
-- is_synthetic: Whether the file held synthetic data.
-- started_at: When, in UTC.
-- seconds: How long it took.
-- version: The release that ran it.
-- parents: The runs whose results it read.
-- repeats: The run that it is a rerun of.
-- dates: Its dates by option, with defaults and distances such as -6m resolved.
-- cut_off: The day after the newest dated data that it could see. Null if it read none.
-- warnings: Reasons to distrust it, which runs that build on it inherit.
-- advice: The verdict's last sentence, which says what to do. Null for a run that release 0.1 stored.
WITH RECURSIVE parents AS (
    SELECT run_id, unnest(parents) AS parent FROM store.run_lineage
),
outdated AS (
    SELECT inputs.run_id
    FROM store.run_inputs AS inputs
    LEFT JOIN store.counters AS counters USING (name)
    WHERE inputs.revision <> coalesce(counters.value, 0)
    UNION ALL
    SELECT run_id FROM parents WHERE parent NOT IN (SELECT run_id FROM store.runs)
    UNION ALL
    -- Set by a visit that finds another client's edits, and cannot write that down.
    SELECT unnest(getvariable('runs_with_edited_inputs')::INTEGER[])
),
stale AS (
    SELECT run_id FROM outdated
    UNION
    SELECT parents.run_id FROM parents JOIN stale ON stale.run_id = parents.parent
)
SELECT
    run_id, analysis, command, subject, label, parameters, verdict, notes,
    run_id IN (FROM stale) AS is_stale,
    is_synthetic, started_at, seconds, version, lineage.parents, repeats, dates, cut_off, warnings, advice
FROM store.runs
JOIN store.run_lineage AS lineage USING (run_id)
