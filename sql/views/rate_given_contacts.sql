-- The chance that someone with exactly m adopting contacts adopts, in a stochastic block model with this list of
-- adoption rates (Goel and Goldstein, Theorem 1).
CREATE MACRO rate_given_contacts(rates, d_within, d_between, m) AS
store.weighted_rate(rates, list_transform(block_exposures(rates, d_within, d_between), lambda w: w ^ m * exp(-w)))
