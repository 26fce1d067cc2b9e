-- The key of the network with this name. A null stands for the only one, if there is any.
CREATE MACRO store.chosen_network(network) AS (
    SELECT CASE
        WHEN count(*) > 1 THEN error('There is more than one network. Choose with network := ''NAME''.')
        WHEN count(*) = 0 AND network IS NOT NULL THEN error('There is no such network. See the view networks.')
        ELSE min(known.network_key)
    END
    FROM store.networks AS known (network_key, name)
    WHERE network IS NULL OR known.name = network::VARCHAR
)
