-- The mean of a list of rates under a list of weights. Null where all weights are 0.
CREATE MACRO store.weighted_rate(rates, weights) AS
list_dot_product(rates::DOUBLE[], weights) / nullif(list_sum(weights), 0)
