-- Every item in an import of items or transactions, with its newest traits.
-- item_id: The item's id, as text.
-- category: The group that the item is compared within.
-- released_on: The day of its launch.
SELECT items.item_id, traits.* EXCLUDE (_key)
FROM store.items AS items
LEFT JOIN store.items_traits AS traits ON traits._key = items.item_key
