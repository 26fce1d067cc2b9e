-- Searches: raw log rows, or volumes per period.
-- occurred_at: When, in UTC, or the start of the period.
-- query: The search term.
-- url: The top result.
-- item_id: The item that was searched for, where known.
-- volume: The amount of searching: 1 for a raw log row.
-- frequency: The period that a row covers: day, week, month, quarter, year, or event for none.
SELECT occurred_at, query, url, item_id, volume, frequency FROM store.query_logs
