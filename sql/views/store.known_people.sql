-- Those in an import of people, in one network, or with a transaction before a date. Keys may repeat.
CREATE MACRO store.known_people(before_date, chosen_key) AS TABLE
SELECT person_key FROM store.listed_people
UNION ALL
SELECT person_key FROM store.members WHERE network_key = chosen_key
UNION ALL
SELECT DISTINCT person_key FROM store.transactions WHERE occurred_at < before_date::TIMESTAMP
