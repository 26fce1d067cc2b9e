-- Each view and macro that workbench made. An analyst's keeps its text as written, with the text that DuckDB
-- gave back for it, by which a later change through another client is noticed.
CREATE TABLE store.definitions (name VARCHAR NOT NULL, is_built_in BOOLEAN NOT NULL, source VARCHAR, rendered VARCHAR);
