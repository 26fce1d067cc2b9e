-- How many different items each person adopted in each category. `viral --category` learns from these.
-- person_id: The person.
-- category: The category, or null for items without one.
-- items: How many items.
SELECT people.person_id, category, items
FROM store.category_purchases
JOIN store.people AS people USING (person_key)
