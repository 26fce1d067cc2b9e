-- Everyone in an import of people, edges, calls or transactions, with their newest traits.
-- person_id: The person's id, as text.
SELECT people.person_id, traits.* EXCLUDE (_key)
FROM store.people AS people
LEFT JOIN store.people_traits AS traits ON traits._key = people.person_key
