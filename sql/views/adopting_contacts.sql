-- How many of each person's contacts adopted in a period. It takes the same arguments as target_features.
-- person_id: Everyone known before the period's end.
-- adopting_contacts: Their contacts with a transaction of the chosen items, returns aside.
CREATE MACRO adopting_contacts(from_date, until_date, items := NULL, category := NULL, network := NULL) AS TABLE
SELECT person_id, count(contact_key) AS adopting_contacts
FROM store.people
SEMI JOIN store.known_people(until_date, store.chosen_network(network)) USING (person_key)
LEFT JOIN store.adopter_ties(from_date, until_date, items, category, store.chosen_network(network))
    USING (person_key)
GROUP BY person_id
