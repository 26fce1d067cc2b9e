-- The ties of one network whose contact adopted the chosen items in a period.
CREATE MACRO store.adopter_ties(from_date, until_date, items, category, chosen_key) AS TABLE
SELECT ties.person_key, ties.contact_key, ties.weight, adopters.last_at
FROM store.contacts AS ties
JOIN store.period_adopters(from_date, until_date, items, category) AS adopters
    ON adopters.person_key = ties.contact_key
WHERE ties.network_key = chosen_key
