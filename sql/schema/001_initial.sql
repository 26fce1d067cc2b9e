-- No table has an index or a key constraint: they slow large imports several times over.
CREATE SCHEMA store;
CREATE SCHEMA results;
CREATE SCHEMA latest;

CREATE TABLE store.meta (format_version INTEGER NOT NULL, built_ins VARCHAR NOT NULL);
INSERT INTO store.meta VALUES (0, '');

-- Each table's revision, and the last import and run ids, which are never used twice.
CREATE TABLE store.counters (name VARCHAR NOT NULL, value BIGINT NOT NULL);

CREATE TABLE store.imports (
    import_id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    name VARCHAR,
    source VARCHAR NOT NULL,
    path VARCHAR,
    content_hash VARCHAR,
    options JSON,
    rows BIGINT NOT NULL,
    rejected BIGINT NOT NULL,
    is_synthetic BOOLEAN NOT NULL,
    imported_at TIMESTAMP NOT NULL,
    version VARCHAR NOT NULL,
    -- Rows that were stored already, and stored rows that made way for this import's.
    skipped BIGINT NOT NULL DEFAULT 0,
    replaced BIGINT NOT NULL DEFAULT 0,
    -- The file came from `workbench reduce`, so it lacks some of what the raw log held.
    is_reduced BOOLEAN NOT NULL DEFAULT false
);

-- What --skip-bad set aside. The content is the whole row, so it may name people.
CREATE TABLE store.rejected_rows (
    import_id INTEGER NOT NULL,
    line BIGINT NOT NULL,
    column_name VARCHAR,
    value VARCHAR,
    reason VARCHAR NOT NULL,
    content VARCHAR
);

CREATE TABLE store.people (person_key INTEGER NOT NULL, person_id VARCHAR NOT NULL);
CREATE TABLE store.items (item_key INTEGER NOT NULL, item_id VARCHAR NOT NULL);

-- Who and what an import of people or items named, with or without traits.
CREATE TABLE store.listed_people (import_id INTEGER NOT NULL, person_key INTEGER NOT NULL);
CREATE TABLE store.listed_items (import_id INTEGER NOT NULL, item_key INTEGER NOT NULL);

-- The user's own columns. The entity is 'people' or 'items', and values are text that casts to the type.
CREATE TABLE store.traits (
    import_id INTEGER NOT NULL,
    entity VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    trait VARCHAR NOT NULL,
    type VARCHAR NOT NULL
);
CREATE TABLE store.trait_values (
    import_id INTEGER NOT NULL,
    entity VARCHAR NOT NULL,
    trait VARCHAR NOT NULL,
    key INTEGER NOT NULL,
    value VARCHAR
);

-- Categories that came with transactions. The earliest wins, unless an import of items gives one.
CREATE TABLE store.item_categories (
    import_id INTEGER NOT NULL,
    item_key INTEGER NOT NULL,
    category VARCHAR NOT NULL,
    first_at TIMESTAMP NOT NULL
);

CREATE TABLE store.networks (network_key INTEGER NOT NULL, network VARCHAR NOT NULL, is_directed BOOLEAN NOT NULL);
CREATE TABLE store.edges (
    import_id INTEGER NOT NULL,
    network_key INTEGER NOT NULL,
    source_key INTEGER NOT NULL,
    target_key INTEGER NOT NULL,
    weight DOUBLE
);

-- Everyone whom an import put in a network: both ends of its edges, and people declared without any.
CREATE TABLE store.members (import_id INTEGER NOT NULL, network_key INTEGER NOT NULL, person_key INTEGER NOT NULL);

CREATE TABLE store.calls (
    import_id INTEGER NOT NULL,
    caller_key INTEGER NOT NULL,
    callee_key INTEGER NOT NULL,
    occurred_at TIMESTAMP NOT NULL,
    antenna_id VARCHAR,
    latitude DOUBLE,
    longitude DOUBLE
);

CREATE TABLE store.transactions (
    import_id INTEGER NOT NULL,
    person_key INTEGER NOT NULL,
    item_key INTEGER NOT NULL,
    occurred_at TIMESTAMP NOT NULL,
    amount DECIMAL(18, 4),
    is_return BOOLEAN NOT NULL
);

CREATE TABLE store.choices (
    import_id INTEGER NOT NULL,
    study VARCHAR NOT NULL,
    respondent_id VARCHAR NOT NULL,
    task BIGINT NOT NULL,
    alternative INTEGER NOT NULL,
    is_chosen BOOLEAN NOT NULL,
    is_none BOOLEAN NOT NULL,
    signal DOUBLE,
    attributes MAP(VARCHAR, VARCHAR) NOT NULL
);

CREATE TABLE store.thresholds (
    import_id INTEGER NOT NULL,
    study VARCHAR NOT NULL,
    person_id VARCHAR NOT NULL,
    product VARCHAR NOT NULL,
    threshold DOUBLE NOT NULL,
    resistance DOUBLE
);

-- A frequency is 'day', 'week', 'month', 'quarter', 'year', or 'event' for rows that cover no period.
CREATE TABLE store.query_logs (
    import_id INTEGER NOT NULL,
    occurred_at TIMESTAMP NOT NULL,
    query VARCHAR,
    url VARCHAR,
    item_id VARCHAR,
    volume DOUBLE NOT NULL,
    frequency VARCHAR NOT NULL
);

-- The terms that came on a scale of their own export, from 0 to 100.
CREATE TABLE store.search_scales (import_id INTEGER NOT NULL, query VARCHAR NOT NULL, region VARCHAR);

-- A revision is one more row for the same period. A first value has no known_at unless its import gave one.
CREATE TABLE store.outcomes (
    import_id INTEGER NOT NULL,
    series VARCHAR NOT NULL,
    item_id VARCHAR,
    period DATE NOT NULL,
    value DOUBLE NOT NULL,
    known_at TIMESTAMP,
    frequency VARCHAR NOT NULL
);

-- Ready-made from the tables above, by store/refresh.py.
CREATE TABLE store.contacts (
    network_key INTEGER NOT NULL,
    person_key INTEGER NOT NULL,
    contact_key INTEGER NOT NULL,
    weight DOUBLE NOT NULL
);
CREATE TABLE store.adoptions (person_key INTEGER NOT NULL, item_key INTEGER NOT NULL, adopted_at TIMESTAMP NOT NULL);
CREATE TABLE store.people_traits (_key INTEGER);
CREATE TABLE store.items_traits (_key INTEGER, category VARCHAR, released_on DATE);

-- Costly measures, kept until their network changes. Pivots is null where the measure is exact,
-- and the person is null where it describes the whole network.
CREATE TABLE store.centralities (
    network_key INTEGER NOT NULL,
    person_key INTEGER,
    measure VARCHAR NOT NULL,
    pivots INTEGER,
    value DOUBLE NOT NULL
);

CREATE TABLE store.runs (
    run_id INTEGER NOT NULL,
    analysis VARCHAR NOT NULL,
    command VARCHAR NOT NULL,
    subject VARCHAR,
    label VARCHAR,
    parameters JSON NOT NULL,
    verdict VARCHAR NOT NULL,
    notes VARCHAR[] NOT NULL,
    -- The table to show first.
    headline VARCHAR NOT NULL,
    charts JSON NOT NULL,
    is_synthetic BOOLEAN NOT NULL,
    started_at TIMESTAMP NOT NULL,
    seconds DOUBLE NOT NULL,
    version VARCHAR NOT NULL
);
CREATE TABLE store.run_inputs (run_id INTEGER NOT NULL, name VARCHAR NOT NULL, revision BIGINT NOT NULL);

-- Each view and macro that workbench made. An analyst's keeps its text as written, with the text that DuckDB
-- gave back for it, by which a later change through another client is noticed.
CREATE TABLE store.definitions (name VARCHAR NOT NULL, is_built_in BOOLEAN NOT NULL, source VARCHAR, rendered VARCHAR);
