-- The chance that someone with at least one adopting contact adopts, in a stochastic block model with this list of
-- adoption rates (Goel and Goldstein, Theorem 1).
CREATE MACRO rate_given_any_contact(rates, d_within, d_between) AS
store.weighted_rate(rates, list_transform(block_exposures(rates, d_within, d_between), lambda w: 1 - exp(-w)))
