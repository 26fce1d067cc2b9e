-- What was loaded into the file.
-- import_id: The import's number.
-- kind: What it held, such as edges or transactions.
-- name: The network, study or series that it went to.
-- source: The file's name.
-- path: Where the file was.
-- options: The options that it was read with.
-- rows: How many rows came in.
-- rejected: How many rows were set aside.
-- is_synthetic: Whether the data comes from the sample generator.
-- imported_at: When, in UTC.
-- version: The release that loaded it.
SELECT import_id, kind, name, source, path, options, rows, rejected, is_synthetic, imported_at, version
FROM store.imports
