-- Those in an import of people, in one network, or with a transaction before a date. Keys may repeat.
CREATE MACRO store.known_people(before_date, chosen_key) AS TABLE
SELECT person_key FROM store.ways_known(before_date, chosen_key)
