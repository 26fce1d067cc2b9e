-- The networks in the file.
-- network: The network's name.
-- is_directed: Whether an edge runs one way: source names, trusts or follows target.
SELECT network, is_directed FROM store.networks
