-- Everyone in each network, those without a contact included.
-- network: The network's name.
-- person_id: The member.
SELECT networks.network, people.person_id
FROM (SELECT DISTINCT network_key, person_key FROM store.members)
JOIN store.networks AS networks USING (network_key)
JOIN store.people AS people USING (person_key)
