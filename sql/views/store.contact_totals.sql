-- How many contacts each person has in one network, and the size of those ties' weights.
CREATE MACRO store.contact_totals(chosen_key) AS TABLE
SELECT person_key, count(*) AS contacts, sum(abs(weight)) AS contact_weight
FROM store.contacts
WHERE network_key = chosen_key
GROUP BY person_key
