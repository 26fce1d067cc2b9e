-- Edges as imported, loops and repeats included.
-- network: The network's name.
-- source_id: The person who names, trusts or follows.
-- target_id: The person who is named, trusted or followed.
-- weight: The tie's strength, where one was given.
-- formed_at: When the tie began. Null means that it was always there.
SELECT networks.network, sources.person_id AS source_id, targets.person_id AS target_id, edges.weight, edges.formed_at
FROM store.edges AS edges
JOIN store.networks AS networks USING (network_key)
JOIN store.people AS sources ON sources.person_key = edges.source_key
JOIN store.people AS targets ON targets.person_key = edges.target_key
