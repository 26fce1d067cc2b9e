-- The bad rows that imports with --skip-bad set aside.
-- import_id: The import's number.
-- source: The file's name.
-- line: The line in the file, or the row in a sheet, Parquet file or query.
-- column_name: The column at fault, where it is one.
-- value: The value at fault.
-- reason: What is wrong.
-- content: The whole row.
SELECT import_id, source, line, column_name, value, reason, content
FROM store.rejected_rows
JOIN store.imports USING (import_id)
