-- The ties of one network that had formed by a period's end, and whose contact adopted the chosen items in it.
CREATE MACRO store.adopter_ties(from_date, until_date, items, category, chosen_key) AS TABLE
SELECT ties.person_key, ties.contact_key, ties.weight, adopters.last_at
FROM store.contacts_before(until_date, chosen_key) AS ties
JOIN store.period_adopters(from_date, until_date, items, category) AS adopters
    ON adopters.person_key = ties.contact_key
