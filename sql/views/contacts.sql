-- Who can influence whom: distinct, without loops, and both ways in an undirected network.
-- network: The network's name.
-- person_id: The person who can be influenced.
-- contact_id: The person who can influence them.
-- weight: The sum of the tie's weights (of the heavier direction, if undirected), or 1 where none was given.
-- formed_at: When the tie's earliest edge began. Null means that it was always there.
SELECT networks.network, people.person_id, others.person_id AS contact_id, contacts.weight, contacts.formed_at
FROM store.contacts AS contacts
JOIN store.networks AS networks USING (network_key)
JOIN store.people AS people ON people.person_key = contacts.person_key
JOIN store.people AS others ON others.person_key = contacts.contact_key
