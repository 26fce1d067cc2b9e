-- How many different items each person adopted in each category.
-- person_key: The person.
-- category: The category, or null for items without one.
-- items: How many items.
SELECT person_key, traits.category, count(*) AS items
FROM store.adoptions
LEFT JOIN store.items_traits AS traits ON traits._key = item_key
GROUP BY ALL
