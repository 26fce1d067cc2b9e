-- The keys of the items in a list of ids and in a category. A null stands for any.
CREATE MACRO store.chosen_items(items, category) AS TABLE
SELECT known.item_key
FROM store.items AS known
LEFT JOIN (SELECT own._key, own.category AS name FROM store.items_traits AS own) AS traits
    ON traits._key = known.item_key
WHERE (items::VARCHAR[] IS NULL OR list_contains(items::VARCHAR[], known.item_id))
    AND (category::VARCHAR IS NULL OR traits.name = category::VARCHAR)
