-- The items whose purchase counts as adopting, for each promise of `target` or `seed` that can be scored.
SELECT run_id, list, starts_on, due_on, chosen.item_key
FROM (FROM store.promises WHERE is_covered AND command <> 'discover') AS promises,
    store.chosen_items(promises.items, promises.category) AS chosen
