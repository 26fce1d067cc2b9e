-- What each run claims. A run of format 1 has none until it is repeated.
CREATE TABLE store.findings (
    run_id INTEGER NOT NULL,
    finding VARCHAR NOT NULL,
    is_headline BOOLEAN NOT NULL,
    estimate DOUBLE,
    lower DOUBLE,
    upper DOUBLE,
    interval_kind VARCHAR,
    baseline VARCHAR,
    conclusion VARCHAR,
    evidence VARCHAR NOT NULL
);

-- Where each run comes from. The view `runs` describes these columns.
CREATE TABLE store.run_lineage (
    run_id INTEGER NOT NULL,
    parents INTEGER[] NOT NULL,
    repeats INTEGER,
    dates JSON NOT NULL,
    cut_off DATE,
    warnings VARCHAR[] NOT NULL
);

-- Of an analyst's own table, view or macro, by which an edit through another client is noticed.
ALTER TABLE store.run_inputs ADD COLUMN checksum BIGINT;

-- Format 1 kept a run's parents only in its notes and in the names of its inputs.
INSERT INTO store.run_lineage
WITH parents AS (
    SELECT run_id, regexp_extract(notes::VARCHAR, 'scores of target run (\d+)', 1)::INTEGER AS parent
    FROM store.runs
    WHERE analysis = 'viral' AND regexp_matches(notes::VARCHAR, 'scores of target run \d')
    UNION
    SELECT inputs.run_id, max(earlier.run_id)
    FROM store.run_inputs AS inputs
    JOIN store.runs AS earlier
        ON inputs.name IN ('results of ' || earlier.analysis, 'runs of conjoint on ' || earlier.subject)
        AND earlier.analysis = split_part(inputs.name, ' ', 3)
        AND earlier.run_id < inputs.run_id
    GROUP BY inputs.run_id, inputs.name
),
dated AS (
    SELECT run_id FROM store.run_inputs
    WHERE name IN ('transactions', 'calls', 'query_logs', 'outcomes', 'data') OR starts_with(name, 'results of ')
)
SELECT
    run_id,
    (SELECT coalesce(list(parent ORDER BY parent), []) FROM parents WHERE parents.run_id = runs.run_id),
    NULL,
    '{}',
    -- Its data cannot be newer than the run.
    CASE WHEN run_id IN (FROM dated) THEN started_at::DATE + 1 END,
    []
FROM store.runs;

-- Ready-made by store/refresh.py, so that finding the log's span never reads the log.
CREATE TABLE store.daily_transactions (day DATE NOT NULL, transactions BIGINT NOT NULL);
INSERT INTO store.daily_transactions
SELECT occurred_at::DATE, count(*) FROM store.transactions WHERE NOT is_return GROUP BY ALL;

-- When a tie began. Null means that it was always there.
ALTER TABLE store.edges ADD COLUMN formed_at TIMESTAMP;
ALTER TABLE store.contacts ADD COLUMN formed_at TIMESTAMP;

-- The standard error of a person's threshold.
ALTER TABLE store.thresholds ADD COLUMN error DOUBLE;

-- Who is in which arm of a trial.
CREATE TABLE store.assignments (
    import_id INTEGER NOT NULL,
    experiment VARCHAR NOT NULL,
    person_id VARCHAR NOT NULL,
    arm VARCHAR NOT NULL,
    probability DOUBLE,
    block VARCHAR,
    cluster VARCHAR,
    starts_at TIMESTAMP
);

-- What each place holds, as store/roles.py defines it. A place is in lower case, as in `tickets.buyer`.
CREATE TABLE store.roles (place VARCHAR NOT NULL, role VARCHAR NOT NULL);

-- A row for each person erased, so that imports leave them out. All rows have the same salt.
CREATE TABLE store.erasures (salt VARCHAR NOT NULL, id_hash VARCHAR NOT NULL, detail_hashes VARCHAR[] NOT NULL);

-- Fixed hold-out tasks, dual response and respondents' weights. The view `choices` describes these columns.
ALTER TABLE store.choices ADD COLUMN is_holdout BOOLEAN;
ALTER TABLE store.choices ADD COLUMN would_buy BOOLEAN;
ALTER TABLE store.choices ADD COLUMN respondent_weight DOUBLE;

-- Each study has a revision of its own, kept by store/refresh.py. Fits that are up to date move over to it.
INSERT INTO store.counters
SELECT 'choices of ' || study, (max(import_id)::BIGINT << 32) + count(*) FROM store.choices GROUP BY study;
UPDATE store.run_inputs AS inputs SET name = own.name, revision = own.value
FROM store.runs JOIN store.counters AS own ON own.name = 'choices of ' || runs.subject
WHERE runs.run_id = inputs.run_id AND runs.analysis = 'conjoint' AND inputs.name = 'choices'
    AND inputs.revision = (SELECT value FROM store.counters WHERE name = 'choices');

-- What an undo needs in order to settle the later imports again: how many rows the file gave, what was to be done
-- with an overlap, and the first import of the same command. That is null once what the import did is final.
ALTER TABLE store.imports ADD COLUMN rows_read BIGINT;
ALTER TABLE store.imports ADD COLUMN on_overlap VARCHAR;
ALTER TABLE store.imports ADD COLUMN first_import_id INTEGER;

-- Options that a run's model ignored are now refused, so they must go for the run to be repeated.
UPDATE store.runs
SET parameters = json_merge_patch(
    parameters,
    CASE
        WHEN (parameters ->> 'model') = 'threshold'
            THEN '{"clarity": null, "p": null, "q": null, "steps": null, "probability": null}'
        WHEN (parameters ->> 'model') = 'logit' THEN '{"p": null, "q": null, "steps": null, "probability": null}'
        WHEN (parameters ->> 'model') = 'cascade' THEN '{"clarity": null, "p": null, "q": null, "steps": null}'
        WHEN (parameters ->> 'p') IS NULL THEN '{"probability": null}'
        ELSE '{"clarity": null, "probability": null}'
    END::JSON,
    CASE
        WHEN (parameters ->> 'thresholds') IS NULL
            AND (analysis = 'spread' OR (parameters ->> 'model') = 'cascade'
                OR ((parameters ->> 'model') = 'bass' AND (parameters ->> 'p') IS NOT NULL))
            THEN '{"assign": null, "surveyed": null}'
        WHEN (parameters ->> 'threshold') IS NOT NULL OR (parameters ->> 'threshold_count') IS NOT NULL
            THEN '{"assign": null}'
        ELSE '{}'
    END::JSON
)
WHERE analysis IN ('seed', 'spread');

-- Centralities no longer count ties of weight 0 or less.
DELETE FROM store.centralities WHERE network_key IN (SELECT network_key FROM store.contacts WHERE weight <= 0);

-- Where the callee was, so that calls received count towards their mobility.
ALTER TABLE store.calls ADD COLUMN callee_antenna_id VARCHAR;
ALTER TABLE store.calls ADD COLUMN callee_latitude DOUBLE;
ALTER TABLE store.calls ADD COLUMN callee_longitude DOUBLE;

-- The verdict's last sentence, which says what to do.
ALTER TABLE store.runs ADD COLUMN advice VARCHAR;

-- The currency of an import's amounts, the half-open period that it restates, and where its id map and design are.
ALTER TABLE store.imports ADD COLUMN currency VARCHAR;
ALTER TABLE store.imports ADD COLUMN period TIMESTAMP[];
ALTER TABLE store.imports ADD COLUMN lookup_paths JSON;
