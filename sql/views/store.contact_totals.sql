-- How many contacts each person had in one network before a date, and the size of those ties' weights.
CREATE MACRO store.contact_totals(until_date, chosen_key) AS TABLE
SELECT person_key, count(*) AS contacts, sum(abs(weight)) AS contact_weight
FROM store.contacts_before(until_date, chosen_key)
GROUP BY person_key
