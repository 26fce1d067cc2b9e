-- Which item each search without an item_id belongs to. `url_pattern` is a regular expression whose first group is
-- the item's id in the top result. `title` names the column of items to look for in the query, or is 'item_id'.
-- The URL comes first, then the longest title, with or without its part in brackets.
-- query: The search term.
-- url: The top result.
-- item_id: The item, or null where none matched.
-- matched_by: url, title, ambiguous where two items have an equal claim, or none.
-- volume: All the searching for this query and URL.
CREATE MACRO query_matches(url_pattern := NULL, title := NULL) AS TABLE
WITH searches AS (
    SELECT logs.query, logs.url, sum(logs.volume) AS volume
    FROM store.query_logs AS logs
    WHERE logs.item_id IS NULL AND (url_pattern IS NOT NULL OR title IS NOT NULL)
    GROUP BY ALL
),
known AS (
    SELECT item_id FROM store.items UNION SELECT item_id FROM store.outcomes
),
names AS (
    SELECT items.item_id, arg_max(given.value, given.import_id) AS name
    FROM store.trait_values AS given
    JOIN store.items AS items ON items.item_key = given.key
    WHERE given.entity = 'items' AND given.trait = title
    GROUP BY ALL
    UNION ALL
    SELECT item_id, item_id FROM known WHERE title = 'item_id'
),
titles AS (
    SELECT item_id, normalised_words(spelling) AS phrase, min(is_cut) AS is_cut
    FROM (SELECT item_id, unnest([name, regexp_replace(name, '\(.*?\)', '', 'g')]) AS spelling, unnest([0, 1]) AS is_cut FROM names)
    GROUP BY ALL
),
starts AS (
    SELECT query, words, unnest(range(1, len(words) + 1)) AS first_word
    FROM (SELECT DISTINCT query, string_split(normalised_words(query), ' ') AS words FROM searches WHERE title IS NOT NULL)
),
-- Each run of words in a query is looked up, which is far quicker than trying each title on each query.
claims AS (
    SELECT query, item_id
    FROM starts
    CROSS JOIN (SELECT DISTINCT len(string_split(phrase, ' ')) AS size FROM titles) AS sizes
    JOIN titles ON phrase = array_to_string(words[first_word:first_word + size - 1], ' ')
    WHERE phrase <> ''
    QUALIFY rank() OVER (PARTITION BY query ORDER BY length(phrase) DESC, is_cut) = 1
),
by_title AS (
    SELECT query, CASE WHEN min(item_id) = max(item_id) THEN min(item_id) END AS item_id FROM claims GROUP BY query
)
SELECT
    searches.query,
    searches.url,
    coalesce(known.item_id, by_title.item_id) AS item_id,
    CASE
        WHEN known.item_id IS NOT NULL THEN 'url'
        WHEN by_title.item_id IS NOT NULL THEN 'title'
        WHEN by_title.query IS NOT NULL THEN 'ambiguous'
        ELSE 'none'
    END AS matched_by,
    searches.volume
FROM searches
LEFT JOIN known ON known.item_id = regexp_extract(searches.url, url_pattern::VARCHAR, 1)
LEFT JOIN by_title ON by_title.query = searches.query
